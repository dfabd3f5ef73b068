package fieldpath_test

import (
	"slices"
	"testing"

	"github.com/convgen/convgen/internal/tree/fieldpath"
)

func TestParseAndString(t *testing.T) {
	for text, want := range map[string]string{
		"spec.rules[*].id": "spec.rules[*].id", "a[0][1]": "a[0][1]", "labels.*.x": "labels.*.x",
		`labels["a.b"]`: `labels["a.b"]`, "labels[a.b/c]": `labels["a.b/c"]`, "labels['x'].y": "labels.x.y",
	} {
		if path, err := fieldpath.Parse(text); err != nil || path.String() != want {
			t.Errorf("%s: got %s, %v", text, path, err)
		}
	}
	for _, text := range []string{".a", "a.", "a..b", "a[", "a[]", "a]b", `a["x]`, "a[0]b"} {
		if path, err := fieldpath.Parse(text); err == nil {
			t.Errorf("%s was read as %s", text, path)
		}
	}
}

func TestAnyNameSurvives(t *testing.T) {
	for _, name := range []string{"", "*", "0", "a.b", `"]["`, "é\n", "\xff"} {
		want := fieldpath.Path{{Name: name}, {Name: name}}
		if got, err := fieldpath.Parse(want.String()); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %#v, %v", name, got, err)
		}
	}
}
