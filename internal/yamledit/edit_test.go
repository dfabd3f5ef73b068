package yamledit_test

import (
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/jsontree"
	"github.com/convgen/convgen/internal/yamledit"
)

func TestSetChangesOnlyItsKey(t *testing.T) {
	const head = "kind: K\nmetadata: {name: é}\n"
	for _, test := range []struct{ name, text, value, want string }{
		{"in order", "spec:\n    a:\n    - 1\n    # about z\n    z: 2\n", `{"x":[1]}`, "spec:\n    a:\n    - 1\n    m:\n      x:\n      - 1\n    # about z\n    z: 2\n"},
		{"first", "spec:\n  z: 2", `1`, "spec:\n  m: 1\n  z: 2"},
		{"under a comment", "spec:\n  # about z\n  z: 2", `1`, "spec:\n  # about z\n  z: 2\n  m: 1"},
		{"replaced", "spec:\n  m: |\n    text\n\n    # more\n\n  z: 2\n", `"no"`, "spec:\n  m: \"no\"\n\n  z: 2\n"},
		{"no parent", "", `1`, "spec:\n  m: 1\n"},
		{"null parent", "spec:\nstatus: {}\n", `1`, "spec:\n  m: 1\nstatus: {}\n"},
		{"flow", "spec: {a: 'é, }', m: [1, {b: \"]\"}] , z: it's} # end\n", `2`, "spec: {a: 'é, }', \"m\":2 , z: it's} # end\n"},
		{"into flow", "spec: {}\n", `2`, "spec: {\"m\":2}\n"},
		{"removed", "spec:\n  a: 1\n  m:\n  - 1\n  z: 2\n", ``, "spec:\n  a: 1\n  z: 2\n"},
		{"removed, the only one", "spec:\n  m: 1\n", ``, "spec:\n  {}\n"},
		{"removed from flow", "spec: {a: 1, m: 2}\n", ``, "spec: {a: 1}\n"},
	} {
		value, _ := jsontree.Parse(test.value)
		got, err := yamledit.Set([]byte("a: other\n---\n"+head+test.text), yamledit.Object{Kind: "K", Name: "é"}, []string{"spec", "m"}, value)
		if want := "a: other\n---\n" + head + test.want; string(got) != want || err != nil {
			t.Errorf("%s: got %q (%v), want %q", test.name, got, err, want)
		}
	}
}

func TestSetRefusesToChangeAnAliasToo(t *testing.T) {
	text := []byte("kind: K\nmetadata: {name: k}\nspec: &shared\n  a: 1\nother: *shared\n")
	if _, err := yamledit.Set(text, yamledit.Object{Kind: "K", Name: "k"}, []string{"spec", "m"}, jsontree.NewInt(1)); err == nil || !strings.Contains(err.Error(), "something else would change") {
		t.Errorf("got %v", err)
	}
}
