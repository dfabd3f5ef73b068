package migration_test

import (
	"encoding/json"
	"strings"
	"testing"

	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/internal/testkit"
)

func rules(lines ...string) string {
	return "kinds:\n- kind: Thing.demo.convgen.dev\n  from: v1beta1\n  to: v1beta2\n  rules:\n  - " + strings.Join(lines, "\n  - ") + "\n"
}

func idRule(template, samples string) string {
	return "externalName: {template: '" + template + "', samples: [" + samples + "]}"
}

func thing(t *testing.T) string {
	return testkit.CRD(t, "Thing",
		"for: {name: str, size: int, tags: {'*': str}, tier: str, rules: [{id: str}], others: [{x: str}]}",
		"for: {dbName: str, size: int, tier: str, block: {a: str}, rules: [{}], others: [{x: str, id: str}]}",
		"for: {}")
}

func TestMistakesInTheConfigSayWhereAndWhat(t *testing.T) {
	for config, want := range map[string]string{
		"kinds: [":             ":1: invalid YAML",
		"kinds: {}":            ":1: expected a list",
		"kinds: []\nkinds: []": `:2: "kinds" is set twice`,
		"kinds: [{kind: Thing.demo.convgen.dev}]":                `:1: rules need the keys "from" and "to"`,
		"kinds: [{kind: Thng.demo.convgen.dev, from: a, to: b}]": `:1: no CRD has the kind "Thng.demo.convgen.dev"; the nearest is "Thing.demo.convgen.dev"`,
		"kinds: [{kind: '*', from: v1beta1, to: v1beta3}]":       "name two neighbours, the older first, of its versions: v1beta1, v1beta2, v1beta3",
		"typed: [Other.*]":                                                                          `no CRD has the kind "Other.*"`,
		rules("mvoe: {}"):                                                                           `:6: unknown key "mvoe"; the nearest is "move"`,
		rules("{drop: name, hook: x}"):                                                              ":6: a rule is exactly one of",
		rules("hook: no-name"):                                                                      "cannot name a Go function",
		rules("drop: 'a..b'"):                                                                       `"a..b" is not a path`,
		rules("drop: name", "drop: namme"):                                                          `:7: Thing.demo.convgen.dev: the older version has no field namme; the nearest is "name"`,
		rules("drop: size"):                                                                         "size is not a field that the newer version drops",
		rules("move: {from: name, to: dbname}"):                                                     `the newer version has no field dbname; the nearest is "dbName"`,
		rules("move: {from: name, to: name}"):                                                       "moves to itself",
		rules("move: {from: name, to: spec.forProvider.dbName}"):                                    "start both",
		rules("move: {from: name, to: block}"):                                                      "(string) cannot become spec.forProvider.block (object); use a rule that changes its value",
		rules("move: {from: name, to: size}"):                                                       "their types do not merge",
		rules("move: {from: 'rules[*].id', to: 'others[*].id'}"):                                    "only a first item can move",
		rules("map: {path: size, values: {a: b}}"):                                                  `"a": "b" does not fit spec.forProvider.size`,
		rules("map: {path: block, values: {a: b}}"):                                                 "block is not a scalar",
		rules("map: {path: tier, values: {}}"):                                                      "the table is empty",
		rules(idRule("{{ .name }}", "a")):                                                           ":6: Thing.demo.convgen.dev: the template \"{{ .name }}\": {{.name}} cannot be read from an ID",
		rules(idRule("{{ .parameters.tier }}", "a")):                                                "there is no short name",
		rules(idRule("/a/{{ .external_name }}", "")):                                                "samples",
		rules(idRule("/a/{{ .external_name }}", "/a/x, /b/x")):                                      `the ID "/b/x" does not fit the template`,
		rules(idRule("{{ .parameters.tier }}/{{ .external_name }}", "a/b/c")):                       `the ID "a/b/c" is ambiguous`,
		rules(idRule("{{ .parameters.size }}/{{ .external_name }}", "a/b")):                         `has "a" for spec.forProvider.size, which does not allow that`,
		rules(idRule("{{ .parameters.db_nme }}/{{ .external_name }}", "a/b")):                       `no such field at its top; the nearest is "dbName"`,
		rules(idRule("{{ .parameters.block }}/{{ .external_name }}", "a/b")):                        "an ID holds only scalars",
		rules(idRule("/a/{{ .external_name }}", "/a/x"), idRule("/b/{{ .external_name }}", "/b/x")): ":7: Thing.demo.convgen.dev: it has two externalName rules",
		rules("drop: nope", "move: {from: neither, to: dbName}") + "#":                              "no field nope; the nearest is",
	} {
		if _, err := tryLoad(t, thing(t), config); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "convgen.yaml:") {
			t.Errorf("%s\ngot  %v\nwant %s", config, err, want)
		}
	}
}

func TestRulesThatCannotWorkAreRefused(t *testing.T) {
	crd := testkit.CRD(t, "Thing", "{for: {t: str, r: [{}]}, init: {r: [{z: str}]}, at: {}}", "{for: {t: str, r: [{z: str}]}, init: {r: [{}]}, at: {t: str}}")
	crd = strings.Replace(crd, `"t":{`, `"t":{"enum":["basic"],`, 1)
	for rule, want := range map[string]string{
		"move: {from: spec.forProvider.t, to: status.atProvider.t}":               "nothing can move between them",
		"move: {from: 'spec.initProvider.r[*].z', to: 'spec.forProvider.r[*].z'}": "which the older version must have too",
		"map: {path: t, values: {basci: x}}":                                      `does not allow "basci" at spec.forProvider.t; the nearest is "basic"`,
	} {
		if _, err := tryLoad(t, crd, rules(rule)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", rule, err)
		}
	}
}

func TestARenameIsReportedByItsRealPaths(t *testing.T) {
	crd := testkit.CRD(t, "Thing", "{for: {v: str, name: str}, init: {v: str}}", "{for: {b: {v: str}, dbName: str}, init: {}}")
	crd = strings.NewReplacer(`"properties":{"name"`, `"required":["name"],"properties":{"name"`, `"properties":{"b"`, `"required":["dbName"],"properties":{"b"`).Replace(crd)
	for _, change := range load(t, crd, "packagingAddsConversion: true\n"+rules("move: {from: v, to: b.v}", "move: {from: name, to: dbName}")).Changes() {
		if change.Warning != "" || strings.Contains(change.Path, "to ") || strings.Contains(change.Detail, "to spec.initProvider") {
			t.Errorf("%s: %s", change, change.Warning)
		}
	}
}

func TestAWildcardRuleNeedsOnlyOneMatch(t *testing.T) {
	crds := thing(t) + "\n" + testkit.CRD(t, "Plain", "for: {}", "for: {}") + "\n" + testkit.CRD(t, "Single", "for: {}")
	project := load(t, crds, "\ufeff# comment\r\nkinds:\r\n- {kind: '*.demo.*', from: v1beta1, to: v1beta2, rules: [move: {from: name, to: dbName}]}\r\n---\r\n")
	const want = `{"kinds":[{"kind":"Thing.demo.convgen.dev","from":"v1beta1","to":"v1beta2","rules":[{"move":{"from":"name","to":"dbName"}}]}]}`
	if got := project.Kind("Thing.demo.convgen.dev").Rules; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if got := project.Kind("Plain.demo.convgen.dev").Rules; got != "" {
		t.Errorf("a kind that the rule does not match has %s", got)
	}
}

func TestTheJSONSchemaAgreesWithTheReader(t *testing.T) {
	var schema spec.Schema
	testkit.Must(t, json.Unmarshal([]byte(testkit.Read(t, testkit.Path("convgen.schema.json"))), &schema))
	for config, valid := range map[string]bool{
		"{packagingAddsConversion: true, typed: ['*']}":                                                             true,
		rules("move: {from: name, to: dbName}", "map: {path: tier, values: {a: b, 1: 2}}", "drop: tags", "hook: h"): true,
		"kinds: [{kind: '*', immutable: {add: [a], exempt: [b], inLists: [c]}}]":                                    true, "kinds: [{kind: '*', immutable: {}, rules: [drop: tags]}]": false,

		"kinds: [{kind: '*', versions: [v1beta2, v1beta1], immutable: {conditional: [], normalized: [a]}}]": true,
		"kinds: [{kind: '*', versions: [v1beta1, v1beta1]}]":                                                false,
		"kinds: [{kind: '*', versions: [v1beta1]}]":                                                         false,

		"kind: []": false, "kinds: [{kind: '*'}]": false, rules("move: {from: name}"): false, rules("{drop: tags, hook: h}"): false, rules("rename: x"): false,
	} {
		var value any
		testkit.Must(t, yaml.Unmarshal([]byte(config), &value))
		_, readErr := tryLoad(t, thing(t), config)
		if schemaErr := validate.AgainstSchema(&schema, value, strfmt.Default); (schemaErr == nil) != valid || (readErr == nil) != valid {
			t.Errorf("%s\nthe schema says %v, and the reader %v", config, schemaErr, readErr)
		}
	}
}
