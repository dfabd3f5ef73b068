package storage

import (
	"reflect"
	"slices"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/pkg/conversion"
)

// hops are those that convgen has to follow.
func (k *kind) hops() []conversion.Hop {
	if k.planned.Plan == nil {
		return nil
	}
	return k.planned.Plan.Hops[k.firstHop:]
}

func (k *kind) hooks() []string { return (&conversion.Plan{Hops: k.hops()}).Hooks() }

// passOverUpjets lets a later bump be checked in a kind that keeps upjet's converters for its first versions.
// If those hold no object and stay as they are, listing them through the webhook shows all that there is to see.
func (k *kind) passOverUpjets() {
	hadOtherRules := k.changesConversion && (k.current == nil || k.current.planned.Rules != "")
	if k.retire != "" || hadOtherRules || !crd.UsesWebhook(k.installed) || !crd.UsesWebhook(k.release) {
		return
	}
	if !serves(k.installed, k.storage) || crd.Version(k.release, k.storage) == nil {
		return // the objects would be read in another version
	}
	for i, hop := range k.hops() {
		hooks := (&conversion.Plan{Hops: []conversion.Hop{hop}}).Hooks()
		if !k.isIdle(hop.From) || crd.Version(k.installed, hop.To) == nil ||
			slices.ContainsFunc(hooks, func(name string) bool { return name != step.UpjetHook }) {
			return
		}
		if hooks != nil {
			k.firstHop = i + 1
		}
	}
}

// isIdle is true of a version that stores nothing, and that the release at most deprecates.
func (k *kind) isIdle(name string) bool {
	old, next := crd.Version(k.installed, name), crd.Version(k.release, name)
	if old == nil || next == nil || k.isStored(name) || next.Storage || old.Served != next.Served {
		return false
	}
	before, after := *old.Schema.OpenAPIV3Schema, *next.Schema.OpenAPIV3Schema
	before.Description = after.Description // upjet notes a deprecation there
	return reflect.DeepEqual(before, after) && reflect.DeepEqual(old.Subresources, next.Subresources)
}
