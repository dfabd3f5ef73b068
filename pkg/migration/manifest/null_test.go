package manifest

import (
	"fmt"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

func TestANullThatADefaultWouldReplaceIsAFinding(t *testing.T) {
	catalog := open(t, "", testkit.CRD(t, "DB", `{for: {a: "str?", b: "str?", c: str}}`, `{for: {a: "str=x", b: str, c: "str=x"}}`))
	for field, findings := range map[string]int{"a": 1, "b": 0, "c": 0} {
		manifest := fmt.Sprintf("{apiVersion: demo.convgen.dev/v1beta1, kind: DB, spec: {forProvider: {%s: null}}}\n", field)
		got := migrateText(t, catalog, manifest, Options{}).Findings
		if len(got) != findings {
			t.Errorf("%s: got %v, want %d findings", field, got, findings)
		}
	}
}
