package replace

import (
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/convgen/convgen/pkg/policy"
)

// Action is the management policy that allows a replacement. * does not imply it.
const Action = xpv2.ManagementAction(policy.Replace)

// inUseLabel is how a Crossplane Usage marks what must not be deleted.
const inUseLabel = "crossplane.io/in-use"

// SupportedPolicies is for managed.WithReconcilerSupportedManagementPolicies. It
// has crossplane-runtime's own sets, and with [Action] those that allow both
// Create and Delete.
func SupportedPolicies() (supported []sets.Set[xpv2.ManagementAction]) {
	for _, actions := range policy.ReconcilerSets() {
		set := sets.New[xpv2.ManagementAction]()
		for _, action := range actions {
			set.Insert(xpv2.ManagementAction(action))
		}
		supported = append(supported, set)
	}
	return supported
}

func asksForReplacement(object resource.Managed) bool {
	return slices.Contains(object.GetManagementPolicies(), Action)
}

func onlyObserves(object resource.Managed) bool {
	return managed.NewManagementPoliciesResolver(true, object.GetManagementPolicies()).ShouldOnlyObserve()
}

// protection says what keeps an object's resource from being deleted, or "".
func protection(object resource.Managed) string {
	policies := managed.NewManagementPoliciesResolver(true, object.GetManagementPolicies())
	legacy, hasDeletionPolicy := object.(resource.Orphanable)
	switch {
	case meta.IsPaused(object):
		return "the object is paused"
	case !policies.ShouldCreate() || !policies.ShouldDelete():
		return "managementPolicies must allow both Delete and Create"
	// crossplane-runtime lets an explicit Delete outrank Orphan. That is too bold here.
	case hasDeletionPolicy && legacy.GetDeletionPolicy() == xpv2.DeletionOrphan:
		return "deletionPolicy is Orphan"
	case object.GetLabels()[inUseLabel] == "true":
		return "a Usage protects the object"
	// The reconciler would not delete the resource either.
	case len(object.GetFinalizers()) > 1:
		return "another controller has a say in its deletion: the finalizers are " +
			strings.Join(object.GetFinalizers(), ", ")
	}
	return ""
}
