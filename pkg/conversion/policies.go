package conversion

import (
	"slices"

	"github.com/convgen/convgen/internal/jsontree"
	"github.com/convgen/convgen/internal/record"
	"github.com/convgen/convgen/internal/shape"
	"github.com/convgen/convgen/pkg/policy"
)

// Policies turns spec.managementPolicy into spec.managementPolicies, by the
// table of package policy. Neither direction allows more than its input did.
type Policies struct {
	// OldDefault and NewDefault are what an absent field means in each version.
	OldDefault policy.Single `json:"oldDefault"`
	NewDefault policy.Set    `json:"newDefault"`
}

const singleField, setField, deletionField = "managementPolicy", "managementPolicies", "deletionPolicy"

// policies works on a spec's policy fields as one object, since the older version may have both.
type policies struct {
	Policies
	types       [2]*shape.Shape
	hasDeletion [2]bool
}

func compilePolicies(step *Policies, versions [2]version) (*policies, error) {
	compiled := &policies{Policies: *step}
	for at, v := range versions {
		spec := v.types.Member("spec")
		compiled.types[at] = &shape.Shape{Type: shape.Object, Fields: map[string]*shape.Shape{setField: spec.Member(setField)}}
		compiled.hasDeletion[at] = spec.Member(deletionField) != nil
	}
	compiled.types[older].Fields[singleField] = versions[older].types.Member("spec").Member(singleField)
	if compiled.types[older].Member(singleField) == nil || compiled.types[newer].Member(setField) == nil {
		return nil, errNoSuchPath
	}
	return compiled, nil
}

// isOrphan is true for an unknown deletionPolicy too, as it is in crossplane-runtime.
func isOrphan(root *jsontree.Node) bool {
	deletion := root.Get("spec").Get(deletionField)
	return deletion != nil && deletion.Text() != string(policy.DeletionDelete)
}

// run comes after the other steps, so that it knows both versions' deletionPolicy.
func (s *policies) run(p *pass, root *jsontree.Node, sourceIsOrphan bool) {
	spec, fields := root.Get("spec"), jsontree.NewObject()
	if spec.Kind() != jsontree.Object {
		return
	}
	for _, name := range []string{singleField, setField} {
		fields.Set(name, spec.Get(name))
		spec.Set(name, nil)
	}
	var orphan [2]bool
	orphan[p.source], orphan[p.target] = sourceIsOrphan, isOrphan(root)
	p.path = append(p.path[:0], "spec."+singleField...)

	result := s.types[p.target].Trim(p.saved(record.Was))
	stillStands := result != nil && jsontree.Equal(s.translate(result, p.target, orphan), fields)
	// A set that names Delete overrides Orphan, so it must not come back if Orphan was set since.
	if stillStands && sourceIsOrphan && !p.noted(record.Orphan) {
		stillStands = !s.setOf(result, p.target).Deletes(s.deletionIn(p.target, orphan))
	}
	if !stillStands {
		result = s.translate(fields, p.source, orphan)
	}
	if !jsontree.Equal(s.translate(result, p.target, orphan), fields) {
		if p.save(record.Was, fields); orphan[p.target] {
			p.note(record.Orphan)
		}
	}
	for name, value := range result.Members() {
		spec.Set(name, value)
	}
}

func (s *policies) deletionIn(version side, orphan [2]bool) policy.Deletion {
	if orphan[version] && s.hasDeletion[version] {
		return policy.DeletionOrphan
	}
	return policy.DeletionDelete
}

// translate returns the other version's fields.
func (s *policies) translate(fields *jsontree.Node, source side, orphan [2]bool) *jsontree.Node {
	result, set := jsontree.NewObject(), s.setOf(fields, source)
	if orphan[source] && !s.hasDeletion[1-source] && !set.Deletes(policy.DeletionOrphan) {
		set = narrowed(set, policy.OrphanOnDelete)
	}
	if fields.Len() == 0 && set.Equal(s.setOf(nil, 1-source)) {
		return result
	}
	if source == newer {
		single := set.Single()
		if set.Support() == policy.Unsupported {
			single = policy.ObserveOnly // a provider does nothing with such a set, whatever it names
		}
		result.Set(singleField, jsontree.NewString(string(single)))
	}
	if s.types[1-source].Member(setField) != nil {
		list := jsontree.NewArray()
		for _, action := range set {
			list.Push(jsontree.NewString(string(action)))
		}
		result.Set(setField, list)
	}
	return result
}

// setOf returns what the fields allow together. An odd value allows only to observe.
func (s *policies) setOf(fields *jsontree.Node, version side) policy.Set {
	set, list, single := policy.Set{policy.All}, fields.Get(setField), fields.Get(singleField)
	switch {
	case list.Kind() == jsontree.Array:
		set = policy.Set{}
		for _, action := range list.Items() {
			set = append(set, policy.Action(action.Text()))
		}
	case list != nil:
		set = policy.Set{policy.Observe}
	case version == newer:
		set = s.NewDefault
	}
	switch {
	case single != nil:
		return narrowed(set, policy.Single(single.Text()))
	case version == older:
		return narrowed(set, s.OldDefault)
	}
	return set
}

func narrowed(set policy.Set, limit policy.Single) policy.Set {
	if limit == policy.FullControl {
		return set
	}
	if set.Support() == policy.Unsupported {
		limit = policy.ObserveOnly // less of it could be a set that a provider acts on
	}
	allowed, _ := limit.Set() // Observe, for an unknown value
	if !slices.ContainsFunc(set, func(action policy.Action) bool { return !allowed.Allows(action) }) {
		return set
	}
	return slices.DeleteFunc(allowed, func(action policy.Action) bool { return !set.Allows(action) })
}
