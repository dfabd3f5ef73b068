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

// Text is a file's content as UTF-8. It is not safe for concurrent use.
type Text struct {
	Name, Content string

	saved []byte
	// newline is the commoner line end, once a document has asked for it.
	newline string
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
	mark, err := t.mark()
	if err != nil {
		return nil, err
	}
	return append(slices.Clip(mark), content...), nil
}

func (t *Text) mark() ([]byte, error) {
	length := len(t.saved) - len(t.Content)
	if length < 0 || string(t.saved[length:]) != t.Content {
		return nil, errors.New(t.Name + ": a compressed or UTF-16 file cannot be edited; save it as plain UTF-8")
	}
	return t.saved[:length], nil
}

// Documents returns those that are not empty.
func (t *Text) Documents() (documents []*Document, err error) {
	for _, part := range document.Split(t.Content) {
		found, err := t.DocumentsIn(part)
		if err != nil {
			return nil, err
		}
		documents = append(documents, found...)
	}
	return documents, nil
}

// DocumentsIn is Documents for one part, so that a large file need not be in memory as trees.
func (t *Text) DocumentsIn(part document.Part) (documents []*Document, err error) {
	text := t.Content[part.Start:part.End]
	parsed, err := document.Parse(t.Name, []byte(text))
	if err != nil {
		_, inFile := document.Parse(t.Name, []byte(strings.Repeat("\n", part.Line-1)+text)) // for the file's line
		return nil, cmp.Or(inFile, err)
	}
	searched, newline := 0, ""
	if len(parsed) > 0 {
		newline = t.newlineOf(text)
	}
	for _, p := range parsed {
		d := &Document{
			Value: p.Value(), Start: part.Start, End: part.End, text: text,
			firstLine: part.Line, line: part.Line + p.Line - 1, newline: newline,
		}
		if found := strings.Index(text[searched:], p.JSON); found >= 0 { // JSON is its own text
			d.Start, d.text, d.firstLine, d.isJSON = part.Start+searched+found, p.JSON, d.line, true
			d.isLoneJSON = len(parsed) == 1 && !slices.Contains([]string{".jsonl", ".ndjson"}, filepath.Ext(t.Name))
			searched += found + len(p.JSON)
			d.End = part.Start + searched
		}
		documents = append(documents, d)
	}
	return documents, nil
}

// Replace returns the content with each document that has an entry replaced by
// the texts of none, one or several. The documents are in the file's order.
func (t *Text) Replace(documents []*Document, texts map[*Document][]string) string {
	edit := Edit{Text: t}
	for _, d := range documents {
		if replacement, ok := texts[d]; ok {
			edit.Replace(d, replacement)
		}
	}
	return string(edit.out) + t.Content[edit.done:]
}

// newlineOf returns the commoner line end of a document, or of its file if it has none.
func (t *Text) newlineOf(text string) string {
	if strings.Contains(text, "\n") {
		return commonerNewline(text)
	}
	if t.newline == "" {
		t.newline = commonerNewline(t.Content)
	}
	return t.newline
}

func commonerNewline(text string) string {
	if 2*strings.Count(text, "\r\n") > strings.Count(text, "\n") {
		return "\r\n"
	}
	return "\n"
}
