package manifest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/migration"
)

// specCRD returns the kind DB, from the schemas of its versions' specs. Its name becomes dbName, if it has one.
func specCRD(t *testing.T, old, next string) *migration.Catalog {
	t.Helper()
	const version = `
  - name: %s
    served: true
    storage: %t
    subresources: {status: {}}
    schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, %s},
      status: {type: object, default: {}, required: [ready], properties: {ready: {type: boolean}}}}}}`
	text := `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: dbs.demo.convgen.dev}
spec:
  group: demo.convgen.dev
  scope: Cluster
  names: {kind: DB, plural: dbs}
  versions:` + fmt.Sprintf(version, "v1beta1", true, old) + fmt.Sprintf(version, "v1beta2", false, next)
	config := ""
	if strings.Contains(next, "dbName:") {
		config = "kinds: [{kind: DB.*, from: v1beta1, to: v1beta2, rules: [move: {from: spec.name, to: spec.dbName}]}]"
	}
	return open(t, config, testkit.JSON(t, testkit.Decode(t, shortTypes.Replace(text))))
}

var shortTypes = strings.NewReplacer("\t", " ", "STR", "type: string", "INT", "type: integer", "OBJ", "type: object",
	"LIST", "type: array", "RULES", "x-kubernetes-validations")

func db(version, spec string) string {
	return "{apiVersion: demo.convgen.dev/" + version + ", kind: DB, metadata: {name: a}, spec: " + spec + "}"
}

func oldDB(spec string) string { return db("v1beta1", spec) }
func newDB(spec string) string { return db("v1beta2", spec) }

// withPatches returns a Composition with a patch to each path, and further steps.
func withPatches(base, steps string, paths ...string) string {
	patches := xslices.Map(paths, func(path string) string { return "{fromFieldPath: spec.x, toFieldPath: '" + path + "'}" })
	return "{apiVersion: apiextensions.crossplane.io/v1, kind: Composition, spec: {pipeline: [{input: {apiVersion: " +
		"pt.fn.crossplane.io/v1beta1, kind: Resources, resources: [{name: a, base: " + base + ", patches: [" +
		strings.Join(patches, ", ") + "]}]}}, " + steps + "]}}"
}

func inObject(manifest, fields string) string {
	return "{apiVersion: kubernetes.crossplane.io/v1alpha2, kind: Object, spec: {forProvider: {manifest: " + manifest + "}, " + fields + "}}"
}

// codesOf is whether a file changes, and each finding's severity, code and path in the resource.
func codesOf(file File) string {
	parts := []string{map[bool]string{true: "changes", false: "stays"}[file.Changes()]}
	shorten := strings.NewReplacer("spec.pipeline[0].input.resources[0].", "", "spec.forProvider.manifest.", "")
	for _, f := range finding.Of(file) {
		code, _ := f.Code.MarshalText()
		parts = append(parts, fmt.Sprintf("%s %s %s", f.Severity, code, shorten.Replace(f.Path)))
	}
	return strings.Join(parts, "; ")
}

const (
	loose = `properties: {owner: {STR}, tier: {STR}, name: {STR, pattern: "^[a-z]+$"}, size: {INT, maximum: 99}, port: {INT},
		mode: {STR, enum: [a, b]}, tags: {OBJ, additionalProperties: {STR}}, ids: {LIST, items: {STR}},
		disk: {LIST, items: {OBJ, properties: {gb: {INT}, type: {STR}}}}, key: {OBJ, properties: {id: {STR}, arn: {STR}}}}`
	strict = `required: [owner], RULES: [{rule: "!has(self.port) || self.port != 22", message: no SSH},
		{rule: "!has(self.mode) || has(self.size)", messageExpression: "self.mode + ' needs a size'"}],
		properties: {owner: {STR}, tier: {STR, enum: [standard]}, dbName: {STR, pattern: "^[a-z]+$", maxLength: 5},
		size: {INT, maximum: 9}, port: {INT}, mode: {STR, enum: [a, b]},
		tags: {OBJ, additionalProperties: {STR, minLength: 2}}, ids: {LIST, x-kubernetes-list-type: set, items: {STR}},
		disk: {OBJ, required: [type], properties: {gb: {INT, minimum: 10}, type: {STR}}},
		key: {OBJ, oneOf: [{required: [id]}, {required: [arn]}], properties: {id: {STR}, arn: {STR}}}}`
	templating = "{functionRef: {name: function-go-templating}, input: {inline: {template: ''}}}"
	autoReady  = "{functionRef: {name: function-auto-ready}}"
)

func TestResultsAreValidated(t *testing.T) {
	catalog := specCRD(t, loose, strict)
	const rejected, doubted = "stays; error object-rejected ", "changes; warning not-validated "
	for _, c := range [][2]string{
		{oldDB("{owner: a, tier: standard, name: abc, size: 1, port: 80, disk: [{gb: 10, type: a}]}"), "changes"},
		{oldDB("{}"), rejected + "spec.owner"},
		{oldDB("{owner: a, tier: basic}"), rejected + "spec.tier"},
		{oldDB("{owner: a, name: toolong}"), rejected + "spec.name"},
		{oldDB("{owner: a, port: 22}"), rejected + "spec.port"},
		{oldDB("{owner: a, mode: a}"), rejected + "spec"},
		{oldDB("{owner: a, tags: {a: bc, a.b/c: d}}"), rejected + `spec.tags["a.b/c"]`},
		{oldDB("{owner: a, ids: [a, a]}"), rejected + "spec.ids[1]"},
		{oldDB("{owner: a, disk: [{gb: 1}]}"), rejected + "spec.disk[0].gb; error object-rejected spec.disk[0].type"},
		{oldDB("{owner: a, key: {id: a, arn: b}}"), rejected + "spec.key"},

		// What was wrong before is a warning, wherever it has gone, and hides nothing.
		{oldDB("{owner: a, name: A}"), "changes; warning object-rejected spec.name"},
		{oldDB("{owner: a, size: 100}"), "changes; warning object-rejected spec.size"},
		{oldDB("{owner: a, size: 50}"), rejected + "spec.size"},
		{oldDB("{owner: a, disk: [{gb: x, type: a}]}"), "changes; warning object-rejected spec.disk[0].gb"},
		{oldDB("{owner: a, size: 1, mode: c, port: 22}"), rejected + "spec.port; warning object-rejected spec.mode"},

		// What has the new version already.
		{newDB("{owner: a, disk: {type: a}, gone: null}, status: {ready: 1}"), "stays"},
		{newDB("{owner: a, name: a, disk: [{type: a}]}"), rejected + "spec.disk; error unknown-field spec.name"},
		{newDB("{owner: a, port: 22}"), rejected + "spec.port"},
		{newDB("{owner: a, size: 1.5}"), rejected + "spec.size"},
		{strings.Replace(newDB("{owner: a}"), "spec:", `"": 1, spec:`, 1), `stays; error unknown-field [""]`},
		{db("v1beta3", "{}"), "stays; warning unknown-version apiVersion"},

		// Placeholders.
		{oldDB("{owner: '$OWNER', size: 1, mode: '{{ m }}'}"), "changes"},
		{oldDB("{owner: a, size: '${S}'}"), doubted + "spec.size"},
		{newDB("{owner: a, tier: '${T}', port: '${P}', disk: '${D}', key: '$(K)'}"), "stays"},
		{oldDB("{owner: a, tier: '${T}'}"), doubted + "spec.tier"},
		{oldDB("{owner: '${O}', port: 22}"), rejected + "spec.port"},
		{newDB("{owner: a, size: ($size), port: '(sum([a, b]))', (length(ids)): 1, ~.ids: a}"), "stays"},
		{newDB("{owner: a, tier: (none)}"), rejected + "spec.tier"},

		// The text around them can be wrong by itself.
		{oldDB("{owner: a, name: 'abcdef$HOME'}"), rejected + "spec.name"},
		{newDB("{owner: a, dbName: '${A}abc{{ b }}def${C}'}"), rejected + "spec.dbName"},
		{newDB("{owner: a, dbName: 'abcde${LONG:-${OTHER}abc}'}"), "stays"},
		{newDB("{owner: a, dbName: 'abc   {{- b -}}   de'}"), "stays"},
		{newDB("{owner: a, dbName: '{{ if a }}abc{{ else }}def{{ end }}'}"), "stays"},
		{newDB("{owner: a, tier: 'st${A}d${B}d'}"), "stays"},
		{newDB("{owner: a, tier: 'basic-${A}'}"), rejected + "spec.tier"},
		{withPatches(newDB("{owner: a, dbName: 'abcdef$HOME'}"), "", "spec.dbName"), "stays"},

		// A base is judged with its patches.
		{withPatches(oldDB("{}"), autoReady, "spec.owner"), "changes"},
		{withPatches(oldDB("{}"), autoReady, "spec.port"), rejected + "base.spec.owner"},
		{withPatches(oldDB("{}"), templating), doubted + "base.spec.owner"},
		{withPatches(oldDB("{tier: basic}"), templating, "spec.owner"), rejected + "base.spec.tier"},
		{withPatches(oldDB("{port: 22}"), "", "spec.owner"), rejected + "base.spec.port"},
		{withPatches(oldDB("{owner: a, port: 22}"), "", "spec.port"), doubted + "base.spec.port"},
		{withPatches(oldDB("{owner: a}"), "", "spec.tier"), doubted + "patches[0].toFieldPath"},
		{withPatches(oldDB("{owner: a}"), "", "spec.key.id"), doubted + "base.spec.key"},
		{withPatches(newDB("{mode: a, tier: x}"), "", "spec.owner", "spec.size", "spec.tier"), "stays"},
		{withPatches(newDB("{owner: a}"), "", "spec.disk.gb"), rejected + "base.spec.disk.type"},
		{withPatches(newDB("{owner: a}"), "", "spec.name"), "stays; error unknown-field patches[0].toFieldPath"},

		// So is the manifest of an Object, if the Object creates it.
		{inObject(oldDB("{}"), ""), rejected + "spec.owner"},
		{inObject(oldDB("{}"), "references: [{patchesFrom: {fieldPath: data.a}, toFieldPath: spec.owner}]"), "changes"},
		{inObject(newDB("{}"), "managementPolicies: [Observe]"), "stays"},
	} {
		if file := migrateText(t, catalog, c[0]+"\n", Options{}); codesOf(file) != c[1] {
			t.Errorf("%s\n got %s\nwant %s\n%v %v", c[0], codesOf(file), c[1], file.Findings, file.Warnings)
		}
	}
}

func TestARejectionHasTheFieldsLine(t *testing.T) {
	const text = "apiVersion: demo.convgen.dev/v1beta1\nkind: DB\nspec:\n  owner: a\n  disk:\n  - type: a\n    gb: 1\n  port: 22\n"
	got := xslices.Map(migrateText(t, specCRD(t, loose, strict), text, Options{}).Findings, Note.String)
	if diff := cmp.Diff([]string{
		"stdin:7: DB: spec.disk[0].gb: v1beta2 would reject it: Invalid value: 1: should be greater than or equal to 10; change it",
		"stdin:8: DB: spec.port: v1beta2 would reject it: no SSH; change it",
	}, got); diff != "" {
		t.Error(diff)
	}
}

func TestTransitionRulesNeedTheLiveObject(t *testing.T) {
	catalog := specCRD(t, "properties: {zone: {STR}, id: {STR}}", `RULES: [{rule: "!has(oldSelf.id) || has(self.id)"}],
		properties: {zone: {STR, RULES: [{rule: self == oldSelf, message: immutable}]}, id: {STR}}`)
	live := Options{Objects: []string{testkit.Write(t, t.TempDir(), "live.yaml", oldDB("{zone: a, id: late}"))}}
	for _, c := range []struct {
		text    string
		options Options
		want    string
	}{
		{oldDB("{zone: b}"), Options{}, "changes"},
		{oldDB("{zone: a}"), live, "changes"},
		{oldDB("{zone: b}"), live, "stays; error object-rejected spec.zone"},
		{newDB("{zone: b}"), live, "stays; error object-rejected spec.zone"},
	} {
		if got := codesOf(migrateText(t, catalog, c.text, c.options)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.text, got, c.want)
		}
	}
}

func TestAnOddValueInAMovedMapIsAFinding(t *testing.T) {
	file := migrateText(t, demoCatalog(t), oldDB("{forProvider: {}, initProvider: {tags: {team: a, cost: 1}}}"), Options{})
	if file.Changes() || len(file.Findings) != 1 || file.Findings[0].Path != "spec.initProvider.tags.cost" {
		t.Errorf("got %v", file.Findings)
	}
}

func TestALossNeedNotFitTheAnnotation(t *testing.T) {
	noise := make([]byte, 300_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	large := fmt.Sprintf("x%x", noise)
	text := oldDB("{forProvider: {legacy: " + large + ", disk: [{type: a}, {type: " + large + "}]}}")
	file := migrateText(t, demoCatalog(t), text, Options{AllowLoss: true})
	want := "changes; warning value-lost spec.forProvider.disk[1]; warning value-lost spec.forProvider.legacy"
	if got := codesOf(file); got != want || string(file.After) != newDB("{forProvider: {disk: {type: a}}}") {
		t.Errorf("got %s: %.200s", got, file.After)
	}
}
