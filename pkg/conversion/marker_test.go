package conversion_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/conversion"
)

func annotationsOf(o object) object {
	metadata, _ := o["metadata"].(object)
	annotations, _ := metadata["annotations"].(object)
	return annotations
}

func withoutMarkers(o object) object {
	maps.DeleteFunc(annotationsOf(o), func(name string, _ any) bool { return record.IsMarker(name) })
	return o
}

// merged is an object as the API server has it during an apply.
func merged(o object, resourceVersion string) object {
	managers := []any{
		object{"operation": "Apply", "apiVersion": testkit.Group + "/v1beta1"},
		object{"operation": "Update", "apiVersion": testkit.Group + "/v1beta2"},
	}
	return testkit.Patched(o, object{"metadata": object{"uid": "1", "resourceVersion": resourceVersion, "managedFields": managers}})
}

func TestMarkersSayWhichHiddenValuesComeBack(t *testing.T) {
	widgets, server := caseConverter(t, "widget"), conversion.ForAPIServer()
	const all = "{for: {zone: a, legacyMode: a}, init: {zone: b, legacyMode: b, replicas: 1}}"
	for _, c := range []struct {
		name, pruned, want string
		// edit is what else happens to the whole object.
		edit object
	}{
		{name: "nothing is removed", pruned: all, want: all},
		{name: "a dropped field", pruned: "{for: {zone: a}, init: {zone: b, legacyMode: b}}",
			want: "{for: {zone: a}, init: {zone: b, legacyMode: b, replicas: 1}}"},
		{name: "a value that lost", pruned: "{for: {zone: a, legacyMode: a}}",
			want: "{for: {zone: a, legacyMode: a}, init: {replicas: 1}}"},
		{name: "a block is pruned away", pruned: all, edit: object{"spec": object{"initProvider": nil}},
			want: "{for: {zone: a, legacyMode: a}, init: {zone: b, legacyMode: b}}"},
		{name: "markers of an earlier request", pruned: "for: {zone: a}", want: all,
			edit: object{"metadata": object{"resourceVersion": "2"}}},
		{name: "markers on a stored object", pruned: "for: {zone: a}", want: all,
			edit: object{"metadata": object{"resourceVersion": nil}}},
	} {
		cut := convert(t, widgets, merged(whole(t, "Widget", "v1beta1", all), "1"), "v1beta2", server)
		paths := annotationsOf(convert(t, widgets, whole(t, "Widget", "v1beta1", c.pruned), "v1beta2", server))
		maps.DeleteFunc(annotationsOf(cut), func(name string, _ any) bool { return paths[name] == nil })
		if c.edit != nil {
			cut = testkit.Patched(cut, c.edit)
		}
		back := convert(t, widgets, cut, "v1beta1", server)
		same(t, c.name, object{"spec": whole(t, "Widget", "v1beta1", c.want)["spec"]}, object{"spec": back["spec"]})
	}
}

func TestOnlyObjectsInAnApplyGetMarkers(t *testing.T) {
	widgets, server := caseConverter(t, "widget"), conversion.ForAPIServer()
	old := whole(t, "Widget", "v1beta1", "for: {legacyMode: a}")
	marked := convert(t, widgets, merged(old, "1"), "v1beta2", server)
	if got := annotationsOf(marked)[record.HiddenKey]; got != `["1","spec.forProvider.legacyMode"]` {
		t.Errorf("the hidden paths are %v", got)
	}
	managed := testkit.Patched(merged(old, "1"), object{"metadata": object{"managedFields": []any{object{}}}})
	for name, o := range map[string]object{
		"on the way back":     convert(t, widgets, marked, "v1beta1", server),
		"back by a command":   convert(t, widgets, marked, "v1beta1"),
		"by a command":        convert(t, widgets, merged(old, "1"), "v1beta2"),
		"to or from etcd":     convert(t, widgets, merged(old, ""), "v1beta2", server),
		"with no applier":     convert(t, widgets, managed, "v1beta2", server),
		"with no room for it": convert(t, widgets, annotated(merged(old, "1"), "other", strings.Repeat("a", record.MarkerLimit)), "v1beta2", server),
	} {
		if text := testkit.JSON(t, o); strings.Contains(text, "apply.convgen.dev") || !strings.Contains(text, "legacyMode") {
			t.Errorf("%s: %.300s", name, text)
		}
	}
}

// A dry run and admission convert an object that has a resourceVersion to another version and back.
func TestATripThereAndBackLeavesNoMarker(t *testing.T) {
	widgets, server := caseConverter(t, "widget"), conversion.ForAPIServer()
	for _, trip := range [][2]string{{"v1beta1", "v1beta2"}, {"v1beta2", "v1beta1"}} {
		for _, versions := range [][]string{trip[:1], trip[1:], trip[:]} {
			o := appliedAt(whole(t, "Widget", trip[0], "for: {zone: a}"), versions...)
			back := convert(t, widgets, convert(t, widgets, o, trip[1], server), trip[0], server)
			if text := testkit.JSON(t, annotationsOf(back)); strings.Contains(text, "apply.convgen.dev") {
				t.Errorf("%v with managers at %v: %s", trip, versions, text)
			}
		}
	}
}

func appliedAt(o object, versions ...string) object {
	var managers []any
	for _, version := range versions {
		managers = append(managers, object{"operation": "Apply", "apiVersion": testkit.Group + "/" + version})
	}
	return testkit.Patched(merged(o, "1"), object{"metadata": object{"managedFields": managers}})
}

// In a switch of version, no manager need be at the new one yet.
func TestAPrunedBlockKeepsItsHiddenValuesWithoutMarkers(t *testing.T) {
	widgets, server := caseConverter(t, "widget"), conversion.ForAPIServer()
	given := appliedAt(whole(t, "Widget", "v1beta2", "{for: {}, init: {tier: a, replicas: 1}}"), "v1beta1")
	pruned := convert(t, widgets, given, "v1beta1", server)
	pruned["spec"].(object)["initProvider"] = nil
	want := whole(t, "Widget", "v1beta2", "{for: {}, init: {tier: a}}")
	same(t, "back", object{"spec": want["spec"]}, object{"spec": convert(t, widgets, pruned, "v1beta2", server)["spec"]})
}

// The value in initProvider comes back only where it loses again, so its winner must not be forgotten.
func TestForgettingAValueTakesNoOther(t *testing.T) {
	crd := testkit.CRD(t, "Thing", "{for: {zone: str}, init: {zone: str}}", "{for: {zone: str}, init: {}}", "{for: {}, init: {}}")
	things, server := projectOf(t, crd, "", threeVersions, 0, 1, 2).Converter(), conversion.ForAPIServer()
	given := appliedAt(whole(t, "Thing", "v1beta1", "{for: {zone: a}, init: {zone: b}}"), "v1beta1", "v1beta3")
	cut := convert(t, things, given, "v1beta3", server)
	paths := annotationsOf(convert(t, things, whole(t, "Thing", "v1beta1", "{for: {}, init: {zone: b}}"), "v1beta3", server))
	maps.DeleteFunc(annotationsOf(cut), func(name string, _ any) bool { return paths[name] == nil })
	testkit.Contains(t, testkit.JSON(t, convert(t, things, cut, "v1beta1", server)["spec"]), `"initProvider":{"zone":"b"}`)
}

func TestOddObjectsWithMarkersConvert(t *testing.T) {
	widgets, server := caseConverter(t, "widget"), conversion.ForAPIServer()
	for _, list := range []string{"a", "{}", "[]", "[1,2]", `["","","spec.","spec[0].a","[*].a","spec.forProvider.disk.type"]`} {
		for _, spec := range []any{nil, "a", []any{1}, object{"forProvider": 1, "initProvider": nil}} {
			annotations := object{record.HiddenKey: list, record.Marker("spec[0].a"): "", record.Marker("[*].a"): "",
				record.Key: `{"v":1,"v1beta2>v1beta1":{"saved":{"":1,".":{},"spec":[]}}}`}
			o := whole(t, "Widget", "v1beta1", "for: {}")
			o["spec"], o["metadata"] = spec, object{"annotations": annotations}
			if text := testkit.JSON(t, convert(t, widgets, o, "v1beta2")); strings.Contains(text, "apply.convgen.dev") {
				t.Errorf("a command kept markers: %s", text)
			}
			convert(t, widgets, o, "v1beta2", server)
		}
	}
}

// A manager that has pasted the list would keep it through the cut, with every marker gone.
func TestAnObjectWhoseListIsOwnedGetsNoMarkers(t *testing.T) {
	o := merged(whole(t, "Widget", "v1beta1", "for: {legacyMode: a}"), "1")
	o["metadata"].(object)["managedFields"].([]any)[1].(object)["fieldsV1"] =
		object{"f:metadata": object{"f:annotations": object{"f:" + record.HiddenKey: object{}}}}
	converted := convert(t, caseConverter(t, "widget"), o, "v1beta2", conversion.ForAPIServer())
	if list := annotationsOf(converted)[record.HiddenKey]; list != nil {
		t.Errorf("got the list %v", list)
	}
}
