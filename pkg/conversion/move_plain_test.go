package conversion_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/conversion/roundtrip"
	"github.com/convgen/convgen/pkg/migration"
)

// plainMove moves spec.old to spec.new. Its first converter has the plan that the first release made.
func plainMove(t *testing.T, outline string) (kind *migration.Kind, released, current *conversion.Converter) {
	t.Helper()
	crd := testkit.CRD(t, "Thing", fmt.Sprintf("{old: %s, new: %[1]s}", outline), "{new: "+outline+"}")
	const entry = "- {kind: Thing.*, from: v1beta1, to: v1beta2, rules: [move: {from: spec.old, to: spec.new}]}"
	first := projectOf(t, crd, entry, threeVersions, 0, 1)
	first.Kinds[0].Plan.Hops[0].Steps[0].Move.Plain = false
	project := projectOf(t, crd, entry, threeVersions, 0, 1)
	return project.Kinds[0], first.Converter(), project.Converter()
}

func TestWhatWasMergedInAPlainKindComesBackAndStaysMerged(t *testing.T) {
	displaced := 0
	for _, outline := range []string{
		"int", "bool", "str", "any", "[str]", "{'*': int}", "{a: int, b: {c: bool}}", "[{a: int, b: [{c: bool}]}]",
	} {
		kind, released, current := plainMove(t, outline)
		definition, err := kind.Definition()
		testkit.Must(t, err)
		checker, err := roundtrip.NewChecker(definition, current)
		testkit.Must(t, err)
		for run := range 300 {
			given := testkit.Decode(t, string(checker.RandomObject("v1beta1", 1, run)))
			stored, name := convert(t, released, given, "v1beta2"), fmt.Sprintf("%s, run %d", outline, run)
			if strings.Contains(preserved(stored), "displaced") {
				displaced++
			}
			shown := convert(t, current, stored, "v1beta1")
			same(t, name, given, shown)
			again := convert(t, current, shown, "v1beta2")
			same(t, name+", written back", stored, again)
			same(t, name+", read again", given, convert(t, current, again, "v1beta1"))
		}
	}
	if t.Logf("%d objects had a displaced value", displaced); displaced == 0 {
		t.Fail()
	}
}

func TestEditsWinOverADisplacedValueOfAPlainKind(t *testing.T) {
	_, released, current := plainMove(t, "int")
	stored := convert(t, released, whole(t, "Thing", "v1beta1", "{old: 3, new: 0}"), "v1beta2")
	shown := convert(t, current, stored, "v1beta1")
	for edit, want := range map[string]string{"new: 5": "new: 5", "old: 4": "new: 4", "old: null": "new: 0"} {
		edited := testkit.Patched(shown, testkit.Expand(testkit.Decode(t, edit)))
		same(t, edit, whole(t, "Thing", "v1beta2", want), convert(t, current, edited, "v1beta2"))
	}
	deleted := testkit.Patched(stored, testkit.Expand(testkit.Decode(t, "new: null")))
	if spec := testkit.JSON(t, convert(t, current, deleted, "v1beta1")["spec"]); spec != "{}" {
		t.Errorf("a deleted value came back: %s", spec)
	}
}
