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

func isPolicyField(path fieldpath.Path) bool {
	return path.StartsWith(singlePath) || path.StartsWith(policiesPath)
}

// lacksSinglePolicy reports whether the target has managementPolicies in place of managementPolicy.
func (k *kind) lacksSinglePolicy() bool {
	spec := k.schemas[k.target].Field("spec")
	return spec.Field("managementPolicy") == nil && spec.Field("managementPolicies") != nil
}

// policyValues returns the table of a hop on the way, or nil for Crossplane's own.
func (u *upgrade) policyValues() map[policy.Single]policy.Set {
	for _, hop := range u.hops(u.from) {
		for _, step := range hop.Steps {
			if step.Policies != nil {
				return step.Policies.Values
			}
		}
	}
	return nil
}

func (u *upgrade) meaningOf(single policy.Single) (set policy.Set, known bool) {
	if values := u.policyValues(); values != nil {
		return values[single], values[single] != nil
	}
	return single.Set()
}

// replacePolicy translates a managementPolicy that no hop has. Providers dropped
// that field within a version, where the API server prunes it and allows everything.
func (u *upgrade) replacePolicy() {
	spec, single := u.result.Get("spec"), singlePath.In(u.original)
	for _, path := range []fieldpath.Path{singlePath, policiesPath} {
		if path.In(u.original) != nil && u.from != u.target && u.schemaAt(u.target, singlePath) == nil && u.schemaAt(u.target, policiesPath) == nil {
			u.lose(path, u.target+" has no such field", "")
		}
	}
	if single == nil || !u.lacksSinglePolicy() {
		return
	}
	set, known := u.meaningOf(policy.Single(single.Text()))
	switch hasBoth := policiesPath.In(u.original) != nil; {
	case !known && u.policyValues() != nil:
		values := slices.Sorted(maps.Keys(u.policyValues()))
		u.refuse(finding.UnclearPolicy, singlePath, "%s is none of %s; write one of them", single, values)
	case !known:
		u.refuse(finding.UnclearPolicy, singlePath,
			"%s is none of FullControl, ObserveOnly and OrphanOnDelete; write managementPolicies instead", single)
	case hasBoth && !policycheck.Of(u.original).Equal(set):
		u.refuse(finding.UnclearPolicy, singlePath,
			"it says something other than managementPolicies; remove the one that you do not mean")
	case spec.Get("managementPolicy") != nil:
		if spec.Set("managementPolicy", nil); !hasBoth {
			list := jsontree.NewArray()
			for _, action := range set {
				list.Push(jsontree.NewString(string(action)))
			}
			spec.Set("managementPolicies", list)
		}
	}
}
