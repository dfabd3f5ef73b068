package migration_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/migration"
)

// crdWithSpecs has the versions v1, v2 and so on, each from the members of its spec's schema.
func crdWithSpecs(t *testing.T, specs ...string) testkit.Object {
	var versions []string
	for i, spec := range specs {
		versions = append(versions, "{name: v"+string(rune('1'+i))+", served: true, storage: "+map[bool]string{true: "true", false: "false"}[i == 0]+
			", schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, "+spec+"}}}}}")
	}
	return testkit.Decode(t, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.example.org},
  spec: {group: example.org, scope: Cluster, names: {plural: things, kind: Thing}, conversion: {strategy: Webhook},
  versions: [`+strings.Join(versions, ", ")+"]}}")
}

func TestWhatAConvertedObjectMeets(t *testing.T) {
	const (
		a, ab    = "properties: {a: {type: string}}", "properties: {a: {type: string}, b: {type: string}}"
		moveAToB = "{move: {from: spec.a, to: spec.b}}"
		rules    = ", x-kubernetes-validations: "
	)
	both := "forProvider: {type: object, " + a + "}, initProvider: {type: object, " + a + "}"
	for name, c := range map[string]struct {
		old, next, rule string
		want            []string
	}{
		"a bound": {
			"properties: {a: {type: integer, maximum: 9}}", "properties: {a: {type: integer, maximum: 5, minimum: 1}}", "",
			[]string{"spec.a: bound (minimum: none to 1)", "spec.a: bound (maximum: 9 to 5)"},
		},
		"a looser one": {"properties: {a: {type: integer, maximum: 5}}", "properties: {a: {type: number, maximum: 9}}", "", nil},
		"a new field":  {a, "properties: {a: {type: string}, b: {type: string, maxLength: 1, default: x}}", "", nil},
		"in a renamed field": {
			a, "properties: {b: {type: string, maxLength: 1}}", moveAToB, []string{"spec.a: bound (maxLength: none to 1)"},
		},
		"in a list that becomes its item": {
			"properties: {l: {type: array, items: {type: object, " + a + "}}}", "properties: {l: {type: object, required: [a], " + a + "}}", "",
			[]string{"spec.l.a: required"},
		},
		"required follows a rename": {"required: [a], " + a, "required: [b], properties: {b: {type: string}}", moveAToB, nil},
		"required in a block that a move makes": {
			a, "properties: {l: {type: object, required: [a, b], " + ab + "}}", "{move: {from: spec.a, to: spec.l.a}}",
			[]string{"spec.l.b: required"},
		},
		"a block that a move makes goes by its own path": {
			a, "properties: {l: {type: object, minProperties: 2, " + ab + "}}", "{move: {from: spec.a, to: spec.l.a}}",
			[]string{"spec.l: bound (minProperties: none to 2)"},
		},
		"so does a value that a rule computes": {
			a, "properties: {l: {type: object, properties: {b: {type: integer, minimum: 0}}}}",
			"{duration: {from: spec.a, to: spec.l.b, unit: s}}", []string{"spec.l.b: bound (minimum: none to 0)"},
		},
		"a new rule": {ab, ab + rules + "[{rule: has(self.a)}]", "", []string{"spec: rule (has(self.a))"}},
		"a rule follows a rename": {
			a + rules + "[{rule: self.a.size() < 3}]", "properties: {b: {type: string}}" + rules + "[{rule: size(self.b) < 4}]", moveAToB, nil,
		},
		"a rule follows the move to forProvider": {
			"required: [forProvider], properties: {" + both + "}" + rules + "[{rule: 'has(self.forProvider.a) || has(self.initProvider.a)'}]",
			"required: [forProvider], properties: {forProvider: {type: object, " + a + "}, initProvider: {type: object}}" +
				rules + "[{rule: has(self.forProvider.a)}]", "", nil,
		},
		"a cast's values": {
			"properties: {a: {type: integer, enum: [1, 20]}}", "properties: {a: {type: string, maxLength: 1, pattern: '^[0-9]+$'}}", "",
			[]string{"spec.a: bound (maxLength: none to 1)"},
		},
		"a cast keeps a bound": {"properties: {a: {type: number, minimum: 1}}", "properties: {a: {type: integer, minimum: 1}}", "", nil},
		"a block becomes a list": {
			"properties: {l: {type: object, " + a + "}}", "properties: {l: {type: array, minItems: 2, maxItems: 5, items: {type: object, " + a + "}}}", "",
			[]string{"spec.l: bound (minItems: 1 to 2)"},
		},
		"a list's default": {
			"properties: {l: {type: array, default: [{a: p}], items: {type: object, " + a + "}}}",
			"properties: {l: {type: array, default: [{a: q}], items: {type: object, " + a + "}}}", "",
			[]string{`spec.l: default ([{"a":"p"}] to [{"a":"q"}])`},
		},
		"a set": {
			"properties: {a: {type: array, items: {type: string}}}",
			"properties: {a: {type: array, items: {type: string}, x-kubernetes-list-type: set}}", "", []string{"spec.a: list-type (atomic to set)"},
		},
		"defaults": {
			"required: [d], properties: {a: {type: string, default: x}, b: {type: string, default: x}, c: {type: string}, d: {type: string}}",
			"properties: {a: {type: string, default: z}, b: {type: string}, c: {type: string, default: x}, d: {type: string, default: x}}", "",
			[]string{`spec.a: default ("x" to "z")`, `spec.b: default ("x" to none)`, `spec.c: default (none to "x")`},
		},
		"a default that a step translates": {
			"properties: {a: {type: string, enum: [x], default: x}, b: {type: integer, default: 1}}",
			"properties: {a: {type: string, enum: [z], default: z}, b: {type: string, default: '1'}}", "{map: {path: spec.a, values: {x: z}}}", nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			project, err := migration.Load(migration.Sources{
				CRDs:   []string{testkit.Write(t, dir, "crd.json", testkit.JSON(t, crdWithSpecs(t, c.old, c.next)))},
				Config: testkit.Write(t, dir, "convgen.yaml", "kinds: [{kind: '*', from: v1, to: v2, rules: ["+c.rule+"]}]"),
			})
			testkit.Must(t, err)
			var got []string
			for _, change := range project.Changes() {
				if change.Warning != "" && change.Step == "" {
					got = append(got, strings.TrimPrefix(change.String(), "things.example.org v1 to v2: "))
				}
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}
