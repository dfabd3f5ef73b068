package manifest

import (
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/migration"
)

const (
	oldFields = `{region: str, zone: str, size: num, port: str, tier: str, name: str, legacy: str, encrypted: bool, tags: {"*": str}, cidrs: [str],
		net: str, netRef: ref net, disk: [{type: str, sizeGb: num}], rules: [{id: str, note: str}], pool: [{index: str, min: num}]}`
	newFields = `{region: str, zone: str, size: num, port: num, tier: str, dbName: str, encrypted: bool, tags: {"*": str}, cidrs: [str],
		net: str, netRef: ref net, disk: {type: str, sizeGb: num}, rules: [{id: str, note: str}], pool: {min: num}}`
	newInit = `{region: str, size: num, port: num, tier: str, dbName: str, disk: {sizeGb: num}, rules: [{note: str}], pool: {min: num}}`

	demoConfig = `kinds:
- {kind: DB.demo.convgen.dev, from: v1beta1, to: v1beta2, rules: [{move: {from: name, to: dbName}}, {map: {path: tier, values: {basic: standard}}}]}
- {kind: Hooked.demo.convgen.dev, from: v1beta1, to: v1beta2, rules: [{hook: split}]}
- kind: Named.demo.convgen.dev
  from: v1beta1
  to: v1beta2
  rules: [{externalName: {template: "/zones/{{ .parameters.zone }}/things/{{ .external_name }}", samples: [/zones/a/things/b]}}]
`
)

func outline(fields, init string) string {
	return strings.ReplaceAll("{managementPolicies: [str], for: "+fields+", init: "+init+", at: "+fields+"}", "\t", " ")
}

// demoCatalog has DB, which changes in every way, and kinds that each show one thing.
func demoCatalog(t testing.TB) *migration.Catalog {
	t.Helper()
	zone, none := outline("{zone: str}", "{zone: str}"), outline("{zone: str}", "{}")
	unserved := testkit.CRD(t, "Early", zone, none, none)
	at := strings.LastIndex(unserved, `"served":true`)
	return open(t, demoConfig,
		testkit.CRD(t, "DB", outline(oldFields, oldFields), outline(newFields, newInit)),
		testkit.CRD(t, "Same", zone, zone),
		testkit.CRD(t, "Single", zone),
		testkit.CRD(t, "Packed",
			"{for: {region: str, zone: str, size: num, rules: [{id: str}], disk: [{type: str}]}, init: {zone: str}}",
			"{for: {region: str, zone: str, size: num, rules: [{id: str}], disk: {type: str}}, init: {}}"),
		testkit.CRD(t, "Hooked", zone, zone),
		testkit.CRD(t, "Named", zone, zone),
		testkit.CRD(t, "Ruled", "{managementPolicy: str, for: {zone: str}}", zone),
		testkit.CRD(t, "Thrice", outline("{disk: [{type: str}]}", "{disk: [{type: str}]}"), outline("{disk: {type: str}}", "{disk: {type: str}}"), outline("{disk: {type: str}}", "{}")),
		unserved[:at]+`"served":false`+unserved[at+len(`"served":true`):])
}

// rulesCatalog has Server, with each rule that computes fields, and Cache, where they meet initProvider.
func rulesCatalog(t testing.TB) *migration.Catalog {
	t.Helper()
	return open(t, testkit.Read(t, testkit.Path("testdata", "rules", "convgen.yaml")), testkit.RuledCRDs(t)...)
}

// scopesCatalog has DB in both scopes, and Lone in one.
func scopesCatalog(t testing.TB) *migration.Catalog {
	t.Helper()
	const (
		settings = `managementPolicies: [str], deletionPolicy: str, providerConfigRef: {name: str, policy: {resolve: str}},
			writeConnectionSecretToRef: {name: str, namespace: str}`
		old  = `{for: {region: str, disk: [{size: num}], keySecretRef: {name: str, namespace: str}}, at: {disk: [{size: num}]}, ` + settings + `}`
		next = `{for: {region: str, disk: {size: num}, keySecretRef: {name: str, namespace: str}}, at: {disk: {size: num}}, ` + settings + `}`
		twin = `{for: {region: str, disk: {size: num}, keySecretRef: {name: str}}, at: {disk: {size: num}},
			managementPolicies: [str], providerConfigRef: {name: str, kind: str}, writeConnectionSecretToRef: {name: str}}`
	)
	spaces := strings.NewReplacer("\t", " ").Replace
	return open(t, "kinds: []", testkit.CRD(t, "DB", spaces(old), spaces(next)), testkit.CRD(t, "Lone", spaces(old)),
		strings.NewReplacer(testkit.Group, "demo.m.convgen.dev", `"Cluster"`, `"Namespaced"`).Replace(testkit.CRD(t, "DB", spaces(twin))))
}

func open(t testing.TB, config string, crds ...string) *migration.Catalog {
	t.Helper()
	dir := t.TempDir()
	catalog, err := migration.Open(migration.Sources{
		CRDs:   []string{testkit.Write(t, dir, "crds.json", strings.Join(crds, "\n"))},
		Config: testkit.Write(t, dir, "convgen.yaml", config),
	})
	testkit.Must(t, err)
	return catalog
}

// migrateText migrates standard input.
func migrateText(t testing.TB, catalog *migration.Catalog, text string, options Options) File {
	t.Helper()
	options.Stdin = strings.NewReader(text)
	result, err := Migrate(catalog, []string{"-"}, options)
	testkit.Must(t, err)
	for _, err := range result.Faults {
		t.Fatalf("%v\n%s", err, text)
	}
	return result.Files[0]
}
