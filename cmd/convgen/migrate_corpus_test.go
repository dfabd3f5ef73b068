package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/migration"
	"github.com/convgen/convgen/pkg/migration/manifest"
)

func TestRealExamplesMigrateAsTheyConvert(t *testing.T) {
	testkit.Providers(t, []string{"aws", "azuread", "openstack"}, func(t *testing.T, name, dir string) {
		t.Chdir(dir)
		needsBump := name == testkit.Sample || name == "openstack"
		if needsBump {
			convgen(t, exitClean, "", "bump", "--crds", "crds", "--immutable", "immutable.yaml")
		}
		catalog, err := migration.Open(migration.Sources{CRDs: []string{"crds"}})
		testkit.Must(t, err)
		if needsBump {
			t.Logf("%d values put into initProvider", putIntoInitProvider(t, catalog))
		}
		options := manifest.Options{AllowLoss: true}
		result, err := manifest.Migrate(catalog, []string{"examples"}, options)
		testkit.Must(t, err)
		documents, comments := 0, 0
		for _, file := range result.Files {
			if file.Changes() {
				documents += compareWithConvert(t, catalog, file)
				comments += compareComments(t, file)
			}
			cannotEdit := func(n manifest.Note) bool { return strings.Contains(n.Message, "cannot edit") }
			if slices.ContainsFunc(file.Findings, cannotEdit) {
				t.Error(file.Findings)
			}
		}
		t.Logf("%d documents equal, %d comments kept, %d broken files\n%s",
			documents, comments, len(result.Faults), result.Summary())
		if documents == 0 || documents != result.Changed {
			t.Errorf("compared %d of %d documents", documents, result.Changed)
		}
		testkit.Must(t, result.Write())
		if result, err = manifest.Migrate(catalog, []string{"examples"}, options); err != nil || result.Changed > 0 {
			t.Errorf("a second run: %v, %s", err, result.Summary())
		}
	})
}

func plannedKind(t *testing.T, catalog *migration.Catalog, object *jsontree.Node) *migration.Kind {
	t.Helper()
	group, _, _ := strings.Cut(object.Get("apiVersion").Text(), "/")
	kind, err := catalog.Kind(object.Get("kind").Text() + "." + group)
	testkit.Must(t, err)
	return kind
}

func compareWithConvert(t *testing.T, catalog *migration.Catalog, file manifest.File) (changed int) {
	t.Helper()
	before, err := document.Parse(file.Path, file.Before)
	testkit.Must(t, err)
	after, err := document.Parse(file.Path, file.After)
	testkit.Must(t, err)
	for i, d := range before {
		if d.JSON == after[i].JSON {
			continue
		}
		migrated, _ := jsontree.Parse(after[i].JSON)
		kind := plannedKind(t, catalog, migrated)
		text, err := conversion.New(kind.Plan).Convert([]byte(d.JSON), kind.Versions()[len(kind.Versions())-1])
		testkit.Must(t, err)
		converted, _ := jsontree.Parse(string(text))
		if err := testkit.MigratedAsConverted(migrated, converted); err != nil {
			t.Errorf("%s: %v", d.Position, err)
		}
		changed++
	}
	return changed
}

var comment = regexp.MustCompile(`(?m)(?:^|\s)(#.*)`)

func compareComments(t *testing.T, file manifest.File) int {
	t.Helper()
	var found [2][]string
	for i, text := range [][]byte{file.Before, file.After} {
		for _, match := range comment.FindAllSubmatch(text, -1) {
			found[i] = append(found[i], strings.TrimSpace(string(match[1])))
		}
		slices.Sort(found[i])
	}
	if !slices.Equal(found[0], found[1]) {
		t.Errorf("the comments differ:\n%s", file.Diff())
	}
	return len(found[0])
}

// putIntoInitProvider moves there each field of the examples that a bump has taken, or taken something, out of it.
func putIntoInitProvider(t *testing.T, catalog *migration.Catalog) (count int) {
	t.Helper()
	paths, err := document.Files("examples")
	testkit.Must(t, err)
	for _, path := range paths {
		file, err := rewrite.Decode(path, []byte(testkit.Read(t, path)))
		testkit.Must(t, err)
		documents, _ := file.Documents() // a broken one stays
		texts := map[*rewrite.Document][]string{}
		for _, d := range documents {
			kind, want, origins := plannedKind(t, catalog, d.Value), d.Value.Clone(), rewrite.Origins{}
			if kind == nil || kind.Plan == nil || want.Get("spec").Get("forProvider") == nil || want.Get("spec").Get("initProvider") != nil {
				continue
			}
			definition, err := kind.Definition()
			testkit.Must(t, err)
			var init [2]*schema.Node
			for i := range init {
				root, err := schema.FromVersion(&definition.Spec.Versions[i])
				testkit.Must(t, err)
				init[i] = root.Field("spec").Field("initProvider")
			}
			parameters, moved := want.Get("spec").Get("forProvider"), jsontree.NewObject()
			for name, value := range parameters.Members() {
				if init[0].Field(name) != nil && !init[1].Field(name).Covers(init[0].Field(name)) {
					moved.Set(name, value)
					parameters.Set(name, nil)
					origins[fmt.Sprint(fieldpath.Of("spec", "initProvider", name))] = fieldpath.Of("spec", "forProvider", name)
				}
			}
			want.Get("spec").Set("initProvider", moved)
			text, err := d.Rewrite(want, origins)
			testkit.Must(t, err)
			texts[d], count = []string{text}, count+moved.Len()
		}
		testkit.Must(t, os.WriteFile(filepath.Clean(path), []byte(file.Replace(documents, texts)), 0o644))
	}
	return count
}
