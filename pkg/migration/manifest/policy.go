package manifest

import (
	"maps"
	"slices"

	"github.com/convgen/convgen/internal/crossplane/policycheck"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/policy"
)

var (
	singlePath   = fieldpath.Of("spec", "managementPolicy")
	policiesPath = fieldpath.Of("spec", "managementPolicies")
)

// checkPolicies reports policies that no provider accepts, and counts those that can enforce initProvider.
func (o *object) checkPolicies(at fieldpath.Path, value *jsontree.Node) {
	if problem := policycheck.Unsupported(value); problem != "" {
		o.find(finding.UnsupportedPolicies, at.With(policiesPath...), "%s", problem)
	}
	if policycheck.LateInitializesInitProvider(value) {
		o.lateInitialized++
	}
}

// lacksSinglePolicy reports whether the target has managementPolicies in place of managementPolicy.
func (k *kind) lacksSinglePolicy() bool {
	spec := k.Schemas[k.target].Field("spec")
	return spec.Field("managementPolicy") == nil && spec.Field("managementPolicies") != nil
}

// policyValues returns the table of a hop on the way, or nil for Crossplane's own.
func (u *upgrade) policyValues() map[policy.Single]policy.Set {
	for _, hop := range u.Hops(u.from, u.target) {
		for _, step := range hop.Steps {
			if step.Policies != nil {
				return step.Policies.Values
			}
		}
	}
	return nil
}

// replacePolicy translates a managementPolicy that no hop has. Providers dropped
// that field within a version, where the API server prunes it and allows everything.
func (u *upgrade) replacePolicy() {
	spec, single := u.result.Get("spec"), singlePath.In(u.original)
	hasNeither := u.schemaAt(u.target, singlePath) == nil && u.schemaAt(u.target, policiesPath) == nil
	for _, path := range []fieldpath.Path{singlePath, policiesPath} {
		if path.In(u.original) != nil && u.from != u.target && hasNeither {
			u.lose(path, u.target+" has no such field", "")
		}
	}
	if single == nil || !u.lacksSinglePolicy() {
		return
	}
	name, values := policy.Single(single.Text()), u.policyValues()
	set, known := name.Set()
	if values != nil {
		set, known = values[name], values[name] != nil
	}
	switch hasBoth := policiesPath.In(u.original) != nil; {
	case !known && values != nil:
		u.refuse(finding.UnclearPolicy, singlePath, "%s is none of %s; write one of them",
			single, slices.Sorted(maps.Keys(values)))
	case !known:
		u.refuse(finding.UnclearPolicy, singlePath,
			"%s is none of FullControl, ObserveOnly and OrphanOnDelete; write managementPolicies instead", single)
	case hasBoth && !policycheck.Of(u.original).Equal(set):
		u.refuse(finding.UnclearPolicy, singlePath,
			"it says something other than managementPolicies; remove the one that you do not mean")
	case spec.Get("managementPolicy") != nil:
		spec.Set("managementPolicy", nil)
		if !hasBoth {
			spec.Set("managementPolicies", jsontree.NewStrings(set))
		}
	}
}
