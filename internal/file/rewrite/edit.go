package rewrite

import (
	"slices"
	"strings"
)

// Edit is a file's new content, made document by document.
type Edit struct {
	Text *Text
	// Cuts follow each replacement, for [LineEdits].
	Cuts []Cut

	out  []byte
	done int
}

// Replace puts the texts of none, one or several in the place of a document that follows the last one.
func (e *Edit) Replace(d *Document, texts []string) {
	content := e.Text.Content
	if e.out == nil {
		e.out = make([]byte, 0, len(content)+len(content)/32)
	}
	if d.isLoneJSON && len(texts) > 1 {
		texts = []string{d.list(texts)}
	}
	start, end := d.Start, d.End
	if len(texts) == 0 {
		start, end = e.Text.withMarker(d, e.done, len(e.out) == 0)
	}
	e.out, e.done = append(e.out, content[e.done:start]...), end
	for i, text := range texts {
		e.out = append(e.out, text...)
		if i < len(texts)-1 {
			e.out = append(e.out, d.separator(text, texts[i+1])...)
		}
	}
	mark := max(len(e.Text.saved)-len(content), 0)
	e.Cuts = append(e.Cuts, Cut{mark + end, mark + len(e.out)})
}

// Finish returns the file to save, as [Text.Encode] does. Without a replacement, that is the old one.
func (e *Edit) Finish() ([]byte, error) {
	if e.out == nil {
		return e.Text.saved, nil
	}
	mark, err := e.Text.mark()
	if err != nil {
		return nil, err
	}
	return slices.Insert(append(e.out, e.Text.Content[e.done:]...), 0, mark...), nil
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
