// Package policycheck reads the policies of a managed resource, and words what
// migrate and storage check say about them.
package policycheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/policy"
)

// Path is where an object has its policies.
const Path = "spec.managementPolicies"

// Of returns an object's policies, with the API server's default. It also reads
// the older managementPolicy, where a provider's own value may allow anything.
// A list of the wrong type gives an unsupported set.
func Of(object *jsontree.Node) policy.Set {
	spec := object.Get("spec")
	list := spec.Get("managementPolicies")
	if list == nil {
		if set, known := policy.Single(spec.Get("managementPolicy").Text()).Set(); known {
			return set
		}
		return policy.Set{policy.All}
	}
	if list.Kind() != jsontree.Array {
		return policy.Set{policy.Action(list.String())}
	}
	return policy.Of(list.Texts())
}

// Unsupported says why no provider accepts the object's policies and how to fix
// them, or returns "". Whether a kind takes Replace at all is up to its CRD's enum.
func Unsupported(object *jsontree.Node) string {
	set := Of(object)
	if set.Support() != policy.Unsupported {
		return ""
	}
	list := object.Get("spec").Get("managementPolicies")
	remedy := "write a list"
	if list.Kind() == jsontree.Array {
		remedy = advice(set)
	}
	return fmt.Sprintf("crossplane-runtime does not support the policies %s, "+
		"so the provider does nothing for this object; %s", list.Canonical(), remedy)
}

func advice(set policy.Set) string {
	known := policy.Set{
		policy.All, policy.Observe, policy.Create, policy.Update, policy.Delete, policy.LateInitialize, policy.Replace,
	}
	for _, action := range set {
		if !slices.Contains(known, action) {
			return fmt.Sprintf("%q is none of %s", action, strings.Trim(fmt.Sprint(known), "[]"))
		}
	}
	switch {
	case slices.Contains(set, policy.All):
		return `write "*" alone, or list the actions without it`
	case !set.Allows(policy.Observe):
		return "add Observe"
	case set.Allows(policy.Replace):
		return "Replace needs both Create and Delete"
	}
	return "add Create, or remove Delete"
}

// LateInitializesInitProvider reports whether the object has a value in
// initProvider, and lets the provider late-initialize.
func LateInitializesInitProvider(object *jsontree.Node) bool {
	return Of(object).Allows(policy.LateInitialize) && HasValue(object.Get("spec").Get("initProvider"))
}

// HasValue reports whether there is a scalar in a node. Providers write empty
// blocks into the objects that they update.
func HasValue(node *jsontree.Node) bool {
	for _, member := range node.Members() {
		if HasValue(member) {
			return true
		}
	}
	return node.Kind() > jsontree.Null && node.Kind() < jsontree.Array || slices.ContainsFunc(node.Slice(), HasValue)
}

// LateInitializeSummary is the line for a count of such objects, or "" for none.
func LateInitializeSummary(count int) string {
	subject := fmt.Sprintf("%d objects use", count)
	switch count {
	case 0:
		return ""
	case 1:
		subject = "1 object uses"
	}
	return subject + " initProvider together with LateInitialize, which can copy those values into forProvider, " +
		"where they are enforced; to prevent that, list managementPolicies without LateInitialize " +
		"once an object has its external name"
}
