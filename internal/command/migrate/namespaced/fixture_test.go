package namespaced

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/migration"
)

const (
	oldGroup = "db.demo.convgen.dev"
	newGroup = "db.demo.m.convgen.dev"

	referenceFields = `netId: str, netIdRef: REF, netIdSelector: SELECTOR, peers: [str], peersRefs: [REF], peersSelector: SELECTOR, anyRef: REF`
	oldSettings     = `managementPolicies: [str], deletionPolicy: str, providerConfigRef: {name: str}, publishConnectionDetailsTo: {name: str}, writeConnectionSecretToRef: {name: str, namespace: str}`
	newSettings     = `managementPolicies: [str], providerConfigRef: {name: str, kind: str}, writeConnectionSecretToRef: {name: str}`
)

// demoCatalog has a DB whose newest version pairs with the namespaced v1beta1, a Net, an Odd
// with policies of its own, and a Lone without a namespaced kind.
func demoCatalog(t *testing.T) *migration.Catalog {
	dir := t.TempDir()
	write := func(kind, group string, versions ...string) {
		for i, version := range versions {
			versions[i] = strings.NewReplacer("REF", "{name: str, policy: {resolve: str}}", "SELECTOR", `{matchLabels: {"*": str}, matchControllerRef: bool, policy: {resolve: str}}`).Replace(version)
		}
		var definition apiextensionsv1.CustomResourceDefinition
		testkit.Must(t, json.Unmarshal([]byte(testkit.CRD(t, kind, versions...)), &definition))
		definition.Name, definition.Spec.Group = definition.Spec.Names.Plural+"."+group, group
		if group == newGroup {
			definition.Spec.Scope = apiextensionsv1.NamespaceScoped
		}
		for _, version := range definition.Spec.Versions {
			fields := version.Schema.OpenAPIV3Schema.Properties["spec"].Properties["forProvider"].Properties
			for name, text := range map[string]string{"netIdRef": "Reference to a", "netIdSelector": "Selector for a", "peersRefs": "References to", "peersSelector": "Selector for a list of"} {
				if field, ok := fields[name]; ok {
					field.Description = text + " Net in db to populate it."
					fields[name] = field
				}
			}
		}
		testkit.Write(t, dir, definition.Name+".json", testkit.JSON(t, definition))
	}
	const shared = "region: str, zone: str, namespace: str, " + referenceFields
	write("DB", oldGroup,
		`{for: {`+shared+`, gone: str, disk: [{size: num}], keySecretRef: [{name: str, namespace: str, key: str}]}, init: {zone: str, region: str}, at: {zone: str}, `+oldSettings+`}`,
		`{for: {`+shared+`, disk: {size: num}, keySecretRef: [{name: str, namespace: str, key: str}]}, init: {region: str}, at: {zone: str}, `+oldSettings+`}`)
	write("DB", newGroup, `{for: {`+shared+`, disk: {size: num}, keySecretRef: [{name: str, key: str}]}, init: {region: str}, at: {zone: str}, `+newSettings+`}`)
	write("Net", oldGroup, `{for: {`+referenceFields+`}, `+oldSettings+`}`)
	write("Net", newGroup, `{for: {`+referenceFields+`}, `+newSettings+`}`)
	write("Odd", oldGroup, `{for: {zone: str}, managementPolicy: "Default|Observe"}`)
	write("Odd", newGroup, `{for: {zone: str}, `+newSettings+`}`)
	write("Lone", oldGroup, `{for: {`+referenceFields+`}, `+oldSettings+`}`)
	catalog, err := migration.Open(migration.Sources{CRDs: []string{dir}})
	testkit.Must(t, err)
	return catalog
}

// object returns a resource named as "DB a" or "DB team/a", with the external name id-a, after some merge patches.
func object(t *testing.T, name string, patches ...string) *jsontree.Node {
	kind, name, _ := strings.Cut(name, " ")
	group := oldGroup
	if namespace, local, isNamespaced := strings.Cut(name, "/"); isNamespaced {
		name, group, patches = local, newGroup, append([]string{"metadata: {namespace: " + namespace + "}"}, patches...)
	}
	whole := testkit.Decode(t, fmt.Sprintf("{apiVersion: %s/v1beta1, kind: %s, metadata: {name: %s, annotations: {crossplane.io/external-name: id-%[3]s}}, spec: {forProvider: {}}}", group, kind, name))
	for _, patch := range patches {
		whole = testkit.Patched(whole, testkit.Decode(t, patch))
	}
	node, err := jsontree.Parse(testkit.JSON(t, whole))
	testkit.Must(t, err)
	return node
}

type nodes = []*jsontree.Node

// run checks on the way that the input is untouched, and that a refused object does not change.
func run(t *testing.T, phase func(nodes, Options) ([]Outcome, error), objects nodes, options Options) []Outcome {
	t.Helper()
	input := func() string {
		return jsontree.NewArray(jsontree.NewArray(objects...), jsontree.NewArray(options.Live...)).Canonical()
	}
	before := input()
	outcomes, err := phase(objects, options)
	testkit.Must(t, err)
	if input() != before {
		t.Error("the input has changed")
	}
	for _, o := range outcomes {
		if len(o.Findings) > 0 && (o.Old != nil || o.New != nil || o.Remove) {
			t.Errorf("changed in spite of %v", o.Findings)
		}
	}
	return outcomes
}

func applied(objects nodes, outcomes []Outcome) (after nodes) {
	for i, o := range outcomes {
		if o.Old != nil {
			after = append(after, o.Old)
		} else if !o.Remove {
			after = append(after, objects[i])
		}
		if o.New != nil {
			after = append(after, o.New)
		}
	}
	return after
}

func same(t *testing.T, got, want *jsontree.Node) {
	t.Helper()
	if !jsontree.Equal(got, want) {
		t.Errorf("got  %s\nwant %s", got.Canonical(), want.Canonical())
	}
}
