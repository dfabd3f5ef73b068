package conversion_test

import (
	"testing"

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
