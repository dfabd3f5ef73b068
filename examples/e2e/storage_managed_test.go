package e2e

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/convgen/convgen/pkg/migration"
)

// derive leaves the CRD as Crossplane v2 does: owned by a ManagedResourceDefinition, which alone has the rules.
func (s *site) derive(t *testing.T, storage string) (managed kind) {
	t.Helper()
	project, err := migration.Load(migration.Sources{CRDs: []string{s.fixture.crd}, Config: s.fixture.config})
	must(t, err)
	spec, err := json.Marshal(s.release(t, storage, s.fixture.versions...).Spec)
	must(t, err)
	const group = "apiextensions.crossplane.io"
	managed = s.installFreeForm(t, group, "ManagedResourceDefinition", apiextensionsv1.ClusterScoped)
	owner := managed.manifest("v1", s.crd.Name, `{"state":"Active",`+string(spec[1:]))
	owner.SetAnnotations(map[string]string{"convgen.dev/rules": project.Kinds[0].Rules})
	owner = managed.create(t, owner)

	references, err := json.Marshal([]metav1.OwnerReference{
		{APIVersion: owner.GetAPIVersion(), Kind: owner.GetKind(), Name: owner.GetName(), UID: owner.GetUID()},
	})
	must(t, err)
	client, err := clientset.NewForConfig(s.server.Config())
	must(t, err)
	patch := []byte(`{"metadata":{"ownerReferences":` + string(references) + `}}`)
	crds := client.ApiextensionsV1().CustomResourceDefinitions()
	_, err = crds.Patch(t.Context(), s.crd.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	must(t, err)
	return managed
}

// denyManagedDefinitions answers the next run as RBAC would.
func (s *site) denyManagedDefinitions() {
	s.deny.Store(new(func(r *http.Request) bool {
		return strings.Contains(r.URL.Path, "/managedresourcedefinitions/")
	}))
}

func TestStorageTakesRulesFromTheManagedResourceDefinition(t *testing.T) {
	t.Parallel()
	s := newSite(t, gadget)
	s.install(t, v1beta2, gadget.versions...)
	s.apply(t, s.manifest(v1beta1, "one", "{forProvider: {network: a}}"))
	s.derive(t, v1beta2)
	const unknown = "cannot tell the provider's rules"

	s.denyManagedDefinitions()
	expectText(t, s.storage(t, 1, "check", "--all"), unknown, "managedresourcedefinitions.apiextensions.crossplane.io")
	s.denyManagedDefinitions()
	s.forbidWrites(t)
	expectText(t, s.storage(t, 1, "migrate", "--all", "--retire", v1beta1), "left alone: "+unknown)
	s.denyManagedDefinitions()
	output := s.storage(t, 0, "migrate", "--all", "--retire", v1beta1, "--dry-run", "--config", gadget.config)
	expectText(t, output, "cannot tell whether Crossplane keeps its storage version")

	expectNoText(t, s.storage(t, 0, "migrate", "--all", "--retire", v1beta1), "cannot tell")
	want := map[string][]string{"gitops v1beta2": {".spec.forProvider.networkName"}}
	expectSame(t, "ownership", want, ownership(t, s.get(t, v1beta2, "one")))
}

func TestStorageSeesWhereTheManagedResourceDefinitionDiffers(t *testing.T) {
	t.Parallel()
	s := newSite(t, gadget)
	s.install(t, v1beta1, gadget.versions...)
	managed := s.derive(t, v1beta2)
	const conflict = "it stores v1beta1, and Crossplane applies its ManagedResourceDefinition, which stores v1beta2"
	expectText(t, s.storage(t, 1, "check", "--all"), conflict)
	s.forbidWrites(t)
	expectText(t, s.storage(t, 2, "migrate", "--all"), conflict)

	managed.patch(t, "v1", s.crd.Name, types.MergePatchType,
		`{metadata: {annotations: {crossplane.io/paused: "true"}}}`)
	s.storage(t, 0, "migrate", "--all")

	managed.patch(t, "v1", s.crd.Name, types.JSONPatchType, `[{op: remove, path: /spec/versions/2}]`)
	output := s.storage(t, 1, "migrate", "--all", "--retire", v1beta3)
	expectText(t, output, "cannot tell the provider's rules for v1beta3")
}
