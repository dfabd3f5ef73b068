package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/internal/testkit/registry"
)

const renameRule = "- {kind: DB.demo.convgen.dev, from: v1beta%d, to: v1beta%d, rules: [{move: {from: %s, to: %s}}]}\n"

var renameRules = []string{fmt.Sprintf(renameRule, 1, 2, "a", "b"), fmt.Sprintf(renameRule, 2, 3, "b", "c")}

// releaseOfDB has the versions from one to another. Each renames a field, and loses another.
func releaseOfDB(t *testing.T, oldest, newest int, stamped bool) string {
	var definition apiextensionsv1.CustomResourceDefinition
	text := testkit.CRD(t, "DB", "for: {a: str, first: num, second: bool}", "for: {b: str, second: bool}", "for: {c: str}")
	testkit.Must(t, json.Unmarshal([]byte(text), &definition))
	definition.Spec.Versions = definition.Spec.Versions[oldest-1 : newest]
	definition.Spec.Versions[0].Storage = true
	if stamped {
		rules := strings.Join(renameRules[oldest-1:newest-1], "")
		definition.Annotations = map[string]string{config.StampKey: "kinds:\n" + rules}
	}
	return testkit.JSON(t, definition)
}

func TestMigrateAcrossReleases(t *testing.T) {
	t.Chdir(t.TempDir())
	otherGroup := strings.ReplaceAll(testkit.CRD(t, "Queue", "for: {a: [{b: str}]}", "for: {a: {b: str}}"), "demo.", "other.")
	testkit.Write(t, "1", "db.json", releaseOfDB(t, 1, 2, true))
	testkit.Write(t, "1", "tape.json", testkit.CRD(t, "Tape", "for: {}"))
	testkit.Write(t, "1", "queue.json", otherGroup)
	testkit.Write(t, "3", "db.json", releaseOfDB(t, 3, 3, false))
	testkit.Write(t, "sibling", "user.json", testkit.CRD(t, "User", "for: {}"))
	testkit.Write(t, "bare", "1.json", releaseOfDB(t, 1, 2, false))
	testkit.Write(t, "bare", "2.json", releaseOfDB(t, 2, 3, false))
	testkit.Write(t, ".", "rules.yaml", "kinds:\n"+strings.Join(renameRules, ""))
	testkit.Write(t, "3", "cache.json", testkit.CRD(t, "Cache", "for: {}"))
	testkit.Write(t, "whole", "db.json", releaseOfDB(t, 1, 3, true))
	testkit.Write(t, "whole", "cache.json", testkit.CRD(t, "Cache", "for: {gone: str}"))
	testkit.Write(t, ".", "later.yaml", "kinds:\n"+renameRules[1])
	second := registry.Start(t).Push(t, "acme/sql:v2.0.0", releaseOfDB(t, 2, 3, true))

	manifest := func(kind, version, fields string) string {
		return fmt.Sprintf("apiVersion: demo.convgen.dev/%s\nkind: %s\nspec:\n  forProvider: {%s}\n", version, kind, fields)
	}
	old, moved := manifest("DB", "v1beta1", "a: x"), manifest("DB", "v1beta3", "c: x")
	lossy := manifest("DB", "v1beta1", "a: x, first: 1, second: true")
	queue := func(version, fields string) string {
		return strings.Replace(manifest("Queue", version, fields), "demo.", "other.", 1)
	}
	losses := []string{"first: v1beta2 has no such field", "second: v1beta3 has no such field"}
	all := "--crds 1 --crds " + second + " --crds 3"
	for _, c := range []struct {
		name, flags, given, want string
		exit                     int
		says                     []string
	}{
		{"a folder and a package", all, old, moved, exitClean, nil},
		{"again", all + " --check", moved, moved, exitClean, nil},
		{"to a stop", all + " --to v1beta2", old, manifest("DB", "v1beta2", "b: x"), exitClean, nil},
		{"rules from the config", "--crds bare/1.json --crds bare/2.json --config rules.yaml", old, moved, exitClean, nil},
		{"a loss in each release", all, lossy, lossy, exitFindings, losses},
		{"allowed losses", all + " --allow-loss", lossy, moved, exitClean, losses},
		{"a gap", "--crds 1 --crds 3", old, old, exitFindings, []string{"each release that leads from it to v1beta3"}},
		{"a removed kind", all, manifest("Tape", "v1beta1", ""), manifest("Tape", "v1beta1", ""), exitFindings,
			[]string{"no longer has Tape"}},
		{"a family", "--crds sibling " + all, manifest("User", "v1beta1", ""), manifest("User", "v1beta1", ""), exitClean, nil},
		{"another provider", all, queue("v1beta1", "a: [{b: x}]"), queue("v1beta2", "a: {b: x}"), exitClean, nil},
		{"the newest first", "--crds " + second + " --crds 1", old, "", exitFailure, []string{"oldest release first"}},
		{"a removal first", "--crds 3 --crds " + second, moved, "", exitFailure, []string{"oldest release first"}},
		{"an order that another kind shows", "--crds 3 --crds whole", manifest("Cache", "v1beta1", "gone: x"), "", exitFailure,
			[]string{"oldest release first"}},
		{"earlier releases in the wrong order", "--crds " + second + " --crds 1 --crds 3", old, "", exitFailure,
			[]string{"oldest release first"}},
		{"a later release's config", "--crds whole --crds bare/2.json --config later.yaml", old, moved, exitClean, nil},
		{"two releases in a folder", "--crds bare", old, "", exitFailure, []string{"also defined, differently"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := convgen(t, c.exit, c.given, strings.Fields("migrate - "+c.flags)...)
			if diff := cmp.Diff(c.want, got.stdout); diff != "" {
				t.Error(diff)
			}
			testkit.Contains(t, got.stderr, c.says...)
		})
	}
}

func TestMigrateFindsARemovedKindInAnyText(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Write(t, "1", "db.json", releaseOfDB(t, 1, 2, true))
	testkit.Write(t, "1", "tape.json", testkit.CRD(t, "Tape", "for: {}"))
	testkit.Write(t, "2", "db.json", releaseOfDB(t, 2, 3, true))
	const object = "apiVersion: demo.convgen.dev/v1beta3\nkind: KIND\nmetadata:\n  name: %s\n"
	template := fmt.Sprintf(object, "{{ .Values.name }}")
	composition := "apiVersion: apiextensions.crossplane.io/v1\nkind: Composition\nspec:\n  pipeline:\n  - input:\n" +
		"      apiVersion: gotemplating.fn.crossplane.io/v1beta1\n      kind: GoTemplate\n      source: Inline\n" +
		"      inline:\n        template: |\n          " + strings.ReplaceAll(template, "\n", "\n          ")
	for name, text := range map[string]string{
		"plain.yaml":        fmt.Sprintf(object, "a"),
		"templates/db.yaml": template,
		"composition.yaml":  composition,
		"main.k":            `items = [{apiVersion = "demo.convgen.dev/v1beta3", kind = "KIND"}]`,
		"main.py":           `db = {"apiVersion": "demo.convgen.dev/v1beta3", "kind": "KIND"}`,
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			testkit.Write(t, dir, "Chart.yaml", "{apiVersion: v2, name: db, version: 1.0.0}")
			args := []string{"migrate", "--crds", "1", "--crds", "2", dir}
			testkit.Write(t, dir, name, strings.Replace(text, "KIND", "DB", 1))
			convgen(t, exitClean, "", args...)
			testkit.Write(t, dir, name, strings.Replace(text, "KIND", "Tape", 1))
			testkit.Contains(t, convgen(t, exitFindings, "", args...).stderr, "no longer has Tape", "; 1 finding,")
		})
	}
}
