package conversion_test

import (
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

// Commands report a value that has no effect by this mark.
func TestAValueThatIsLeftOutIsMarkedAsFailed(t *testing.T) {
	const parse = "parse: {path: a, format: yaml}"
	for name, c := range map[string]struct{ next, rule, text string }{
		"a null item from CEL":    {"[str]", `cel: {path: a, up: "[self, null]", down: "self[0]"}`, "x"},
		"a null item in a text":   {"{b: [str]}", parse, "b: [x, null]"},
		"a second document":       {"any", parse, "a: 1\n---\nb: 2"},
		"content that nests deep": {"any", "parse: {path: a, format: json}", strings.Repeat("[", 10_000) + strings.Repeat("]", 10_000)},
		"aliases that multiply":   {"any", parse, "a: &a " + strings.Repeat("x", 10_000) + "\nb: [" + strings.Repeat("*a,", 400) + "]"},
	} {
		t.Run(name, func(t *testing.T) {
			converter := converterFor(t, testkit.CRD(t, "Thing", "{a: str}", "{a: "+c.next+"}"), "["+c.rule+"]")
			given := testkit.Patched(testkit.Whole("Thing", "v1beta1", nil), object{"spec": object{"a": c.text}})
			there := convert(t, converter, given, "v1beta2")
			testkit.Contains(t, testkit.JSON(t, there["metadata"]), "failed.")
			same(t, "round trip", given, convert(t, converter, there, "v1beta1"))
		})
	}
}
