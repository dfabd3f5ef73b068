package roundtrip

import (
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/externalname"
	"github.com/convgen/convgen/pkg/policy"
)

// oracle says what two neighbouring versions of an object must agree on. It
// goes by the schemas, and asks the plan only where a maintainer's rule applies.
type oracle struct {
	old, next *schema.Node
	// effects are those of all steps but the move out of initProvider, which must excuse nothing.
	effects []step.Effect
	hooked  bool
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
	o := &oracle{old: old.schema, next: next.schema, units: map[*schema.Node][]schema.Unit{}}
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
	for _, hop := range plan.Hops {
		if hop.From == old.name {
			for _, s := range hop.Steps {
				o.addStep(s)
			}
		}
	}
	return o
}

func (o *oracle) addStep(s conversion.Step) {
	switch {
	case s.Hook != "":
		o.hooked = true
	case s.ExternalName != nil:
		o.template, _ = externalname.Compile(s.ExternalName.Template) // with none, no conversion succeeds
	case s.Policies != nil:
		o.policyValues = s.Policies.Values
	case s.Move == nil || s.Move.From != "initProvider" || s.Move.To != "forProvider":
		o.effects = append(o.effects, step.EffectOf(s))
	}
}

func (o *oracle) isManaged() bool {
	return o.old.At(forProvider).IsObject() && o.next.At(forProvider).IsObject()
}

// isRuled reports whether a rule takes a value from a place, brings one, or changes it or something in it.
func (o *oracle) isRuled(at place) bool {
	if o.changesPolicies && at.old.StartsWith(fieldpath.Of("spec", setField)) {
		return true
	}
	inInit := func(path fieldpath.Path) fieldpath.Path { return initProvider.With(path[len(forProvider):]...) }
	return o.changes(at.old, false) || o.changes(at.next, true) ||
		at.merged && (o.changes(inInit(at.old), false) || o.changes(inInit(at.next), true))
}

// changes reports whether the value at a path has another name or content in the other version.
func (o *oracle) changes(path fieldpath.Path, down bool) bool {
	trip := step.Trip{To: path, Down: down}
	for i := range o.effects {
		if down {
			i = len(o.effects) - 1 - i
		}
		o.effects[i](&trip)
	}
	return trip.Rewritten || !slices.Equal(trip.To.Names(), path.Names())
}
