package e2e

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

func TestStorageDoesNotPruneADependentWithoutAWebhook(t *testing.T) {
	t.Parallel()
	s := newSite(t, widget)
	s.install(t, v1beta2, bothVersions...)
	owner := s.apply(t, s.bareManifest(v1beta2, "owner"))

	other := &site{server: s.server, fixture: gadget, hook: s.hook}
	other.kind = newKind(t, s.server, other.release(t, v1beta1, gadget.versions...))
	other.install(t, v1beta1, v1beta1)
	dependent := other.manifest(v1beta1, "dependent", "{forProvider: {name: kept}}")
	dependent.SetOwnerReferences([]metav1.OwnerReference{{APIVersion: "demo.convgen.dev/v1beta1", Kind: "Widget", Name: "owner", UID: owner.GetUID()}})
	before := other.apply(t, dependent)
	unhooked := other.release(t, v1beta2, bothVersions...)
	unhooked.Spec.Conversion = nil
	must(t, s.server.Install(t.Context(), s.hook.Webhook, unhooked))

	expectText(t, s.storage(t, 1, "migrate", "Widget.demo.convgen.dev", "--retire", v1beta1), "dependent: not migrated", "would prune it")
	expectSame(t, "resourceVersion", before.GetResourceVersion(), other.get(t, v1beta1, "dependent").GetResourceVersion())
}

func TestStorageNeedsRulesForAVersionThatIsNotServed(t *testing.T) {
	t.Parallel()
	s := newSite(t, gadget)
	s.install(t, v1beta2, gadget.versions...)
	s.apply(t, s.manifest(v1beta2, "one", "{forProvider: {retention: forever}}"))
	s.apply(t, s.manifest(v1beta1, "two", "{forProvider: {network: a}}"))
	unserved := s.release(t, v1beta2, gadget.versions...)
	unserved.Spec.Versions[0].Served = false
	must(t, s.server.Install(t.Context(), s.hook.Webhook, unserved))

	s.forbidWrites(t)
	expectText(t, s.storage(t, 2, "migrate", "--all", "--retire", v1beta1), "v1beta1 is not served")
	s.storage(t, 0, "migrate", "--all", "--retire", v1beta1, "--config", gadget.config)
	expectSame(t, "ownership", map[string][]string{"gitops v1beta2": {".spec.forProvider.networkName"}}, ownership(t, s.get(t, v1beta2, "two")))
}

func TestStorageReportsAValueThatACastCouldNotKeep(t *testing.T) {
	t.Parallel()
	s := newSite(t, gadget)
	s.install(t, v1beta1, gadget.versions...)
	s.apply(t, s.manifest(v1beta3, "one", "{forProvider: {retention: forever}}"))
	s.install(t, v1beta1, bothVersions...)
	output := s.storage(t, 1, "check", "--all", "--retire", v1beta2, "--config", gadget.config)
	expectText(t, output, "one: spec.forProvider.retention: only v1beta2 shows this")
	expectNoText(t, output, "forever")
}

func TestStorageSeesAReleaseThatReplacesTheOnlyVersion(t *testing.T) {
	t.Parallel()
	s := newSite(t, widget)
	s.install(t, v1beta1, v1beta1)
	release := s.release(t, v1beta2, v1beta2)
	release.APIVersion, release.Kind = "apiextensions.k8s.io/v1", "CustomResourceDefinition"
	text, err := yaml.Marshal(release)
	must(t, err)
	expectText(t, s.storage(t, 1, "check", "--all", "--crds", writeFile(t, "crd.yaml", text)), "objects may be stored as v1beta1, which the --crds lack")
}
