package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/examples/internal/apiserver"
	"github.com/convgen/convgen/examples/internal/sandbox"
	"github.com/convgen/convgen/examples/provider/cloud"
	"github.com/convgen/convgen/pkg/replace"
)

// releaseOf returns the provider's CRDs with only some of their versions.
func releaseOf(t *testing.T, storage string, versions ...string) []*apiserver.CRD {
	t.Helper()
	crds, err := sandbox.CRDs()
	must(t, err)
	for _, crd := range crds {
		storeAs(crd, storage)
		crd.Spec.Versions = slices.DeleteFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool {
			return !slices.Contains(versions, v.Name)
		})
	}
	return crds
}

// The release before the bump reconciles v1beta1, where initProvider counts only once.
func TestAnObjectThatLivesThroughTheBumpIsNeverRecreated(t *testing.T) {
	t.Parallel()
	crds := releaseOf(t, v1beta1, v1beta1)
	box, err := sandbox.StartBeforeBump(t.Context(), crds)
	must(t, err)
	t.Cleanup(func() { must(t, box.Stop()) })
	e := estateIn(t, box, crds)

	const spec = "{forProvider: {region: eu, instanceClass: small}, initProvider: {zone: eu-a, placement: {rack: r1}}, managementPolicies: %s}"
	plain, replacing, edited := e.instanceNamed("plain"), e.instanceNamed("replacing"), e.instanceNamed("edited")
	for m, policies := range map[*managedObject]string{&plain: `["*"]`, &replacing: `["*", Replace]`, &edited: `["*", Replace]`} {
		m.createOld(t, fmt.Sprintf(spec, policies))
		m.expectInCloud(t, "{region: eu, instance_class: small, zone: eu-a, placement: {rack: r1}}")
		if state := m.old(t).GetAnnotations()[replace.StateAnnotation]; !strings.Contains(state, "/"+v1beta1) {
			t.Fatalf("the baseline is %q, want one for %s", state, v1beta1)
		}
	}
	// This edit is ignored today, and enforced after the bump.
	edited.edit(t, v1beta1, "{spec: {initProvider: {zone: eu-z}}}")

	for _, storage := range bothVersions {
		must(t, box.Upgrade(t.Context(), releaseOf(t, storage, bothVersions...)))
		plain.awaitRest(t)
		replacing.awaitRest(t)
		edited.waitFor(t, replace.ConditionType, replace.ReasonRefused, "spec.forProvider.zone: this takes a new resource, but no earlier value is on record")
	}
	for _, m := range []managedObject{plain, replacing} {
		// The user's manifest moves to the new version, with an ordinary update to wait for.
		m.edit(t, v1beta2, "{spec: {forProvider: {zone: eu-a, placement: {rack: r1}, instanceClass: large}}}")
		m.awaitValue(t, "status.atProvider.instanceClass", "large")
		m.expectCounts(t, cloud.Counts{Creates: 1, Updates: 1})
	}
	edited.expectCounts(t, cloud.Counts{Creates: 1})
}
