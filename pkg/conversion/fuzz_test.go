package conversion_test

import (
	"encoding/json"
	"testing"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/conversion/roundtrip"
)

type fuzzedKind struct {
	converter *conversion.Converter
	checker   *roundtrip.Checker
	versions  []string
}

func fuzzedKinds(f *testing.F) (kinds []fuzzedKind) {
	for _, folder := range []string{"widget", "gadget"} {
		project := caseProject(f, folder)
		definition, err := project.Kinds[0].Definition()
		testkit.Must(f, err)
		checker, err := roundtrip.NewChecker(definition, project.Converter())
		testkit.Must(f, err)
		kinds = append(kinds, fuzzedKind{project.Converter(), checker, project.Kinds[0].Versions()})
	}
	return kinds
}

// The engine refuses exactly what is not JSON, or not its own, and keeps the laws on the rest.
func FuzzEngine(f *testing.F) {
	kinds := fuzzedKinds(f)
	for _, kind := range kinds {
		for run := range 12 {
			f.Add(kind.checker.RandomObject(kind.versions[run%len(kind.versions)], 1, run))
		}
	}
	f.Add([]byte(`{"apiVersion":"demo.convgen.dev/v1beta1","kind":"Widget","spec":{"initProvider":{"zone":"a","z\u006fne":"b"}},"spec":{"forProvider":{"disk":[null,{}]}}}`))
	f.Add([]byte(`{"apiVersion":"demo.convgen.dev/v1beta1","kind":"Widget","metadata":{"annotations":""}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, kind := range kinds {
			for _, version := range kind.versions {
				converted, err := kind.converter.Convert(text, version)
				if err == nil && (!json.Valid(text) || !json.Valid(converted)) {
					t.Fatalf("%q became %q", text, converted)
				}
			}
			if violation, _ := kind.checker.Object(text, 1); violation != nil {
				t.Fatal(violation)
			}
		}
	})
}

// Whatever a user writes into the annotation, the result fits its version.
func FuzzAnnotation(f *testing.F) {
	kinds := fuzzedKinds(f)
	var objects []object
	for _, kind := range kinds {
		for run := range 40 {
			converted, err := kind.converter.Convert(kind.checker.RandomObject(kind.versions[run%2], 2, run), kind.versions[1-run%2])
			testkit.Must(f, err)
			objects = append(objects, testkit.Decode(f, string(converted)))
			f.Add(uint8(len(objects)-1), preserved(objects[len(objects)-1]))
		}
	}
	f.Add(uint8(0), `{"v":1,"gzip":"H4sIAAAAAAAA/6pWKlOyMqwFBAAA//9Dgpr3BwAAAA=="}`)
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		at := int(which) % len(objects)
		violation, err := kinds[at*len(kinds)/len(objects)].checker.Object([]byte(testkit.JSON(t, annotated(objects[at], record.Key, text))), 1)
		if err != nil || violation != nil {
			t.Fatal(err, violation)
		}
	})
}
