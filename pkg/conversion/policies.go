package conversion

import (
	"maps"
	"slices"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
	"github.com/convgen/convgen/pkg/policy"
)

// Policies turns spec.managementPolicy into spec.managementPolicies, by a
// table. Neither direction allows more than its input did.
type Policies struct {
	// OldDefault and NewDefault are what an absent field means in each version.
	OldDefault policy.Single `json:"oldDefault"`
	NewDefault policy.Set    `json:"newDefault"`
	// Values are managementPolicy's, with what each allows. Nil stands for Crossplane's own three.
	Values map[policy.Single]policy.Set `json:"values,omitempty"`
}

const singleField, setField, deletionField = "managementPolicy", "managementPolicies", "deletionPolicy"

// policies works on a spec's policy fields as one object, since the older version may have both.
type policies struct {
	Policies
	types       [2]*shape.Shape
	hasDeletion [2]bool
}

func (s *Policies) effect(t *step.Trip) { t.Rewrite("spec." + singleField) }

func (s *Policies) compile(h *hopCompiler) error {
	compiled := &policies{Policies: *s}
	for at, v := range h.versions {
		spec := v.types.Member("spec")
		fields := map[string]*shape.Shape{setField: spec.Member(setField)}
		compiled.types[at] = &shape.Shape{Type: shape.Object, Fields: fields}
		compiled.hasDeletion[at] = spec.Member(deletionField) != nil
	}
	compiled.types[older].Fields[singleField] = h.versions[older].types.Member("spec").Member(singleField)
	if compiled.types[older].Member(singleField) == nil || compiled.types[newer].Member(setField) == nil {
		return errNoSuchPath
	}
	h.policies = compiled
	return nil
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

	result := s.types[p.target].Trim(p.take(record.Was))
	stillStands := result != nil && jsontree.Equal(s.thatWrote(fields).translate(result, p.target, orphan), fields)
	// A set that names Delete overrides Orphan, so it must not come back if Orphan was set since.
	if stillStands && sourceIsOrphan && !p.takeNote(record.Orphan) {
		stillStands = !s.setOf(result, p.target).Deletes(s.deletionIn(p.target, orphan))
	}
	if !stillStands {
		result = s.translate(fields, p.source, orphan)
	}
	if !jsontree.Equal(s.translate(result, p.target, orphan), fields) {
		p.save(record.Was, fields)
		if orphan[p.target] {
			p.note(record.Orphan)
		}
	}
	for name, value := range result.Members() {
		spec.Set(name, value)
	}
}

// thatWrote returns the step without its table for a value that the table lacks.
// Plans had no table at first, and what they saved beside such a value still counts.
func (s *policies) thatWrote(fields *jsontree.Node) *policies {
	single := fields.Get(singleField)
	if single == nil || s.Values == nil || s.Values[policy.Single(single.Text())] != nil {
		return s
	}
	earlier := *s
	earlier.Values = nil
	return &earlier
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
	if orphan[source] && !s.listOf(fields, source).Deletes(policy.DeletionOrphan) {
		// Orphan holds back what the old value allows, but a set that names Delete would override it.
		if !s.hasDeletion[1-source] || slices.Contains(set, policy.Delete) {
			allButDelete, _ := policy.OrphanOnDelete.Set()
			set = narrowed(set, allButDelete)
		}
	}
	if fields.Len() == 0 && set.Equal(s.setOf(nil, 1-source)) {
		return result
	}
	if source == newer {
		result.Set(singleField, jsontree.NewString(string(s.widestWithin(set))))
	}
	if s.types[1-source].Member(setField) != nil {
		result.Set(setField, jsontree.NewStrings(set))
	}
	return result
}

// setOf returns what the fields allow together. An odd value allows only to observe.
func (s *policies) setOf(fields *jsontree.Node, version side) policy.Set {
	set, single := s.listOf(fields, version), fields.Get(singleField)
	switch {
	case single != nil:
		return narrowed(set, s.meaning(policy.Single(single.Text())))
	case version == older:
		return narrowed(set, s.meaning(s.OldDefault))
	}
	return set
}

// listOf returns what managementPolicies alone allows.
func (s *policies) listOf(fields *jsontree.Node, version side) policy.Set {
	switch list := fields.Get(setField); {
	case list.Kind() == jsontree.Array:
		return policy.Of(list.Texts())
	case list != nil:
		return policy.Set{policy.Observe}
	case version == newer:
		return s.NewDefault
	}
	return policy.Set{policy.All}
}

func (s *policies) meaning(single policy.Single) policy.Set {
	if set := s.Values[single]; set != nil {
		return set
	}
	set, _ := single.Set() // Observe, for an unknown value
	return set
}

// widestWithin returns the value with the most actions among those that allow no more than the set.
func (s *policies) widestWithin(set policy.Set) policy.Single {
	if !set.Allows(policy.Observe) || set.Support() == policy.Unsupported {
		set = policy.Set{policy.Observe} // a provider does nothing with such a set, whatever it names
	}
	if s.Values == nil {
		return set.Single()
	}
	widest, most := policy.ObserveOnly, 0
	for _, single := range slices.Sorted(maps.Keys(s.Values)) {
		actions := s.Values[single]
		if actions.Allows(policy.All) {
			actions = policy.Set{policy.Observe, policy.Create, policy.Update, policy.Delete, policy.LateInitialize}
		}
		if len(actions) > most && allowsAll(set, actions) {
			widest, most = single, len(actions)
		}
	}
	return widest
}

func narrowed(set, limit policy.Set) policy.Set {
	if limit.Allows(policy.All) {
		return set
	}
	if set.Support() == policy.Unsupported {
		limit = policy.Set{policy.Observe} // less of it could be a set that a provider acts on
	}
	if allowsAll(limit, set) {
		return set
	}
	return xslices.Filter(limit, set.Allows)
}

func allowsAll(set, actions policy.Set) bool {
	return !slices.ContainsFunc(actions, func(action policy.Action) bool { return !set.Allows(action) })
}
