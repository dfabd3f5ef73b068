package rewrite

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

func documentsOf(t testing.TB, text string) (*Text, []*Document) {
	t.Helper()
	file, err := Decode("test.yaml", []byte(text))
	testkit.Must(t, err)
	documents, err := file.Documents()
	testkit.Must(t, err)
	return file, documents
}

// Each case is a title, the moves, the text, a line with =>, and the new text.
func TestCases(t *testing.T) {
	for _, text := range strings.Split(testkit.Read(t, "testdata", "cases.txt"), "=== ")[1:] {
		title, text, _ := strings.Cut(text, "\n")
		moves, text, _ := strings.Cut(text, "\n")
		before, after, _ := strings.Cut(text, "=>\n")
		origins := Origins{}
		for move := range strings.FieldsSeq(moves) {
			from, to, _ := strings.Cut(move, ">")
			origins[to], _ = fieldpath.Parse(from)
		}
		for name, save := range map[string]func(string) string{
			"LF":   func(text string) string { return text },
			"CRLF": func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		} {
			t.Run(title+"/"+name, func(t *testing.T) {
				file, documents := documentsOf(t, save(before))
				got, err := documents[0].Rewrite(read(after), origins)
				testkit.Must(t, err)
				got = file.Replace(documents, map[*Document][]string{documents[0]: {got}})
				if diff := cmp.Diff(save(after), got); diff != "" {
					t.Errorf("-want +got:\n%s", diff)
				}
			})
		}
	}
}

func TestNoLastNewline(t *testing.T) {
	origins := Origins{"for.text": {{Name: "init"}, {Name: "text"}}}
	for before, after := range map[string]string{
		"for:\n  a: 1\ninit:\n  text: x":              "for:\n  a: 1\n  text: x",
		"for:\n  a: 1\nb: 2\ninit:\n  text: |\n    x": "for:\n  a: 1\n  text: x\nb: 2",
		"for:\n  a: 1\ninit:\n  text: |\n    x\nb: 2": "for:\n  a: 1\n  text: |\n    x\nb: 2",
		"init:\n  text: |\n    x\nfor:\n  a: 1":       "for:\n  a: 1\n  text: |\n    x\n",
	} {
		_, documents := documentsOf(t, before)
		if got, err := documents[0].Rewrite(read(after), origins); got != after || err != nil {
			t.Errorf("%q gave %q, %v; want %q", before, got, err, after)
		}
	}
}

func TestDocumentsComeAndGo(t *testing.T) {
	for _, c := range []struct {
		text     string
		at, keep int
		want     string
	}{
		{"a: 1\n---\nb: 2\n", 0, 0, "b: 2\n"},
		{"a: 1\n---\nb: 2\n", 1, 0, "a: 1\n"},
		{"---\na: 1\n---\nb: 2\n", 0, 0, "---\nb: 2\n"},
		{"a: 1\r\n---\r\nb: 2\r\n---\r\nc: 3", 1, 0, "a: 1\r\n---\r\nc: 3"},
		{"a: 1", 0, 2, "a: 1\n---\na: 1"},
		{"a: 1\n---\nb: 2\n", 1, 2, "a: 1\n---\nb: 2\n---\nb: 2\n"},
		{"{\"a\":1}\n{\"b\":2}\n", 0, 2, "{\"a\":1}\n{\"a\":1}\n{\"b\":2}\n"},
		{"{\"a\":1}\n{\"b\":2}\n", 0, 0, "{\"b\":2}\n"},
	} {
		file, documents := documentsOf(t, c.text)
		d := documents[c.at]
		if got := file.Replace(documents, map[*Document][]string{d: []string{d.text, d.text}[:c.keep]}); got != c.want {
			t.Errorf("%q with %d of document %d is %q, want %q", c.text, c.keep, c.at, got, c.want)
		}
	}
}

func TestLines(t *testing.T) {
	_, documents := documentsOf(t, "a: 1\n---\n# note\nshared: &s\n  x: 1\nlist:\n- {}\n- <<: *s\n  z: [1,\n    2]\n")
	for text, want := range map[string]int{
		"": 4, "shared.x": 5, "list[1]": 8, "list[1].x": 5, "list[1].z[1]": 10, "list[0].absent": 7,
	} {
		path, _ := fieldpath.Parse(text)
		if got := documents[1].Line(path); got != want {
			t.Errorf("%q is on line %d, want %d", text, got, want)
		}
	}
}
