package conversion_test

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/migration"
)

type object = testkit.Object

// conversionCase is described in testdata/cases/README.md.
type conversionCase struct {
	Name, From, To          string
	Annotations             object
	Given, Want, Edit, Back object
}

func readYAML[T any](t *testing.T, path string) (value T) {
	t.Helper()
	testkit.Must(t, yaml.UnmarshalStrict([]byte(testkit.Read(t, path)), &value, func(d *json.Decoder) *json.Decoder {
		d.UseNumber()
		return d
	}))
	return value
}

func TestCases(t *testing.T) {
	for folder, kind := range map[string]string{"widget": "Widget", "gadget": "Gadget"} {
		converter := caseConverter(t, folder)
		for _, c := range readYAML[[]conversionCase](t, testkit.Path("testdata", "cases", folder, "cases.yaml")) {
			t.Run(folder+"/"+c.Name, func(t *testing.T) { c.run(t, converter, kind) })
		}
	}
}

func TestCasesOfOtherKinds(t *testing.T) {
	type kind struct {
		Name     string
		Versions []map[string]testkit.Outline
		Rules    []object
		Cases    []conversionCase
	}
	for _, k := range readYAML[[]kind](t, testkit.Path("testdata", "cases", "outlines.yaml")) {
		converter := converterFor(t, testkit.CRDFromOutlines("Thing", k.Versions...), testkit.JSON(t, k.Rules))
		for _, c := range k.Cases {
			t.Run(k.Name+"/"+c.Name, func(t *testing.T) { c.run(t, converter, "Thing") })
		}
	}
}

func (c conversionCase) run(t *testing.T, converter *conversion.Converter, kind string) {
	from, to := cmp.Or(c.From, "v1beta1"), cmp.Or(c.To, "v1beta2")
	whole := func(version string, short object) object {
		o := testkit.Patched(testkit.Whole(kind, version, nil), object{"metadata": object{"annotations": c.Annotations}})
		maps.Copy(o, testkit.Expand(withoutName(short)))
		return withName(o, short)
	}
	given := whole(from, c.Given)
	there := convert(t, converter, given, to)
	if c.Want != nil {
		same(t, "converted", withoutEmptyObjects(whole(to, c.Want)), withoutEmptyObjects(there))
	}
	edited := withName(testkit.Patched(there, testkit.Expand(withoutName(c.Edit))), c.Edit)
	back := convert(t, converter, edited, from)
	if c.Back != nil {
		same(t, "converted back", withoutEmptyObjects(whole(from, c.Back)), withoutEmptyObjects(back))
	} else if c.Edit == nil {
		same(t, "round trip", given, back)
	}
	same(t, "converted again", withoutEmptyObjects(edited), withoutEmptyObjects(convert(t, converter, back, to)))
}

func withoutName(short object) object { return testkit.Patched(short, object{"name": nil}) }

func withName(o, short object) object {
	if short["name"] == nil {
		return o
	}
	return testkit.Patched(o, object{"metadata": object{"annotations": object{record.ExternalNameKey: short["name"]}}})
}

func same(t *testing.T, what string, want, got object) {
	t.Helper()
	strip := object{"metadata": object{"annotations": object{record.Key: nil}}}
	if diff := gocmp.Diff(testkit.Patched(want, strip), testkit.Patched(got, strip)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func withoutEmptyObjects(o object) object {
	result := object{}
	for key, value := range o {
		switch value := value.(type) {
		case object:
			if inner := withoutEmptyObjects(value); len(inner) > 0 {
				result[key] = inner
			}
		case []any:
			items := append([]any{}, value...)
			for i, item := range items {
				if inner, ok := item.(object); ok {
					items[i] = withoutEmptyObjects(inner)
				}
			}
			result[key] = items
		default:
			result[key] = value
		}
	}
	return result
}

func convert(t *testing.T, converter *conversion.Converter, given object, to string, options ...conversion.Option) object {
	t.Helper()
	converted, err := converter.Convert([]byte(testkit.JSON(t, given)), to, options...)
	testkit.Must(t, err)
	return testkit.Decode(t, string(converted))
}

func caseConverter(t testing.TB, folder string) *conversion.Converter {
	t.Helper()
	return caseProject(t, folder).Converter()
}

func caseProject(t testing.TB, folder string) *migration.Project {
	t.Helper()
	folder = testkit.Path("testdata", "cases", folder)
	sources := migration.Sources{CRDs: []string{filepath.Join(folder, "crd.yaml")}}
	if _, err := os.Stat(filepath.Join(folder, "convgen.yaml")); err == nil {
		sources.Config = filepath.Join(folder, "convgen.yaml")
	}
	project, err := migration.Load(sources)
	testkit.Must(t, err)
	return project
}

// converterFor takes the rules from v1beta1 to v1beta2 as a list in flow style.
func converterFor(t *testing.T, crd, rules string) *conversion.Converter {
	t.Helper()
	dir := t.TempDir()
	config := strings.Replace("kinds: [{kind: '*', from: v1beta1, to: v1beta2, rules: RULES}]", "RULES", cmp.Or(rules, "[]"), 1)
	project, err := migration.Load(migration.Sources{CRDs: []string{testkit.Write(t, dir, "crd.json", crd)}, Config: testkit.Write(t, dir, "convgen.yaml", config)})
	testkit.Must(t, err)
	return project.Converter()
}
