package roundtrip

import (
	"slices"

	"dario.cat/mergo"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crossplane/empty"
	"github.com/convgen/convgen/internal/tree/shape"
)

// checkMerge is law 2: upjet merges the same parameters from either version.
func (o *oracle) checkMerge(older, newer object) []string {
	if o.hooked || !o.isManaged() {
		return nil
	}
	s := sides{o.old.At(forProvider), o.next.At(forProvider), o.old.At(initProvider), o.next.At(initProvider)}
	before, after := o.merged(older, s.old, s.oldInit), o.merged(newer, s.next, s.newInit)
	if before == nil || after == nil {
		return nil
	}
	return o.compareBlock(place{forProvider, forProvider, true}, s, before, after)
}

// merged returns nil where upjet has no answer: mergo fails or panics on
// free-form content that is a list in one block and a map in the other.
func (o *oracle) merged(whole object, forSchema, initSchema *schema.Node) (result object) {
	parameters, _ := o.sealed(objectAt(whole, "spec", "forProvider"), forSchema).(object)
	initParameters, _ := o.sealed(objectAt(whole, "spec", "initProvider"), initSchema).(object)
	defer func() { _ = recover() }()
	keepSet := func(c *mergo.Config) { c.Overwrite = false }
	if err := mergo.Merge(&parameters, initParameters, mergo.WithSliceDeepCopy, keepSet); err != nil {
		return nil
	}
	dropNulls(parameters)
	return parameters
}

// sealed copies a value, with each unit and secret reference as one string.
func (o *oracle) sealed(value any, n *schema.Node) any {
	switch value := value.(type) {
	case []any:
		isNoBlock := func(item any) bool { return objectAt(item) == nil }
		if n.Item() != nil && n.Item().Type == shape.Any && slices.ContainsFunc(value, isNoBlock) {
			return sealIfSet(value) // it is no list of blocks, so it wins whole
		}
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = o.sealed(item, n.Item())
		}
		return list
	case object:
		block := make(object, len(value))
		for name, inner := range value {
			if inner == nil && n.Member(name).IsNullable() {
				continue // Terraform takes a null parameter as unset
			}
			block[name] = o.sealed(inner, n.Member(name))
			if schema.IsSecretReference(name) && n.Field(name) != nil {
				block[name] = sealIfSet(inner)
			}
		}
		for _, unit := range o.units[n] {
			if len(unit.References) > 0 {
				sealUnit(block, unit)
			}
		}
		return block
	}
	return value
}

func sealUnit(block object, unit schema.Unit) {
	set := object{}
	for _, name := range unit.Members() {
		if _, isObject := block[name].(object); !empty.Decoded(block[name]) || isObject && name != unit.Value {
			set[name] = block[name]
		}
		delete(block, name)
	}
	if len(set) > 0 {
		block[unit.Value] = sealIfSet(set)
	}
}

func sealIfSet(value any) string {
	if empty.Decoded(value) {
		return ""
	}
	return string(encode(value))
}

func (o *oracle) unitOf(block *schema.Node, name string) schema.Unit {
	for _, unit := range o.units[block] {
		if slices.Contains(unit.Members(), name) {
			return unit
		}
	}
	return schema.Unit{Value: name}
}

func (o *oracle) isSealed(s sides, name string) bool {
	refers := func(block *schema.Node) bool { return len(o.unitOf(block, name).References) > 0 }
	return schema.IsSecretReference(name) || refers(s.old) || refers(s.next) || refers(s.oldInit) || refers(s.newInit)
}

// sealsAlike reports whether each block has the whole of a unit, or none of it.
func (o *oracle) sealsAlike(at place, s sides, name string) bool {
	members := o.unitOf(s.old, name).Members()
	for _, block := range []*schema.Node{s.next, s.oldInit, s.newInit} {
		other := o.unitOf(block, name).Members()
		isDeclared := func(member string) bool { return block.Field(member) != nil }
		has := slices.ContainsFunc(slices.Concat(members, other), isDeclared)
		lacks := slices.ContainsFunc(members, func(member string) bool { return block.Field(member) == nil })
		if has && (lacks || !slices.Equal(members, other)) {
			return false
		}
	}
	return !slices.ContainsFunc(members, func(member string) bool {
		return !s.field(member).identical() || o.isRuled(at.child(member), true)
	})
}
