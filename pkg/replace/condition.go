package replace

import (
	"errors"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ConditionType is true while the spec asks for something that takes a
// replacement. An object that never has does not get it.
const ConditionType xpv2.ConditionType = "ReplacementNeeded"

// The condition's reasons.
const (
	// ReasonNotAllowed says that managementPolicies lacks Replace.
	ReasonNotAllowed xpv2.ConditionReason = "NotAllowed"
	// ReasonRefused says that going on would not be safe. The message says why.
	ReasonRefused xpv2.ConditionReason = "Refused"
	// ReasonDeleting says that the old resource is not known to be gone yet.
	ReasonDeleting xpv2.ConditionReason = "Deleting"
	// ReasonDeleteFailed says that Delete returned an error, and will be called again.
	ReasonDeleteFailed xpv2.ConditionReason = "DeleteFailed"
	// ReasonNotDeleted says that the resource has outlasted several calls of Delete
	// that succeeded, and that no more follow.
	ReasonNotDeleted xpv2.ConditionReason = "NotDeleted"
	// ReasonCreating says that the new resource is not up to date yet.
	ReasonCreating xpv2.ConditionReason = "Creating"
	// ReasonNotNeeded goes with the status False.
	ReasonNotNeeded xpv2.ConditionReason = "NotNeeded"
)

// report sets the condition, and returns its message.
func report(object resource.Managed, reason xpv2.ConditionReason, paths []string, text string) string {
	if len(paths) > 0 {
		text = strings.Join(paths, ", ") + ": " + text
	}
	object.SetConditions(xpv2.Condition{
		Type: ConditionType, Status: corev1.ConditionTrue, Reason: reason, Message: text,
		LastTransitionTime: metav1.Now(), ObservedGeneration: object.GetGeneration(),
	})
	return text
}

// hold is report for a pass that must end here. An error from Observe is the one
// way to have the reconciler save the status, touch nothing, and come back soon.
func hold(object resource.Managed, reason xpv2.ConditionReason, paths []string, text string) error {
	return errors.New(report(object, reason, paths, text))
}

func reportNotNeeded(object resource.Managed) {
	if object.GetCondition(ConditionType).Status == corev1.ConditionTrue {
		object.SetConditions(xpv2.Condition{
			Type: ConditionType, Status: corev1.ConditionFalse, Reason: ReasonNotNeeded,
			LastTransitionTime: metav1.Now(), ObservedGeneration: object.GetGeneration(),
		})
	}
}
