package roundtrip

import (
	"cmp"
	"maps"
	"slices"

	"dario.cat/mergo"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crossplane/empty"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/shape"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/externalname"
	"github.com/convgen/convgen/pkg/policy"
)

// oracle says what two neighbouring versions of an object must agree on. It
// goes by the schemas, and asks the plan only where a maintainer's rule applies.
type oracle struct {
	old, next *schema.Node
	// ruled are the paths, by their names, that a rule changes on purpose.
	ruled  map[string]bool
	hooked bool
	// template is an externalName rule's, or nil.
	template        *externalname.Template
	changesPolicies bool
	policyValues    map[policy.Single]policy.Set
	units           map[*schema.Node][]schema.Unit
}

var (
	forProvider  = fieldpath.Of("spec", "forProvider")
	initProvider = fieldpath.Of("spec", "initProvider")
)

func newOracle(old, next *version, plan *conversion.Plan) *oracle {
	o := &oracle{old: old.schema, next: next.schema, ruled: map[string]bool{}, units: map[*schema.Node][]schema.Unit{}}
	for _, root := range []*schema.Node{o.old, o.next} {
		root.Walk(nil, func(_ fieldpath.Path, field *schema.Node) {
			if block := field.Element(); len(block.Fields) > 0 {
				o.units[block] = block.Units()
			}
		})
	}
	before, after := o.old.Field("spec"), o.next.Field("spec")
	o.changesPolicies = before.Field(singleField) != nil && after.Field(singleField) == nil &&
		after.Field(setField) != nil
	if o.changesPolicies {
		o.ruled["spec."+setField] = true
	}
	for _, hop := range plan.Hops {
		if hop.From == old.name {
			for _, s := range hop.Steps {
				o.noteRule(s)
				o.noteRewritten(step.EffectOf(s))
			}
		}
	}
	return o
}

func (o *oracle) noteRewritten(effect step.Effect) {
	everything := step.Trip{Parsed: map[string]fieldpath.Path{}}
	effect(&everything)
	if !everything.Rewritten {
		return
	}
	o.next.Walk(nil, func(path fieldpath.Path, field *schema.Node) {
		trip := step.Trip{To: path, Parsed: everything.Parsed}
		effect(&trip)
		if trip.Rewritten && len(field.Element().Fields) == 0 {
			o.ruled[path.Names().String()] = true
		}
	})
}

func (o *oracle) noteRule(step conversion.Step) {
	rule := func(in string, fields ...string) {
		block, _ := fieldpath.Parse(in)
		for _, field := range fields {
			path, _ := fieldpath.Parse(field)
			// A rename makes and removes the blocks on its way, up to the provider's own.
			path = block.With(path...).Names()
			length := max(len(block.Names())+1, 2)
			if len(path) > 1 && slices.Contains([]string{"forProvider", "initProvider", "atProvider"}, path[1].Name) {
				length = max(length, len(forProvider)+1)
			}
			o.ruled[path[:min(length, len(path))].String()] = true
		}
	}
	switch {
	case step.Hook != "":
		o.hooked = true
	case step.ExternalName != nil:
		o.template, _ = externalname.Compile(step.ExternalName.Template) // with none, no conversion succeeds
	case step.Policies != nil:
		o.policyValues = step.Policies.Values
	case step.Rename != nil:
		rule(step.Rename.In, step.Rename.From, step.Rename.To)
	case step.Move != nil && (step.Move.From != "initProvider" || step.Move.To != "forProvider"):
		for _, field := range slices.Concat([]conversion.MovedField{step.Move.MovedField}, step.Move.With) {
			rule(step.Move.In, fieldpath.Join("", field.From), fieldpath.Join("", cmp.Or(field.To, field.From)))
		}
	}
}

// sides is a block's schemas. Outside forProvider the last two are nil.
type sides struct{ old, next, oldInit, newInit *schema.Node }

func (s sides) each(step func(*schema.Node) *schema.Node) sides {
	return sides{step(s.old), step(s.next), step(s.oldInit), step(s.newInit)}
}

func (s sides) field(name string) sides {
	return s.each(func(n *schema.Node) *schema.Node { return n.Member(name) })
}

// comparable is false where a step other than the move, or an unwrapped block, has a say.
func (s sides) comparable() bool {
	if s.old == nil || s.next == nil || s.newInit != nil && s.oldInit == nil ||
		s.oldInit != nil && s.oldInit.Type != s.old.Type || s.newInit != nil && s.newInit.Type != s.next.Type {
		return false
	}
	if s.old.Item().IsObject() && s.next.Item().IsObject() && len(s.old.Item().Fields) > 0 {
		inner := s.each((*schema.Node).Item)
		return len(inner.next.Fields) > 0 && inner.old.Others == inner.next.Others &&
			(inner.oldInit == nil || inner.oldInit.IsObject()) && (inner.newInit == nil || inner.newInit.IsObject())
	}
	return s.identical()
}

func (s sides) identical() bool {
	same := func(n *schema.Node) bool { return n != nil && s.old.Covers(n) && n.Covers(s.old) }
	return s.old != nil && same(s.next) &&
		(s.oldInit == nil && s.newInit == nil || same(s.oldInit) && (s.newInit == nil || same(s.newInit)))
}

// checkMerge is law 2: upjet merges the same parameters from either version.
func (o *oracle) checkMerge(older, newer object) []string {
	s := sides{o.old.At(forProvider), o.next.At(forProvider), o.old.At(initProvider), o.next.At(initProvider)}
	if o.hooked || !s.old.IsObject() || !s.next.IsObject() {
		return nil
	}
	before, after := o.merged(older, s.old, s.oldInit), o.merged(newer, s.next, s.newInit)
	if before == nil || after == nil {
		return nil
	}
	return o.compareBlock(forProvider, s, before, after, true)
}

// checkCommon lists the values outside those two blocks that both versions
// have a field for, and show differently.
func (o *oracle) checkCommon(older, newer object) []string {
	if o.hooked {
		return nil
	}
	return o.compareBlock(nil, sides{old: o.old, next: o.next}, older, newer, false)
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

func (o *oracle) compareBlock(path fieldpath.Path, s sides, before, after object, merged bool) (problems []string) {
	for _, name := range sortedKeys(before, after) {
		inner, field := path.Child(name), s.field(name)
		switch {
		case o.isRuled(inner, merged) || len(path) == 0 && s.old.Field(name) == nil:
		case !merged && (slices.Equal(inner, forProvider) || slices.Equal(inner, initProvider)) &&
			o.old.At(forProvider) != nil:
		case merged && len(path) == len(forProvider) && empty.Decoded(before[name]) && o.isFilled(name):
		case merged && o.isSealed(s, name):
			if o.sealsAlike(path, s, name) {
				problems = append(problems, differences(inner, before[name], after[name])...)
			}
		case field.comparable():
			problems = append(problems, o.compare(inner, field, before[name], after[name], merged)...)
		}
	}
	return problems
}

func (o *oracle) compare(path fieldpath.Path, s sides, before, after any, merged bool) (problems []string) {
	if s.old.IsList() && !s.next.IsList() {
		before, after = withoutKeys(firstItem(before), s.old), withoutKeys(after, s.old)
	} else if s.next.IsList() && !s.old.IsList() {
		before, after = withoutKeys(before, s.next), withoutKeys(firstItem(after), s.next)
	}
	oldBlock, oldIsBlock := before.(object)
	newBlock, newIsBlock := after.(object)
	oldList, oldIsList := before.([]any)
	newList, newIsList := after.([]any)
	switch inner := s.each((*schema.Node).Item); {
	case inner.old.Type == shape.Any: // free-form content is compared whole
	case oldIsBlock && newIsBlock || !merged && len(path) == 1 && inner.old.IsObject() && !oldIsList && !newIsList:
		return o.compareBlock(path, inner, oldBlock, newBlock, merged)
	case oldIsList && newIsList && len(oldList) == len(newList):
		for i := range oldList {
			problems = append(problems, o.compare(path.Item(i), inner, oldList[i], newList[i], merged)...)
		}
		return problems
	}
	return differences(path, before, after)
}

func (o *oracle) isRuled(path fieldpath.Path, merged bool) bool {
	if len(o.ruled) == 0 {
		return false
	}
	path = path.Names()
	return o.ruled[path.String()] || merged && o.ruled[initProvider.With(path[len(forProvider):]...).String()]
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
func (o *oracle) sealsAlike(path fieldpath.Path, s sides, name string) bool {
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
		return !s.field(member).identical() || o.isRuled(path.Child(member), true)
	})
}

// withoutKeys leaves out what an unwrap may fill in.
func withoutKeys(item any, list *schema.Node) any {
	block, isBlock := item.(object)
	if !isBlock {
		return item
	}
	block = maps.Clone(block)
	for _, key := range list.Keys {
		delete(block, key)
	}
	return block
}

func firstItem(value any) any {
	if list, _ := value.([]any); len(list) > 0 {
		return list[0]
	}
	return nil
}
