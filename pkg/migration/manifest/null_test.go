package manifest

import (
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

func TestANullThatADefaultWouldReplaceIsAFinding(t *testing.T) {
	for _, c := range []struct {
		old, next string
		findings  int
	}{{`"str?"`, `"str=x"`, 1}, {`"str?"`, "str", 0}, {"str", `"str=x"`, 1}, {`"str=x"`, `"str=x"`, 0}} {
		catalog := open(t, "", testkit.CRD(t, "DB", "{for: {a: "+c.old+"}}", "{for: {a: "+c.next+"}}"))
		const manifest = "{apiVersion: demo.convgen.dev/v1beta1, kind: DB, spec: {forProvider: {a: null}}}\n"
		if got := migrateText(t, catalog, manifest, Options{}).Findings; len(got) != c.findings {
			t.Errorf("%s to %s: got %v, want %d findings", c.old, c.next, got, c.findings)
		}
	}
}
