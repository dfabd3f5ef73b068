package kustomize

import (
	"errors"
	"fmt"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// place is where a value is written. It still holds after the values in its file have changed.
type place struct {
	// file is a real path, and outer the string in it that has the document, if the patch is inline.
	file  string
	outer *place
	// part counts the parts of that text, and document the documents in the part.
	part, document int
	path           fieldpath.Path
}

// The parts of what cannot be read again: an item whose List is too large to parse, and a template's document.
const inLargeList, inTemplate = -1, -2

func (n node) place() place {
	at := n.in
	at.file, at.path = document.RealPath(n.file), n.path
	return at
}

func (p place) key() string {
	text := p.file
	if p.outer != nil {
		text = p.outer.key()
	}
	return fmt.Sprintf("%s\x00%d.%d\x00%s", text, p.part, p.document, p.path)
}

func (p place) with(segment fieldpath.Segment) place {
	p.path = p.path.With(segment)
	return p
}

func (p place) isItem() bool { return len(p.path) > 0 && p.path[len(p.path)-1].IsItem() }

// Texts are the new contents of files, by their real paths.
type Texts map[string][]byte

func (t Texts) read(file string) ([]byte, error) {
	if content, ok := t[file]; ok {
		return content, nil
	}
	return document.ReadFile(file)
}

// documentAt reads the one that a place is in.
func (t Texts) documentAt(p place) (*rewrite.Document, error) {
	var content []byte
	var err error
	if p.outer == nil {
		content, err = t.read(p.file)
	} else if d, failure := t.documentAt(*p.outer); failure != nil {
		err = failure
	} else {
		content = []byte(p.outer.path.In(d.Value).Text())
	}
	if err != nil {
		return nil, err
	}
	text, err := rewrite.Decode(shown(p.file), content)
	if err != nil {
		return nil, err
	}
	if parts := document.Split(text.Content); p.part >= 0 && p.part < len(parts) {
		if documents, _ := text.DocumentsIn(parts[p.part]); p.document < len(documents) {
			return documents[p.document], nil
		}
	}
	return nil, errors.New("its document is too large, or has changed since it was read")
}
