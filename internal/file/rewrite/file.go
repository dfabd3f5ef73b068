// Package rewrite gives a YAML or JSON document a new meaning with the smallest
// change to its text. The caller says what the document must become, and where
// moved values came from; comments, quoting and layout travel with them.
//
// A rewrite scans the text into syntax nodes, drafts the new value from those,
// decides which aliases still hold, finds a place for the comments of what is
// gone, and prints. It then reads its own output, and refuses any that means
// something else or has lost a comment.
package rewrite

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/file/document"
)

// Text is a file's content as UTF-8.
type Text struct {
	Name, Content string

	saved []byte
}

// Decode reads a file's content as text.
func Decode(name string, content []byte) (*Text, error) {
	decoded, err := document.Text(name, content)
	if err != nil {
		return nil, err
	}
	return &Text{Name: name, Content: decoded, saved: content}, nil
}

// Encode returns the file with other content. What stood before the text, a byte order mark, stays.
func (t *Text) Encode(content string) ([]byte, error) {
	mark, isPlain := strings.CutSuffix(string(t.saved), t.Content)
	if !isPlain {
		return nil, errors.New(t.Name + ": a compressed or UTF-16 file cannot be edited; save it as plain UTF-8")
	}
	return []byte(mark + content), nil
}

// Documents returns those that are not empty.
func (t *Text) Documents() ([]*Document, error) {
	var documents []*Document
	for _, part := range document.Split(t.Content) {
		text := t.Content[part.Start:part.End]
		parsed, err := document.Parse(t.Name, []byte(text))
		if err != nil {
			_, inFile := document.Parse(t.Name, []byte(t.Content)) // for the file's line
			return nil, cmp.Or(inFile, err)
		}
		searched := 0
		for _, p := range parsed {
			d := &Document{
				Value: p.Value(), Start: part.Start, End: part.End, text: text,
				firstLine: part.Line, line: part.Line + p.Line - 1, newline: newlineOf(text, t.Content),
			}
			if found := strings.Index(text[searched:], p.JSON); found >= 0 { // JSON is its own text
				d.Start, d.text, d.firstLine, d.isJSON = part.Start+searched+found, p.JSON, d.line, true
				d.isLoneJSON = len(parsed) == 1 && !slices.Contains([]string{".jsonl", ".ndjson"}, filepath.Ext(t.Name))
				searched += found + len(p.JSON)
				d.End = part.Start + searched
			}
			documents = append(documents, d)
		}
	}
	return documents, nil
}

// Replace returns the content with each document that has an entry replaced by
// the texts of none, one or several. The documents are in the file's order.
func (t *Text) Replace(documents []*Document, texts map[*Document][]string) string {
	var out strings.Builder
	done := 0
	for _, d := range documents {
		replacement, ok := texts[d]
		if !ok {
			continue
		}
		if d.isLoneJSON && len(replacement) > 1 {
			replacement = []string{d.list(replacement)}
		}
		start, end := d.Start, d.End
		if len(replacement) == 0 {
			start, end = t.withMarker(d, done, out.Len() == 0)
		}
		out.WriteString(t.Content[done:start])
		for i, text := range replacement {
			out.WriteString(text)
			if i < len(replacement)-1 {
				out.WriteString(d.separator(text, replacement[i+1]))
			}
		}
		done = end
	}
	return out.String() + t.Content[done:]
}

// list joins JSON objects into a v1 List, on one line if the document has only one.
func (d *Document) list(items []string) string {
	if !strings.Contains(d.text, "\n") {
		return `{"apiVersion": "v1", "kind": "List", "items": [` + strings.Join(items, ", ") + "]}"
	}
	inner := strings.ReplaceAll(d.newline+strings.Join(items, ","+d.newline), "\n", "\n    ")
	lines := []string{"{", `  "apiVersion": "v1",`, `  "kind": "List",`, `  "items": [` + inner, "  ]", "}"}
	return strings.Join(lines, d.newline)
}

// withMarker widens a document that goes by one of the markers around it.
func (t *Text) withMarker(d *Document, done int, isFirst bool) (start, end int) {
	start, end = max(d.Start, done), d.End
	rest := strings.TrimLeft(t.Content[end:], "\r\n")
	switch before := strings.TrimRight(t.Content[done:start], "\r\n"); {
	case strings.HasSuffix(before, "---"):
		start = done + len(before) - len("---")
	case isFirst && strings.HasPrefix(rest, "---"+d.newline):
		rest = rest[len("---"+d.newline):]
	}
	return start, len(t.Content) - len(rest)
}

// newlineOf returns the commoner line end of a document, or of its file if it has none.
func newlineOf(text, file string) string {
	if !strings.Contains(text, "\n") {
		text = file
	}
	if 2*strings.Count(text, "\r\n") > strings.Count(text, "\n") {
		return "\r\n"
	}
	return "\n"
}
