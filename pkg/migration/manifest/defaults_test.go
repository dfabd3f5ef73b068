package manifest

import (
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

func TestADefaultThatDiffersKeepsItsMeaning(t *testing.T) {
	const pinned, refused = "changes; warning default-differs ", "stays; error default-differs "
	block := func(fields string) string { return "{OBJ, properties: {" + fields + "}}" }
	list := func(fields string) string { return "{LIST, items: " + block(fields) + "}" }
	const a, b, none = "x: {STR, default: a}", "x: {STR, default: b}", "x: {STR}"
	for name, c := range map[string]struct{ old, next, given, want, outcome string }{
		"the same":            {a, a, "{}", "{}", "changes"},
		"changed":             {a, b, "{}", "{x: a}", pinned + "spec.x"},
		"changed, and set":    {a, b, "{x: c}", "{x: c}", "changes"},
		"changed, and null":   {a, b, "{x: null}", "{x: a}", pinned + "spec.x"},
		"removed":             {a, none, "{}", "{x: a}", pinned + "spec.x"},
		"added":               {none, b, "{}", "", refused + "spec.x"},
		"of a new field":      {"z: {STR}", b, "{}", "{}", pinned + "spec.x"},
		"of a removed field":  {a, "z: {STR}", "{}", "{}", "changes"},
		"no longer allowed":   {a, "x: {STR, default: b, enum: [b]}", "{}", "", refused + "spec.x"},
		"cast":                {`x: {STR, default: "1"}`, "x: {INT, default: 1}", "{}", "{}", "changes"},
		"cast and changed":    {`x: {STR, default: "1"}`, "x: {INT, default: 2}", "{}", "{x: 1}", pinned + "spec.x"},
		"renamed":             {"name: {STR, default: a}", "dbName: {STR, default: b}", "{}", "{dbName: a}", pinned + "spec.name"},
		"a list":              {"x: {LIST, items: {STR}, default: [a]}", "x: {LIST, items: {STR}, default: [b, c]}", "{}", "{x: [a]}", pinned + "spec.x"},
		"in items":            {"l: " + list(a), "l: " + list(b), "{l: [{x: c}, {}]}", "{l: [{x: c}, {x: a}]}", pinned + "spec.l[1].x"},
		"in an unwrapped one": {"l: " + list(a), "l: " + block(b), "{l: [{}]}", "{l: {x: a}}", pinned + "spec.l[0].x"},
		"in an unset block":   {"o: " + block(a), "o: " + block(b), "{}", "{}", "changes"},
		"in a default block": {"o: {OBJ, default: {}, properties: {" + a + "}}", "o: {OBJ, default: {}, properties: {" + b + "}}",
			"{}", "{o: {x: a}}", pinned + "spec.o.x"},
		"of a block that a pin makes": {"o: {OBJ, default: {x: a, z: a}, properties: {x: {STR}, z: {STR}}}",
			"o: {OBJ, default: {x: b, z: a}, properties: {x: {STR}, z: {STR}}}",
			"{}", "{o: {x: a, z: a}}", pinned + "spec.o.x; warning default-differs spec.o.z"},
		"of a moved field": {"forProvider: " + block(none) + ", initProvider: " + block(a), "forProvider: " + block(none) + ", initProvider: " + block(""),
			"{forProvider: {}, initProvider: {}}", "{forProvider: {x: a}}", pinned + "spec.initProvider.x"},
		"that won against a moved value": {"forProvider: " + block(a) + ", initProvider: " + block(none), "forProvider: " + block(a) + ", initProvider: " + block(""),
			"{forProvider: {}, initProvider: {x: c}}", "", refused + "spec.initProvider.x"},
	} {
		file := migrateText(t, specCRD(t, "properties: {"+c.old+"}", "properties: {"+c.next+"}"), oldDB(c.given)+"\n", Options{})
		if got := codesOf(file); got != c.outcome {
			t.Errorf("%s: got %s, want %s\n%v", name, got, c.outcome, file.Findings)
		}
		if c.want != "" && !jsontree.Equal(objectsIn(t, file.After)[0], objectsIn(t, []byte(newDB(c.want)))[0]) {
			t.Errorf("%s: got %s", name, file.After)
		}
	}
}

func TestDefaultsInAComposition(t *testing.T) {
	const fields = `properties: {x: {STR, default: D}, o: {OBJ, properties: {id: {STR}, x: {STR, default: D}}}}`
	catalog := specCRD(t, strings.ReplaceAll(fields, " D}", " a}"), strings.ReplaceAll(fields, " D}", " b}"))
	for _, c := range [][2]string{
		{withPatches(oldDB("{}"), "", "spec.x"), "changes; warning default-differs base.spec.x"},
		{withPatches(oldDB("{x: c, o: {}}"), "", "spec.o.id"), "changes; warning default-differs base.spec.o.x"},
		{withPatches(oldDB("{x: c}"), "", "spec.o.id"), "stays; error default-differs patches[0].toFieldPath"},
		{withPatches(oldDB("{x: c, o: {}}"), "", "spec.o"), "stays; error default-differs patches[0].toFieldPath"},
	} {
		file := migrateText(t, catalog, c[0]+"\n", Options{})
		if got := codesOf(file); got != c[1] {
			t.Errorf("%s\n got %s\nwant %s\n%v", c[0], got, c[1], file.Findings)
		} else if file.Changes() {
			testkit.Contains(t, string(file.After), "x: a")
		}
	}
}
