package rewrite

import (
	"errors"
	"strings"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Document is one value of a file. It is not safe for concurrent use.
type Document struct {
	// isLoneJSON says that no second JSON value may follow it.
	isLoneJSON bool
	// Value is what the document means, which the caller must not change.
	Value *jsontree.Node
	// Start and End are offsets in the file's content.
	Start, End int

	text, newline   string
	firstLine, line int // of the text, and of the value in it
	isJSON          bool
	syntax          *syntax
	err             error
}

// Origins map paths in a new value to the paths that they had in the document.
// A member without an entry comes from its parent's origin, by name or index.
// A list that became its first item, or the reverse, needs no entry.
type Origins map[string]fieldpath.Path

// scanned returns the syntax, which only documents that change or have findings need.
func (d *Document) scanned() (*syntax, error) {
	if d.syntax == nil && d.err == nil {
		d.syntax, d.err = d.scan(d.text)
	}
	return d.syntax, d.err
}

func (d *Document) scan(text string) (*syntax, error) {
	if !strings.HasSuffix(text, "\n") {
		text += d.newline // so that the last line is like any other
	}
	return scan(text, d.isJSON)
}

// FirstLine returns the line that Start is on.
func (d *Document) FirstLine() int { return d.firstLine }

// Line returns the line of the value at a path, or of the nearest block around it.
func (d *Document) Line(path fieldpath.Path) int {
	if len(path) == 0 {
		return d.line
	}
	if e, _ := d.find(path); e != nil {
		return d.firstLine + e.line
	}
	return d.line
}

// IsLiteral reports whether the value at a path is a literal block scalar, whose lines follow that of [Document.Line].
func (d *Document) IsLiteral(path fieldpath.Path) bool {
	e, exact := d.find(path)
	return exact && e != nil && e.value.isBlockScalar() && e.value.text[0] == '|'
}

// Span returns the offsets, in the file's content, of the value at a path.
func (d *Document) Span(path fieldpath.Path) (start, end int) {
	if len(path) == 0 {
		return d.Start, d.End
	}
	if e, exact := d.find(path); exact {
		return d.Start + e.start, min(d.Start+e.end, d.End)
	}
	return d.Start, d.Start
}

func (d *Document) find(path fieldpath.Path) (last *entry, exact bool) {
	s, err := d.scanned()
	if err != nil {
		return nil, false
	}
	at := place{value: s.root}
	for _, segment := range path {
		at = at.child(segment)
		if at.entry == nil {
			return last, false
		}
		last = at.entry
	}
	return last, true
}

// Rewrite returns the document's text, changed to mean want.
func (d *Document) Rewrite(want *jsontree.Node, origins Origins) (string, error) {
	s, err := d.scanned()
	if err != nil {
		return "", err
	}
	// What a block scalar means can depend on the lines after it, so the later tries spell those another way.
	for _, quoting := range []blockQuoting{keepBlocks, quoteOpenBlocks, quoteMovedBlocks} {
		p := printer{newline: d.newline, isJSON: d.isJSON, quoting: quoting}
		text := p.document(s, newDraft(s, want, origins))
		candidates := []string{text}
		if !strings.HasSuffix(d.text, "\n") {
			candidates = []string{strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r"), text}
		}
		for _, candidate := range candidates {
			err = d.verify(candidate, want)
			if err == nil {
				return candidate, nil
			}
		}
	}
	return "", err
}

func (d *Document) verify(text string, want *jsontree.Node) error {
	if !jsontree.Equal(read(text), want) {
		return errors.New("the new text would mean something else")
	}
	if len(d.syntax.comments) == 0 {
		return nil
	}
	result, err := d.scan(text)
	if err != nil {
		return err
	}
	counts := map[string]int{}
	for _, comment := range result.comments {
		counts[comment]++
	}
	for _, comment := range d.syntax.comments {
		counts[comment]--
		if counts[comment] < 0 {
			return errors.New("the new text would lack the comment " + comment)
		}
	}
	return nil
}

// separator returns what stands between two texts that replace the document.
func (d *Document) separator(before, after string) (between string) {
	if !strings.HasSuffix(before, "\n") {
		between = d.newline
	}
	if d.isJSON {
		return between
	}
	between += "---"
	if d.Start == 0 || !strings.ContainsAny(after[:1], " \t\r\n") {
		between += d.newline // else the text starts with the rest of its marker's line
	}
	return between
}

// ListItems returns the items of a List or a bare array at a path, and their own path.
// For anything else the items are nil.
func ListItems(value *jsontree.Node, at fieldpath.Path) (*jsontree.Node, fieldpath.Path) {
	items := document.ListItems(value)
	if items != value {
		at = at.Child("items")
	}
	return items, at
}
