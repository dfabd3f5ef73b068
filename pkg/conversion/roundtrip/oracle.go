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
			for _, s := range hop.AllSteps() {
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
	case !leavesInitProvider(s):
		o.effects = append(o.effects, writtenBy(s))
	}
}

func leavesInitProvider(s conversion.Step) bool {
	return s.Move != nil && s.Move.From == "initProvider" && s.Move.To == "forProvider"
}

// writtenBy is a step's effect, without the fields that it only reads. Those must stay as they are.
func writtenBy(s conversion.Step) step.Effect {
	switch {
	case s.CEL != nil:
		s.CEL = &conversion.CEL{Fields: s.CEL.Fields}
	case s.Copy != nil:
		s.Copy = &conversion.Copy{Fields: conversion.Fields{In: s.Copy.In, From: s.Copy.To, To: s.Copy.To}}
	}
	return step.EffectOf(s)
}

func (o *oracle) isManaged() bool {
	return o.old.At(forProvider).IsObject() && o.next.At(forProvider).IsObject()
}

// isRuled reports whether a rule takes a value from a place, brings one, or changes it or
// something in it. A default counts only if one of the two versions has no value there.
func (o *oracle) isRuled(at place, isUnset bool) bool {
	if o.changesPolicies && at.old.StartsWith(fieldpath.Of("spec", setField)) {
		return true
	}
	trips := []step.Trip{{To: at.old}, {To: at.next, Down: true}}
	if at.merged {
		for _, trip := range trips {
			trip.To = initProvider.With(trip.To[len(forProvider):]...)
			trips = append(trips, trip)
		}
	}
	return slices.ContainsFunc(trips, func(trip step.Trip) bool {
		from := trip.To.Names()
		trip.Follow(o.effects)
		return trip.Rewritten || trip.Filled && isUnset || !slices.Equal(trip.To.Names(), from)
	})
}
