package e2e

import (
	"encoding/json"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/examples/internal/apiserver"
)

func TestStorageCheckOfPolicies(t *testing.T) {
	t.Parallel()
	s := newSite(t, widget)
	k := s.installFreeForm(t, "policies.convgen.dev", "Bucket", apiextensionsv1.ClusterScoped)
	add := func(name, spec string) { k.create(t, k.manifest("v1", name, spec)) }
	add("blank", "{forProvider: {}, initProvider: {rules: [{}]}}")
	add("careful", "{forProvider: {}, initProvider: {size: 1}, managementPolicies: [Observe, Create, Update, Delete]}")
	add("paused", "{forProvider: {}, managementPolicies: []}")
	add("replacing", "{forProvider: {}, managementPolicies: ['*', Replace]}")
	add("composite", "{initProvider: {size: 1}, managementPolicies: [Anything]}")
	expectNoText(t, s.storage(t, 0, "check", k.crd.Name), "LateInitialize")

	add("default", "{forProvider: {}, initProvider: {size: 0}}")
	add("explicit", "{forProvider: {}, initProvider: {size: 1}, managementPolicies: [Observe, LateInitialize]}")
	expectText(t, s.storage(t, 0, "check", k.crd.Name), "2 objects use initProvider together with LateInitialize")

	add("blind", "{forProvider: {}, managementPolicies: [Create, Delete]}")
	add("mixed", "{forProvider: {}, managementPolicies: ['*', Observe]}")
	add("stuck", "{forProvider: {}, managementPolicies: [Observe, Create, Replace]}")
	add("uneven", "{forProvider: {}, managementPolicies: [Observe, Update, Delete]}")
	add("typo", "{forProvider: {}, managementPolicies: [observe]}")
	expectText(t, s.storage(t, 1, "check", k.crd.Name),
		`blind: spec.managementPolicies: crossplane-runtime does not support the policies ["Create","Delete"], so the provider does nothing for this object; add Observe`,
		`write "*" alone`, "Replace needs both Create and Delete", "add Create, or remove Delete", `"observe" is none of`)
}

func TestStorageCheckOfAPolicyThatWouldBePruned(t *testing.T) {
	t.Parallel()
	s := newSite(t, widget)
	withField := func(name string, field apiextensionsv1.JSONSchemaProps) *apiserver.CRD {
		crd := s.release(t, v1beta1, v1beta1)
		crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties[name] = field
		return crd
	}
	word := apiextensionsv1.JSONSchemaProps{Type: "string"}
	must(t, s.server.Install(t.Context(), apiserver.Webhook{}, withField("managementPolicy", word)))
	s.create(t, s.manifest(v1beta1, "watched", "{forProvider: {region: eu}, managementPolicy: ObserveOnly}"))
	s.create(t, s.manifest(v1beta1, "managed", "{forProvider: {region: eu}, managementPolicy: FullControl}"))
	s.storage(t, 0, "check", s.crd.Name)

	next, err := json.Marshal(withField("managementPolicies", apiextensionsv1.JSONSchemaProps{Type: "array", Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &word}}))
	must(t, err)
	output := s.storage(t, 1, "check", s.crd.Name, "--crds", writeFile(t, "release.json", next))
	expectText(t, output, "watched: spec.managementPolicy: the --crds drop this from v1beta1")
	expectNoText(t, output, "managed:")
}

func TestStorageCheckOfANameThatWasNeverStored(t *testing.T) {
	t.Parallel()
	s := newSite(t, widget)
	k := s.installFreeForm(t, "names.convgen.dev", "Bucket", apiextensionsv1.ClusterScoped)
	add := func(name, policies, id, externalName string) {
		manifest := k.manifest("v1", name, "{forProvider: {}, managementPolicies: "+policies+"}")
		manifest.SetAnnotations(map[string]string{"crossplane.io/external-name": externalName})
		manifest.Object["status"] = map[string]any{"atProvider": map[string]any{"id": id}}
		k.create(t, manifest)
	}
	add("named", "[Observe, Create, Update, Delete]", "b-1", "b-1")
	add("new", "[Observe, Create, Update, Delete]", "", "")
	add("late-initializing", "['*']", "b-2", "")
	add("observing", "[Observe]", "b-3", "")
	s.storage(t, 0, "check", k.crd.Name)

	add("nameless", "[Observe, Create, Update, Delete]", "b-4", "")
	expectText(t, s.storage(t, 1, "check", k.crd.Name), `nameless: metadata.annotations["crossplane.io/external-name"]: is not set`)
}
