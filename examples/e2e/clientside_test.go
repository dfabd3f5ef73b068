package e2e

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
)

// clientSideApply does what kubectl apply does for a custom resource: it sends a three-way merge
// of the manifest it applied last, this manifest, and the live object in this manifest's version.
func (k kind) clientSideApply(t *testing.T, manifest *object) *object {
	t.Helper()
	encode := func(o *object) []byte {
		encoded, err := o.MarshalJSON()
		must(t, err)
		return encoded
	}
	desired := manifest.DeepCopy()
	desired.SetAnnotations(map[string]string{corev1.LastAppliedConfigAnnotation: string(encode(manifest))})

	live, err := k.versionOf(manifest).Get(t.Context(), manifest.GetName(), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return k.create(t, desired)
	}
	must(t, err)
	lastApplied := live.GetAnnotations()[corev1.LastAppliedConfigAnnotation]
	patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch([]byte(lastApplied), encode(desired), encode(live))
	must(t, err)
	patched, err := k.versionOf(manifest).Patch(t.Context(), manifest.GetName(), types.MergePatchType, patch, metav1.PatchOptions{})
	must(t, err)
	return patched
}

func TestClientSideApplyAcrossTheSwitch(t *testing.T) {
	t.Parallel()
	widget.forEachStorageVersion(t, func(t *testing.T, widgets kind) {
		for _, m := range widgetMoves {
			t.Run(m.name, func(t *testing.T) { testClientSideSwitch(t, widgets, m) })
		}
		t.Run("with an edit", func(t *testing.T) {
			name := uniqueName()
			widgets.clientSideApply(t, widgets.manifest(v1beta1, name, "{forProvider: {region: eu}, initProvider: {zone: a, replicas: 2}}"))
			widgets.clientSideApply(t, widgets.manifest(v1beta2, name, "{forProvider: {region: eu, zone: b}, initProvider: {replicas: 2}}"))
			expect(t, widgets.get(t, v1beta2, name), "spec", "{forProvider: {region: eu, zone: b}, initProvider: {replicas: 2}}")
			expect(t, widgets.get(t, v1beta1, name), "spec", "{forProvider: {region: eu}, initProvider: {zone: b, replicas: 2}}")
		})
	})
}

func testClientSideSwitch(t *testing.T, widgets kind, m move) {
	name := uniqueName()
	before, after := m.oldManifest(t, widgets, name), m.newManifest(t, widgets, name)
	history := scenario{controllerVersions: bothVersions}
	widgets.clientSideApply(t, before)
	history.reconcile(t, widgets, name)

	// The switch, its rollback, and the switch again.
	for _, manifest := range []*object{after, before, after} {
		first := widgets.clientSideApply(t, manifest)
		must(t, m.lost(t, widgets, name))
		history.expectOtherFieldsKept(t, widgets, name)
		if again := widgets.clientSideApply(t, manifest); again.GetResourceVersion() != first.GetResourceVersion() {
			t.Errorf("applying the same manifest again turned\n%v\ninto\n%v", first.Object, again.Object)
		}
	}

	widgets.clientSideApply(t, widgets.bareManifest(v1beta2, name))
	expect(t, widgets.get(t, v1beta2, name), "spec.forProvider", "{region: eu, replicas: 3, tier: gold}")
	expect(t, widgets.get(t, v1beta1, name), "spec.forProvider", "{region: eu, replicas: 3}")
	expect(t, widgets.get(t, v1beta1, name), "spec.initProvider."+m.from.field, absent)
}
