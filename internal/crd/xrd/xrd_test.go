package xrd

import (
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/testkit"
)

func sample(t *testing.T, name string) string {
	return testkit.Read(t, testkit.Path("testdata", "xrd", "xrds", name+".yaml"))
}

func load(t *testing.T, documents ...string) ([]*crd.CRD, error) {
	return crd.Load(testkit.Write(t, t.TempDir(), "xrd.yaml", strings.Join(documents, "\n---\n")))
}

func TestAnXRDGetsItsDefaults(t *testing.T) {
	dumped := strings.NewReplacer("crossplane.io/v1", "crossplane.io/v2", "\nspec:\n", "\nspec:\n  scope: LegacyCluster\n")
	for _, databases := range []string{sample(t, "databases"), dumped.Replace(sample(t, "databases"))} {
		crds, err := load(t, sample(t, "apps"), databases)
		testkit.Must(t, err)
		if len(crds) != 3 || crds[0].IsClaim() || !crds[1].IsClaim() || crds[2].IsClaim() {
			t.Fatalf("got %v", crds)
		}
		testkit.Contains(t, crds[0].JSON, `"scope":"Namespaced"`, `"crossplane":{`, `"default":"Automatic"`)
		testkit.Contains(t, crds[1].JSON, `"scope":"Namespaced"`, `"default":"Background"`)
		testkit.Contains(t, crds[2].JSON, `"scope":"Cluster"`, `"claimRef":{`, `"default":"Automatic"`)
	}
}

func TestAnXRDStandsForItsCRDs(t *testing.T) {
	const rules = `{kinds: [{kind: Database.platform.example.org, from: v1, to: v2, rules: [drop: spec.owner]}]}`
	xrd := strings.Replace(sample(t, "databases"), "metadata:\n", "metadata:\n  annotations: {convgen.dev/rules: '"+rules+"'}\n", 1)
	plain, err := load(t, sample(t, "databases"))
	testkit.Must(t, err)
	var dump []string
	for _, c := range plain {
		made, err := c.Decode()
		testkit.Must(t, err)
		// Another release of Crossplane has other fields.
		made.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties["later"] = apiextensionsv1.JSONSchemaProps{Type: "string"}
		text, err := crd.AsDocument(made, document.Position{})
		testkit.Must(t, err)
		dump = append(dump, text.JSON)
	}
	const patch = "apiVersion: apiextensions.crossplane.io/v1\nkind: CompositeResourceDefinition\nspec: {defaultCompositionRef: {name: a}}"
	crds, err := load(t, xrd, dump[0], dump[1], xrd, patch)
	testkit.Must(t, err)
	if len(crds) != 2 || !crds[0].InXRD || !crds[1].InXRD {
		t.Fatalf("got %v", crds)
	}
	for _, c := range crds {
		testkit.Contains(t, c.Stamps[config.StampKey], c.KindName(), "spec.owner")
	}
	_, err = load(t, strings.Replace(xrd, "name: v2", "name: v3", 1), dump[0])
	if err == nil || !strings.Contains(err.Error(), "also defined, differently") {
		t.Errorf("got %v", err)
	}
}

func TestMistakesInAnXRD(t *testing.T) {
	for want, edit := range map[string][2]string{
		"2 of the XRD's versions are referenceable": {"referenceable: false", "referenceable: true"},
		"0 of the XRD's versions":                   {"referenceable: true", "referenceable: false"},
		"the scope Namespaced offers no claim":      {"crossplane.io/v1", "crossplane.io/v2"},
		"use apiextensions.crossplane.io/v2":        {"crossplane.io/v1", "crossplane.io/v9"},
		`spec.scope is "Global"`:                    {"\nspec:\n", "\nspec:\n  scope: Global\n"},
		"version v1 has no schema":                  {"openAPIV3Schema:", "openAPI:"},
		"not a valid XRD":                           {"served: true", "served: [1]"},
		"cannot parse validation schema":            {"type: integer", "type: [1]"},
		"fix spec.claimNames":                       {"kind: Database", "kind: XDatabase"},
		"spec.versions[1].name":                     {"name: v2", "name: v1"},
	} {
		_, err := load(t, strings.Replace(sample(t, "databases"), edit[0], edit[1], 1))
		if err == nil {
			t.Fatalf("want %q", want)
		}
		testkit.Contains(t, err.Error(), "xrd.yaml:2: ", want)
	}
}
