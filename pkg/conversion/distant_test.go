package conversion_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/conversion/roundtrip"
	"github.com/convgen/convgen/pkg/conversion/typed"
	"github.com/convgen/convgen/pkg/migration"
)

// projectOf gives a CRD's versions these names, each with the schema of the version at an index.
func projectOf(t *testing.T, crd, entries string, names []string, schemas ...int) *migration.Project {
	t.Helper()
	var definition apiextensionsv1.CustomResourceDefinition
	testkit.Must(t, json.Unmarshal([]byte(crd), &definition))
	var versions []apiextensionsv1.CustomResourceDefinitionVersion
	for i, at := range schemas {
		version := definition.Spec.Versions[at]
		version.Name, version.Storage = names[i], i == 0
		versions = append(versions, version)
	}
	definition.Spec.Versions = versions
	dir := t.TempDir()
	project, err := migration.Load(migration.Sources{
		CRDs:   []string{testkit.Write(t, dir, "crd.json", testkit.JSON(t, definition))},
		Config: testkit.Write(t, dir, "convgen.yaml", "kinds:\n"+entries),
	})
	testkit.Must(t, err)
	return project
}

var twoVersions, threeVersions = []string{"v1beta1", "v1beta3"}, []string{"v1beta1", "v1beta2", "v1beta3"}

// The version in between has the schema of either neighbour, so each hop in turn has all the steps.
func TestRandomObjectsComeBackAfterAVersionWasPutInBetween(t *testing.T) {
	for seed := range uint64(40) {
		crd, entries := testkit.RandomKind("Thing", seed)
		entry, _, _ := strings.Cut(entries, "\n")
		between := func(from, to string) string {
			if !strings.Contains(entry, "from: v1beta1, to: v1beta2") {
				return ""
			}
			return strings.Replace(entry, "from: v1beta1, to: v1beta2", "from: "+from+", to: "+to, 1)
		}
		first := projectOf(t, crd, between("v1beta1", "v1beta3"), twoVersions, 0, 1)
		definition, err := first.Kinds[0].Definition()
		testkit.Must(t, err)
		before := first.Converter()
		checker, err := roundtrip.NewChecker(definition, before)
		testkit.Must(t, err)
		for _, later := range []*conversion.Converter{
			projectOf(t, crd, between("v1beta2", "v1beta3"), threeVersions, 0, 0, 1).Converter(),
			projectOf(t, crd, between("v1beta1", "v1beta2"), threeVersions, 0, 1, 1).Converter(),
		} {
			for run := range 10 {
				from, to := twoVersions[run%2], twoVersions[1-run%2]
				given := testkit.Decode(t, string(checker.RandomObject(from, seed, run)))
				stored, name := convert(t, before, given, to), fmt.Sprintf("seed %d, run %d", seed, run)
				same(t, name, given, convert(t, later, stored, from))
				stored = convert(t, later, convert(t, later, stored, "v1beta2"), to)
				same(t, name+", after a visit", given, convert(t, later, stored, from))
			}
		}
	}
}

func TestEachHopTakesItsPartOfAFormerNeighboursRecord(t *testing.T) {
	crd := testkit.CRD(t, "Thing",
		"{for: {zone: str, a: str, b: str, c: {x: str, z: str}, rules: [{id: str, note: str}]}, init: {zone: str}}",
		"{for: {zone: str, b: str, c: {x: str}, rules: [{id: str}]}, init: {}}",
		"{for: {zone: str, rules: [{id: str}]}, init: {}}")
	before := projectOf(t, crd, "", twoVersions, 0, 2).Converter()
	later := projectOf(t, crd, "", threeVersions, 0, 1, 2).Converter()
	given := whole(t, "Thing", "v1beta1",
		"{for: {a: A, b: B, c: {x: X, z: Z}, rules: [{id: p, note: P}, {id: q, note: Q}]}, init: {zone: here}}")
	stored := convert(t, before, given, "v1beta3")

	back := convert(t, later, stored, "v1beta1")
	same(t, "all the way", given, back)
	if strings.Contains(preserved(back), "v1beta1>") {
		t.Errorf("the record is still there: %s", preserved(back))
	}

	between := convert(t, later, stored, "v1beta2")
	shown := whole(t, "Thing", "v1beta2", "{for: {zone: here, b: B, rules: [{id: p}, {id: q}]}, init: {}}")
	same(t, "in between", shown, between)
	edited := testkit.Patched(between, testkit.Expand(testkit.Decode(t, "for: {b: null, rules: [{id: q}]}")))
	want := whole(t, "Thing", "v1beta1", "{for: {a: A, c: {x: X, z: Z}, rules: [{id: q, note: Q}]}, init: {zone: here}}")
	same(t, "edits win", want, convert(t, later, edited, "v1beta1"))

	for name, o := range map[string]object{"as stored": stored, "after a visit": convert(t, later, between, "v1beta3")} {
		records := record.Parse(preserved(o))
		_, found := records.Retire("v1beta1")
		rest, err := records.Encode(0)
		if testkit.Must(t, err); !found || strings.Contains(rest, "v1beta1") {
			t.Errorf("%s: retiring v1beta1 leaves %s", name, rest)
		}
	}
}

// The first release put v2beta1 between v1beta1 and v1, and its records say so.
func TestARecordComesBackAfterTheVersionsWereReordered(t *testing.T) {
	crd := testkit.CRD(t, "Thing", "for: {legacy: str}", "for: {}")
	converter := projectOf(t, crd, "", threeVersions, 0, 1, 1).Converter()
	stored := annotated(whole(t, "Thing", "v1beta2", "for: {}"), record.Key,
		`{"v":1,"v1beta1>v1beta3":{"saved":{"spec.forProvider.legacy":"a"}},"v1beta3>v1beta2":{}}`)
	same(t, "down", whole(t, "Thing", "v1beta1", "for: {legacy: a}"), convert(t, converter, stored, "v1beta1"))
}

// It also took objects from v1beta1 to v1 through the types of v2beta1.
func TestWhatADetourSavedComesBack(t *testing.T) {
	const older = "for: {size: str, count: str, rules: [{id: str}], none: [{id: str}], gone: [{id: str}]}"
	const newer = "for: {size: int, count: int, rules: {id: str}, none: {id: str}, gone: {id: str}}"
	crd := testkit.CRD(t, "Thing", older, newer)
	converter := projectOf(t, crd, "", threeVersions, 0, 0, 1).Converter()
	// Since then, count and gone have been deleted.
	stored := annotated(whole(t, "Thing", "v1beta2", "for: {rules: [{id: a}]}"), record.Key,
		`{"v":1,"v1beta1>v1beta3":{"was":{"spec.forProvider.size":"large","spec.forProvider.count":"007"},"surplus":`+
			`{"spec.forProvider.rules":[{"id":"b"}],"spec.forProvider.none":[],"spec.forProvider.gone":[{"id":"c"}]}}}`)
	want := whole(t, "Thing", "v1beta1", "for: {size: large, rules: [{id: a}, {id: b}], none: []}")
	same(t, "down", want, convert(t, converter, stored, "v1beta1"))
}

// The first release passed a former neighbours' record on, even when the object was written in the older of them.
func TestALaterRecordOfTheSameVersionWins(t *testing.T) {
	crd := testkit.CRD(t, "Thing", "for: {a: str, b: str}", "for: {}")
	converter := projectOf(t, crd, "", threeVersions, 0, 1, 1).Converter()
	stored := annotated(whole(t, "Thing", "v1beta3", "for: {}"), record.Key, `{"v":1,`+
		`"v1beta1>v1beta2":{"saved":{"spec.forProvider.a":"new"}},`+
		`"v1beta1>v1beta3":{"saved":{"spec.forProvider.a":"old","spec.forProvider.b":"old"}}}`)
	back := convert(t, converter, stored, "v1beta1")
	if same(t, "down", whole(t, "Thing", "v1beta1", "for: {a: new}"), back); preserved(back) != "" {
		t.Errorf("left %s", preserved(back))
	}
}

func TestTypedFunctionsLeaveOtherRecordsToTheEngine(t *testing.T) {
	route := typed.Route{Group: testkit.Group, Kind: "Thing", From: "v1beta2", To: "v1beta1", Down: true}
	for text, byAssignment := range map[string]bool{
		`{"v":1,"v1beta1>v1beta2":{}}`:                                        true,
		`{"v":1,"v1beta1>v1beta3":{"saved":{"spec.forProvider.legacy":"a"}}}`: false,
	} {
		hop := typed.Begin(route, &metav1.ObjectMeta{Annotations: map[string]string{record.Key: text}}, nil)
		if got := hop.End(new(metav1.TypeMeta), new(metav1.ObjectMeta)); got != byAssignment {
			t.Errorf("%s: End reports %t", text, got)
		}
	}
}
