package e2e

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/types"
)

func TestStorageCheckBeforeAnUpgrade(t *testing.T) {
	t.Parallel()
	s := newSite(t, widget)
	s.install(t, v1beta1, v1beta1)
	observed := func(name, spec, atProvider string) {
		o := s.create(t, s.manifest(v1beta1, name, spec))
		set(t, o, "status.atProvider", atProvider)
		s.update(t, "provider", o, "status")
	}
	observed("agrees", "{forProvider: {region: eu, size: 1}, initProvider: {zone: a, size: 1, disk: [{type: ssd, sizeGb: 1}]}}", "{zone: a, disk: [{type: ssd, sizeGb: 9}]}")
	observed("enforced", "{forProvider: {region: eu, zone: a}, initProvider: {zone: a}}", "{zone: A.}")
	text, err := json.Marshal(s.release(t, v1beta1, bothVersions...))
	must(t, err)
	check := []string{"check", "--all", "--crds", writeFile(t, "release.json", text)}
	expectText(t, s.storage(t, 0, check...), "2 objects examined")

	observed("drifted", "{forProvider: {region: eu}, initProvider: {zone: secret-a, disk: [{type: secret-b}]}}", "{zone: secret-c, disk: [{type: secret-d}]}")
	observed("loses", "{forProvider: {region: eu, zone: secret-a, subnets: [a]}, initProvider: {zone: secret-b, subnets: [a, b]}}", "{zone: secret-a}")
	observed("unobserved", "{forProvider: {region: eu}, initProvider: {zone: secret-a}}", "{}")
	observed("partial", "{forProvider: {region: eu}, initProvider: {disk: [{type: a}]}}", "{disk: [{type: a, sizeGb: 9}]}")
	var noise strings.Builder
	for noise.Len() < 400<<10 {
		noise.WriteString(rand.Text())
	}
	s.create(t, s.manifest(v1beta1, "huge", fmt.Sprintf("{forProvider: {region: eu, legacyMode: secret-%s}}", noise.String())))
	s.forbidWrites(t)
	output := s.storage(t, 1, check...)
	expectText(t, output,
		"drifted: spec.initProvider.zone: differs from status.atProvider.zone",
		"drifted: spec.initProvider.disk[0].type: differs from status.atProvider.disk.type",
		"loses: spec.initProvider.zone: differs from spec.forProvider.zone",
		"loses: spec.initProvider.subnets: differs from spec.forProvider.subnets",
		"unobserved: spec.initProvider.zone: the live object lacks status.atProvider.zone, so convgen cannot tell",
		"partial: spec.initProvider.disk: the live object also has status.atProvider.disk.sizeGb",
		"huge: would not convert to v1beta2", "spec.forProvider.legacyMode")
	expectNoText(t, output, "secret-", "agrees", "enforced:", "spec.conversion")
	expectText(t, strings.Join(strings.Fields(s.storage(t, 1, append(check, "-o", "json")...)), " "),
		`"code": "differs-from-live", "severity": "error", "kind": "Widget.demo.convgen.dev", "name": "`,
		`"code": "may-differ-from-live"`, `"code": "value-lost"`, `"code": "not-convertible"`)
	expectText(t, s.storage(t, 1, "check", "--all", "--crds", widget.crd), "spec.conversion: in the --crds, the versions differ and the strategy is None")
}

func TestStorageCheckAfterAnUpgrade(t *testing.T) {
	t.Parallel()
	s := newSite(t, widget)
	s.install(t, v1beta1, bothVersions...)
	s.apply(t, s.bareManifest(v1beta1, "mixed"))
	s.patch(t, v1beta2, "mixed", types.MergePatchType, "spec: {forProvider: {size: 1}}")
	s.apply(t, s.bareManifest(v1beta1, "labelled"))
	s.patch(t, v1beta2, "labelled", types.MergePatchType, "metadata: {labels: {a: b}}")
	copied := s.bareManifest(v1beta2, "copied")
	copied.SetAnnotations(map[string]string{preserved: `{"v":1,"v1beta1>v1beta2":{}}`})
	s.apply(t, copied)
	output := s.storage(t, 1, "check", s.crd.Name)
	expectText(t, output, "mixed: spec: its managers use different versions", "gitops (v1beta1)", `copied: metadata.annotations["convgen.dev/preserved"]: gitops owns`)
	expectNoText(t, output, "labelled")

	s.hookFails.Store(true)
	expectText(t, s.storage(t, 1, "check", s.crd.Name), "v1beta2 is served but cannot be listed", "3 objects examined")
	s.hookFails.Store(false)

	withoutWebhook := s.release(t, v1beta1, bothVersions...)
	withoutWebhook.Spec.Conversion = nil
	must(t, s.server.Install(t.Context(), s.hook.Webhook, withoutWebhook))
	expectText(t, s.storage(t, 1, "check", s.crd.Name), "spec.conversion: the versions differ and the strategy is None")
	expectText(t, s.storage(t, 2, "check", "widget.demo.convgen.dev"), "the cluster has no CRD", s.crd.Name)
	expectText(t, s.storage(t, 2, "check", s.crd.Name, "--retire", "v1"), "has no version v1")
}

func TestStorageCheckFindsWhatNamesAVersion(t *testing.T) {
	t.Parallel()
	s := newSite(t, widget)
	s.install(t, v1beta1, v1beta1)
	s.apply(t, s.manifest(v1beta1, "old", "{forProvider: {region: eu, legacyMode: secret-a}}"))
	s.install(t, v1beta2, bothVersions...)

	const old, current = "{apiVersion: demo.convgen.dev/v1beta1, kind: Widget}", "{apiVersion: demo.convgen.dev/v1beta2, kind: Widget}"
	composites := s.installFreeForm(t, "example.org", "App", apiextensionsv1.ClusterScoped, "composite")
	composites.create(t, composites.manifest("v1", "legacy", "{compositionRevisionRef: {name: pinned}, resourceRefs: ["+current+", "+old+"]}"))
	composites.create(t, composites.manifest("v1", "modern", "{crossplane: {compositionRevisionRef: {name: moved}, resourceRefs: ["+old+"]}}"))
	revisions := s.installFreeForm(t, "apiextensions.crossplane.io", "CompositionRevision", apiextensionsv1.ClusterScoped)
	for name, spec := range map[string]string{
		"unused": "{revision: 1, resources: [{base: " + old + "}]}",
		"pinned": "{revision: 2, resources: [{base: " + old + "}]}",
		"moved":  "{revision: 3, resources: [{base: " + current + "}]}",
		"latest": `{revision: 4, pipeline: [{input: {template: "apiVersion: demo.convgen.dev/v1beta1\nkind: Widget\npassword: secret-b"}}]}`,
	} {
		revision := revisions.manifest("v1", name, spec)
		revision.SetLabels(map[string]string{"crossplane.io/composition-name": "app"})
		revisions.create(t, revision)
	}

	s.forbidWrites(t)
	output := s.storage(t, 1, "check", "--all", "--retire", v1beta1)
	expectText(t, output,
		"status.storedVersions: objects may still be stored as v1beta1",
		"old: metadata.managedFields: an entry at v1beta1",
		"old: spec.forProvider.legacyMode: only v1beta1 shows this",
		"apps.example.org legacy: spec.resourceRefs[1]: names Widget as demo.convgen.dev/v1beta1",
		"apps.example.org modern: spec.crossplane.resourceRefs[0]",
		"pinned: spec.resources[0].base: names Widget as demo.convgen.dev/v1beta1, and App legacy uses it",
		"latest: spec.pipeline[0].input.template")
	expectNoText(t, output, "secret-", "unused:", "moved:", "legacy: spec.resourceRefs[0]")
}
