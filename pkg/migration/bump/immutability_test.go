package bump

import (
	"slices"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

func TestConditionalFieldsStayInInitProvider(t *testing.T) {
	t.Chdir(t.TempDir())
	const fields = "{zone: str, name: str, size: int}"
	decision, err := Decide(Options{
		CRDs: []string{testkit.Write(t, "", "crd.json", testkit.CRD(t, "Disk", "{for: "+fields+", init: "+fields+"}"))},
		Immutable: testkit.Write(t, "", "immutable.yaml",
			"Disk.*: {immutable: [zone, name], normalized: [name], conditional: [size]}"),
		Config: testkit.Write(t, "", "convgen.yaml", "kinds: [{kind: Disk.*, immutable: {add: [size]}}]"),
		Lock:   "convgen.lock",
	})
	testkit.Must(t, err)
	if got := decision.Kinds[0].Removed; !slices.Equal(got, []string{"name", "zone"}) {
		t.Errorf("removed %v", got)
	}
}
