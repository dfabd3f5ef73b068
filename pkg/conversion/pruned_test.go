package conversion_test

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/conversion"
)

func TestAPrunedBlockKeepsWhatTheRecordHolds(t *testing.T) {
	widgets, server := caseConverter(t, "widget"), conversion.ForAPIServer()
	applied := []any{object{"operation": "Apply", "apiVersion": testkit.Group + "/v1beta1"}}
	for _, c := range []struct {
		name, given, want string
		metadata          object
	}{
		{"in an apply", "{for: {}, init: {tier: a, replicas: 1}}", `{"tier":"a"}`,
			object{"uid": "1", "resourceVersion": "1", "managedFields": applied}},
		{"with pruned metadata", "{for: {}, init: {tier: a, replicas: 1}}", `{"tier":"a"}`, object{}},
		{"on its way to etcd", "{for: {}, init: {tier: a, replicas: 1}}", "null",
			object{"uid": "1", "managedFields": applied}},
		{"with a record for another block", "{for: {tier: a}, init: {replicas: 1}}", "null",
			object{"uid": "1", "resourceVersion": "1", "managedFields": applied}},
	} {
		given := testkit.Patched(whole(t, "Widget", "v1beta2", c.given), object{"metadata": c.metadata})
		pruned := convert(t, widgets, given, "v1beta1", server)
		pruned["spec"].(object)["initProvider"] = nil
		back := convert(t, widgets, pruned, "v1beta2", server)
		if got := testkit.JSON(t, back["spec"].(object)["initProvider"]); got != c.want {
			t.Errorf("%s: initProvider is %s, want %s", c.name, got, c.want)
		}
	}
}

func inApply() object {
	return object{"metadata": object{"uid": "1", "resourceVersion": "1", "managedFields": []any{object{"operation": "Apply"}}}}
}

func TestASharedBlockGoesWithItsOwnValues(t *testing.T) {
	widgets, server := caseConverter(t, "widget"), conversion.ForAPIServer()
	const given = "{for: {labels: {a: a}, disk: [{sizeGb: 1}]}, init: {labels: {b: b}, disk: [{type: a}]}}"
	if text := preserved(convert(t, widgets, whole(t, "Widget", "v1beta1", given), "v1beta2", server)); strings.Contains(text, "shared") {
		t.Errorf("outside an apply, the annotation is %s", text)
	}
	for _, c := range []struct{ name, given, pruned, want string }{
		{"its own values go", given, "{labels: {a: null}, disk: {sizeGb: null}}", "{}"},
		{"they stay", given, "{}", `{"disk":[{"sizeGb":1}],"labels":{"a":"a"}}`},
		{"nothing goes back", given, "{labels: {a: null, b: null}, disk: null}", `{"labels":{}}`},
		{"it had none", "{for: {labels: {}, disk: [{}]}, init: {labels: {b: b}, disk: [{type: a}]}}", "{}", `{"disk":[{}],"labels":{}}`},
	} {
		var patch object
		testkit.Must(t, yaml.Unmarshal([]byte("{spec: {forProvider: "+c.pruned+"}}"), &patch))
		up := convert(t, widgets, testkit.Patched(whole(t, "Widget", "v1beta1", c.given), inApply()), "v1beta2", server)
		block := convert(t, widgets, testkit.Patched(up, patch), "v1beta1", server)["spec"].(object)["forProvider"].(object)
		delete(block, "region")
		if got := testkit.JSON(t, block); got != c.want {
			t.Errorf("%s: forProvider is %s, want %s", c.name, got, c.want)
		}
	}
}

func TestASharedBlockStaysOutsideAnApply(t *testing.T) {
	widgets, server := caseConverter(t, "widget"), conversion.ForAPIServer()
	given := whole(t, "Widget", "v1beta1", "{for: {labels: {a: a}}, init: {labels: {b: b}}}")
	stored := testkit.Patched(convert(t, widgets, testkit.Patched(given, inApply()), "v1beta2", server), object{
		"metadata": object{"resourceVersion": nil}, "spec": object{"forProvider": object{"labels": object{"a": nil}}},
	})
	testkit.Contains(t, preserved(stored), "shared")
	testkit.Contains(t, testkit.JSON(t, convert(t, widgets, stored, "v1beta1", server)["spec"]), `"labels":{}`)
}

func TestAPrunedInitProviderStaysForAnotherRecord(t *testing.T) {
	widgets := caseConverter(t, "widget")
	for text, stays := range map[string]bool{"": false, `{"v":1,"v1>v1beta2":{"saved":{"spec.initProvider.a":1}}}`: true} {
		pruned := annotated(whole(t, "Widget", "v1beta1", "{for: {}}"), "convgen.dev/preserved", text)
		pruned = testkit.Patched(pruned, inApply())
		pruned["spec"].(object)["initProvider"] = nil
		back := convert(t, widgets, pruned, "v1beta2", conversion.ForAPIServer())
		if _, has := back["spec"].(object)["initProvider"]; has != stays {
			t.Errorf("with %q the spec is %v", text, back["spec"])
		}
	}
}
