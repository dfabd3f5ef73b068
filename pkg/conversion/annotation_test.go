package conversion_test

import (
	"encoding/hex"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/conversion"
)

func whole(t *testing.T, kind, version, short string) object {
	t.Helper()
	return testkit.Whole(kind, version, testkit.Decode(t, short))
}

func annotated(o object, key, text string) object {
	return testkit.Patched(o, object{"metadata": object{"annotations": object{key: text}}})
}

func preserved(o object) string {
	metadata, _ := o["metadata"].(object)
	annotations, _ := metadata["annotations"].(object)
	text, _ := annotations[record.Key].(string)
	return text
}

func TestAnnotationIsSmallAndGoesWithItsLastRecord(t *testing.T) {
	widgets := caseConverter(t, "widget")
	given := object{"apiVersion": testkit.Group + "/v1beta1", "kind": "Widget", "spec": object{"initProvider": object{"zone": "a"}, "forProvider": object{}}}
	there := convert(t, widgets, given, "v1beta2")
	if got, want := preserved(there), `{"v":1,"v1beta1>v1beta2":{"moved":{"spec.initProvider.zone":true}}}`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if back := convert(t, widgets, there, "v1beta1"); testkit.JSON(t, back) != testkit.JSON(t, given) {
		t.Errorf("got %v", back)
	}
}

func TestSavedFieldsComeBackAfterThePlanHasChanged(t *testing.T) {
	const newer = "for: {tier: str, disk: {type: str}, rules: [{id: str, note: str}]}"
	first := converterFor(t, testkit.CRD(t, "Thing", "for: {disk: [{}], rules: [{id: str}]}", newer), "")
	stored := convert(t, first, whole(t, "Thing", "v1beta2", "for: {tier: gold, disk: {type: ssd}, rules: [{id: a, note: A}, {id: b, note: B}]}"), "v1beta1")
	stored = testkit.Patched(stored, testkit.Expand(testkit.Decode(t, "for: {rules: [{id: b}]}")))

	later := converterFor(t, testkit.CRD(t, "Thing", "for: {tier: str, disk: [{type: str}], rules: [{id: str, note: str}]}", newer), "")
	same(t, "both versions have the fields", whole(t, "Thing", "v1beta2", "for: {tier: gold, disk: {type: ssd}, rules: [{id: b, note: B}]}"), convert(t, later, stored, "v1beta2"))
	edited := testkit.Patched(stored, testkit.Expand(testkit.Decode(t, "for: {tier: silver, disk: null, rules: null}")))
	same(t, "edits win", whole(t, "Thing", "v1beta2", "for: {tier: silver}"), convert(t, later, edited, "v1beta2"))

	elsewhere := annotated(whole(t, "Thing", "v1beta2", "for: {}"), record.Key, `{"v":1,"v1beta1>v1beta2":{"saved":{"spec.target":"a"}}}`)
	both := converterFor(t, testkit.CRD(t, "Thing", "{for: {}, target: str}", "{for: {}, target: str}"), "")
	same(t, "outside forProvider", whole(t, "Thing", "v1beta1", "{for: {}, target: a}"), convert(t, both, elsewhere, "v1beta1"))

	renamed := converterFor(t, testkit.CRD(t, "Thing", "for: {name: str}", "for: {dbName: str}"), "[move: {from: name, to: dbName}]")
	before := annotated(whole(t, "Thing", "v1beta2", "for: {}"), record.Key, `{"v":1,"v1beta1>v1beta2":{"saved":{"spec.forProvider.name":"a"}}}`)
	same(t, "a rule was added", whole(t, "Thing", "v1beta1", "for: {name: a}"), convert(t, renamed, before, "v1beta1"))
}

func TestForgedRecordsRestoreNothingThatDoesNotFit(t *testing.T) {
	converter := converterFor(t, testkit.CRD(t, "Thing", "{for: {a: str, b: {c: int32}}, deletionPolicy: str}", "{for: {}, deletionPolicy: str}"), "")
	for entries, want := range map[string]string{
		`"spec.forProvider.a":5,"spec.forProvider.b":{"c":4294967296,"d":1}`:          "for: {b: {}}",
		`"spec.deletionPolicy":"Delete","metadata.name":"x","spec.forProvider.z":"x"`: "for: {}",
		`"spec.forProvider.b":{"c":2.0},"[":1,"":2`:                                   "for: {b: {c: 2}}",
	} {
		given := annotated(whole(t, "Thing", "v1beta2", "for: {}"), record.Key, `{"v":1,"v1beta1>v1beta2":{"saved":{`+entries+`}}}`)
		same(t, entries, whole(t, "Thing", "v1beta1", want), convert(t, converter, given, "v1beta1"))
	}
}

func TestSizeLimit(t *testing.T) {
	const limit = 256 << 10
	noise := func(size int) string {
		bytes := make([]byte, size/2)
		_, _ = rand.NewChaCha8([32]byte{}).Read(bytes)
		return hex.EncodeToString(bytes)
	}
	widgets := caseConverter(t, "widget")
	widget := func(spec, status string) object {
		return testkit.Whole("Widget", "v1beta1", object{"for": object{"legacyMode": spec}, "at": object{"legacyMode": status}})
	}

	repetitive := widget(strings.Repeat("a", 2*limit), "b")
	there := convert(t, widgets, repetitive, "v1beta2")
	testkit.Contains(t, preserved(there), `"gzip"`)
	same(t, "compressed", repetitive, convert(t, widgets, there, "v1beta1"))

	there = convert(t, widgets, widget("kept", noise(2*limit)), "v1beta2")
	same(t, "status goes first", whole(t, "Widget", "v1beta1", "{for: {legacyMode: kept}, at: {}}"), convert(t, widgets, there, "v1beta1"))

	for _, tooLarge := range []object{widget(noise(2*limit), ""), annotated(widget(noise(2000), ""), "other", noise(limit-500))} {
		_, err := widgets.Convert([]byte(testkit.JSON(t, tooLarge)), "v1beta2")
		if err == nil {
			t.Fatal("the annotations are over the limit")
		}
		testkit.Contains(t, err.Error(), `Widget.demo.convgen.dev "example"`, "spec.forProvider.legacyMode")
	}

	full := annotated(whole(t, "Widget", "v1beta1", "for: {zone: a}"), "other", noise(limit-20))
	if text := preserved(convert(t, widgets, full, "v1beta2", conversion.ForAPIServer())); text != "" {
		t.Errorf("an empty record does not fit, and is not worth a failure: %s", text)
	}
}

func TestServerSideApplyRules(t *testing.T) {
	widgets, server := caseConverter(t, "widget"), conversion.ForAPIServer()
	if text := preserved(convert(t, widgets, whole(t, "Widget", "v1beta1", "for: {zone: a}"), "v1beta2", server)); text != `{"v":1,"v1beta1>v1beta2":{}}` {
		t.Errorf("old to new always leaves a record, got %q", text)
	}
	pruned := whole(t, "Widget", "v1beta2", "for: {zone: a, replicas: 1, disk: {type: ssd}}")
	same(t, "pruned", whole(t, "Widget", "v1beta1", "{for: {zone: a, replicas: 1, disk: [{type: ssd}]}, init: {zone: a, disk: [{type: ssd}]}}"), convert(t, widgets, pruned, "v1beta1", server))
	for _, metadata := range []object{{"uid": "1"}, {"managedFields": []any{object{}}}} {
		if back := convert(t, widgets, testkit.Patched(pruned, object{"metadata": metadata}), "v1beta1", server); strings.Contains(testkit.JSON(t, back["spec"]), "initProvider") {
			t.Errorf("a real object has its values at both paths: %v", back)
		}
	}
	if bare := convert(t, widgets, object{"apiVersion": testkit.Group + "/v1beta2", "kind": "Widget"}, "v1beta1", server); bare["metadata"] == nil {
		t.Error("an answer has no metadata")
	}
}
