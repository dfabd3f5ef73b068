package manifest

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	crossplanepath "github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/crd/validator"
	"github.com/convgen/convgen/internal/crossplane/policycheck"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/conversion/roundtrip"
	"github.com/convgen/convgen/pkg/migration"
)

var randomKinds = flag.Int("kinds", 60, "number of random kinds")

// subject is a kind, with random objects of its oldest version.
type subject struct {
	catalog   *migration.Catalog
	converter *conversion.Converter
	newest    string
	objects   []*jsontree.Node
	// oldest and target are the API server's judges.
	oldest, target *validator.Validator
}

func newSubject(t *testing.T, catalog *migration.Catalog, name string, seed uint64, count int) subject {
	t.Helper()
	k, err := catalog.Kind(name + "." + testkit.Group)
	testkit.Must(t, err)
	definition, err := k.Definition()
	testkit.Must(t, err)
	s := subject{catalog: catalog, converter: conversion.New(k.Plan), newest: slices.Max(k.Versions())}
	s.oldest, err = validator.New(crd.Version(definition, "v1beta1").Schema.OpenAPIV3Schema)
	testkit.Must(t, err)
	s.target, err = validator.New(crd.Version(definition, s.newest).Schema.OpenAPIV3Schema)
	testkit.Must(t, err)
	checker, err := roundtrip.NewChecker(definition, s.converter)
	testkit.Must(t, err)
	for run := range count {
		object, _ := jsontree.Parse(string(checker.RandomObject("v1beta1", seed, run)))
		object.Set("status", nil)
		s.objects = append(s.objects, objectsIn(t, []byte(toYAML(t, object)))[0]) // YAML has its own idea of numbers
	}
	return s
}

func randomSubjects(t *testing.T) (subjects []subject) {
	for seed := range uint64(*randomKinds) {
		definition, entries := testkit.RandomKind("Thing", seed)
		subjects = append(subjects, newSubject(t, open(t, "kinds:\n"+entries, definition), "Thing", seed, 8))
	}
	return append(subjects, newSubject(t, demoCatalog(t), "DB", 1, 4**randomKinds))
}

func (s subject) convert(t *testing.T, object *jsontree.Node) *jsontree.Node {
	t.Helper()
	text, err := s.converter.Convert(object.Append(nil), s.newest)
	testkit.Must(t, err)
	converted, _ := jsontree.Parse(string(text))
	return converted
}

func decode(t *testing.T, object *jsontree.Node) (decoded validator.Object) {
	t.Helper()
	testkit.Must(t, kubejson.Unmarshal(object.Append(nil), &decoded))
	return decoded
}

// read returns an object with a version's defaults.
func read(t *testing.T, version *validator.Validator, object *jsontree.Node) *jsontree.Node {
	t.Helper()
	defaulted, err := jsontree.Marshal(version.Read(decode(t, object)).Object)
	testkit.Must(t, err)
	return defaulted
}

// sameAsConverted also allows for defaults that are written out.
func (s subject) sameAsConverted(t *testing.T, migrated, old *jsontree.Node) error {
	t.Helper()
	if testkit.MigratedAsConverted(migrated, s.convert(t, old)) == nil {
		return nil
	}
	return testkit.MigratedAsConverted(read(t, s.target, migrated), read(t, s.target, s.convert(t, read(t, s.oldest, old))))
}

func toYAML(t *testing.T, value *jsontree.Node) string {
	t.Helper()
	text, err := document.ToYAML(value)
	testkit.Must(t, err)
	return string(text)
}

// commented puts a comment at the end of each line, unless that would be in a string.
func commented(text string) string {
	if strings.Contains(text, " |") {
		return text
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		fmt.Fprintf(&out, "%s # <%d>\n", strings.TrimSuffix(line, "\n"), out.Len())
	}
	return out.String()
}

func TestRandomManifestsMigrateAsTheyConvert(t *testing.T) {
	lossless := 0
	for i, s := range randomSubjects(t) {
		for _, object := range s.objects {
			text, want := commented(toYAML(t, object)), s.convert(t, object)
			file := migrateText(t, s.catalog, text, Options{AllowLoss: true})
			if slices.ContainsFunc(file.Findings, func(n Note) bool { return strings.HasPrefix(n.Path, "spec.managementPolic") }) {
				continue
			}
			if !file.Changes() && len(s.target.Create(decode(t, want)).Errors) > 0 {
				continue // a list can gain a key, which its items then share
			}
			if err := s.sameAsConverted(t, objectsIn(t, file.After)[0], object); err != nil || strings.Count(string(file.After), "# <") != strings.Count(text, "# <") {
				t.Fatalf("kind %d: %v %v\n%s\n=>\n%s", i, err, file.Findings, text, file.After)
			}
			// The engine's record is the judge of what a version cannot hold.
			strict := migrateText(t, s.catalog, text, Options{})
			saved, _ := jsontree.Parse(want.Get("metadata").Get("annotations").Get(record.Key).Text())
			mustLose, mayLose := false, false
			for _, hop := range saved.Members() {
				for mark, entries := range hop.Members() {
					mayLose = mayLose || slices.Contains([]string{"saved", "surplus", "lost", "was"}, mark)
					for _, value := range entries.Members() {
						mustLose = mustLose || (mark == "saved" || mark == "surplus") && policycheck.HasValue(value)
					}
				}
			}
			if refused := !strict.Changes(); refused && !mayLose || !refused && mustLose {
				t.Fatalf("kind %d: findings %v, though the record is %s\n%s", i, strict.Findings, saved, text)
			} else if !refused {
				lossless++
			}
		}
	}
	if lossless < *randomKinds {
		t.Errorf("only %d objects migrated without loss", lossless)
	}
}

// render does what Crossplane does with a Composition's first resource.
func render(t *testing.T, composition, composite *jsontree.Node) *jsontree.Node {
	t.Helper()
	template := composition.Get("spec").Get("resources").Item(0)
	from, to := crossplanepath.Pave(nil), crossplanepath.Pave(nil)
	testkit.Must(t, from.UnmarshalJSON(composite.Append(nil)))
	testkit.Must(t, to.UnmarshalJSON(template.Get("base").Append(nil)))
	for _, patch := range template.Get("patches").Items() {
		value, err := from.GetValue(patch.Get("fromFieldPath").Text())
		if crossplanepath.IsNotFound(err) {
			continue
		}
		paths := []string{patch.Get("toFieldPath").Text()}
		if strings.Contains(paths[0], "[*]") {
			paths, err = to.ExpandWildcards(paths[0])
		}
		testkit.Must(t, err)
		for _, path := range paths {
			testkit.Must(t, to.SetValue(path, value))
		}
	}
	text, err := json.Marshal(to)
	testkit.Must(t, err)
	rendered, _ := jsontree.Parse(string(text))
	return rendered
}

// compose makes a Composition that patches some of an object's values, and a composite that has them.
func compose(random *rand.Rand, object *jsontree.Node) (composition, composite *jsontree.Node) {
	base, patches := object.Clone(), jsontree.NewArray()
	composite = jsontree.NewObject()
	fieldpath.Path{}.Walk(object, func(path fieldpath.Path, value *jsontree.Node) bool {
		last := path[len(path)-1]
		if !last.IsItem() && (last.Name == "" || strings.ContainsAny(last.Name, `[]"'*`) || last.Name[0] <= '9') {
			return false // Crossplane has no path for it
		}
		isEmpty := slices.Contains([]string{"false", "0", `""`, "null"}, value.Content())
		if len(path) < 3 || path[0].Name != "spec" || value.Kind() >= jsontree.Array || isEmpty || last.IsItem() || random.IntN(4) > 0 {
			return true
		}
		target := slices.Clone(path)
		if at := slices.IndexFunc(path, fieldpath.Segment.IsItem); at >= 0 && random.IntN(4) == 0 {
			target[at] = fieldpath.Segment{Kind: fieldpath.AnyIndex}
		} else if random.IntN(3) > 0 {
			path[:len(path)-1].In(base).Set(last.Name, nil)
		}
		name, patch := fmt.Sprint("p", patches.Len()), jsontree.NewObject()
		composite.Set(name, value)
		patch.Set("fromFieldPath", jsontree.NewString(name))
		patch.Set("toFieldPath", jsontree.NewString(crossplaneText(target)))
		patches.Push(patch)
		return true
	})
	composition, _ = jsontree.Parse(fmt.Sprintf(`{"apiVersion":"apiextensions.crossplane.io/v1","kind":"Composition","spec":{"resources":[{"name":"a","base":%s,"patches":%s}]}}`, base, patches))
	return composition, composite
}

func TestPatchesGiveConversionsOfEachOther(t *testing.T) {
	random, rewritten := rand.New(rand.NewPCG(1, 2)), 0
	for i, s := range randomSubjects(t) {
		for _, object := range s.objects {
			before, composite := compose(random, object)
			file := migrateText(t, s.catalog, toYAML(t, before), Options{AllowLoss: true})
			if !file.Changes() {
				continue
			}
			after, patches := objectsIn(t, file.After)[0], fieldpath.Of("spec", "resources").Item(0).Child("patches")
			if !jsontree.Equal(patches.In(before), patches.In(after)) {
				rewritten++
			}
			for composite.Len() > 0 {
				if err := s.sameAsConverted(t, render(t, after, composite), render(t, before, composite)); err != nil {
					t.Fatalf("kind %d, composite %s: %v\n%s\n=>\n%s", i, composite, err, file.Before, file.After)
				}
				composite.Set(fmt.Sprint("p", random.IntN(patches.In(before).Len())), nil)
			}
		}
	}
	if t.Logf("%d Compositions had a path rewritten", rewritten); rewritten < *randomKinds/4 {
		t.Error("too few to show anything")
	}
}
