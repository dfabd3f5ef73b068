package migration_test

import (
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

func TestACastWarnsOfValuesThatItCannotCarry(t *testing.T) {
	const text = `"type":"string"`
	for _, c := range []struct{ old, next, rule, want string }{
		{text + `,"pattern":"^[0-9]+(s|m|h)$"`, "int", "", `"9h"`},
		{text + `,"pattern":"^([0-9]+|auto)$"`, "int", "", `"auto"`},
		{text + `,"pattern":"^[0-9]+([.][0-9]+)?$"`, "int", "", `"9.9"`},
		{text + `,"format":"duration"`, "num", "", `"30s"`},
		{text + `,"format":"date-time"`, "int", "", `"2024-02-29T12:00:00Z"`},
		{text + `,"default":"never"`, "int", "", `"never"`},
		{text + `,"enum":["1","on","off"]`, "int", "map: {path: b, values: {'on': '1'}}", `"off"`},
		{`"type":"boolean"`, "int", "", "true"},
		{`"type":"integer"`, "bool", "", "0"},

		{text, "int", "", ""},
		{text + `,"pattern":"^-?[0-9]*$"`, "int", "", ""},
		{text + `,"pattern":"^[0-9]+([.][0-9]+)?$"`, "num", "", ""},
		{text + `,"enum":["true","false",""]`, "bool", "", ""},
		{text + `,"enum":["1","on"]`, "int", "map: {path: b, values: {'on': '1'}}", ""},
		{text + `,"format":"duration"`, "int", "drop: b", ""},
		{`"type":"boolean"`, "str", "", ""},
	} {
		crd := strings.Replace(testkit.CRD(t, "Thing", "for: {a: str}", "for: {b: "+c.next+"}"), text, c.old, 1)
		lines := []string{"move: {from: a, to: b}"}
		if c.rule != "" {
			lines = append(lines, c.rule)
		}
		got := ""
		for _, change := range load(t, crd, rules(lines...)).Changes() {
			if rest, found := strings.CutPrefix(change.Warning, "a value such as "); found {
				got, _, _ = strings.Cut(rest, " ")
			}
		}
		if got != c.want {
			t.Errorf("%s to %s: warned of %q, want %q", c.old, c.next, got, c.want)
		}
	}
}

func TestANullThatADefaultWouldReplaceIsAWarning(t *testing.T) {
	crd := testkit.CRD(t, "Thing", "for: {a: 'str?', b: 'str?', c: 'str?'}", "for: {a: str=x, b: str, c: 'str=x?'}")
	var warned []string
	for _, change := range load(t, crd, "").Changes() {
		if change.Warning != "" {
			warned = append(warned, change.Path+": "+change.Detail)
		}
	}
	const want = `spec.forProvider.a: no longer nullable; spec.forProvider.a: none to "x"; spec.forProvider.c: none to "x"`
	if got := strings.Join(warned, "; "); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
