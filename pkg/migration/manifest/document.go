package manifest

import (
	"errors"

	"github.com/convgen/convgen/internal/command/migrate/mention"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/file/rewrite"
)

// reader goes through the documents of a file.
type reader struct {
	*run
	source *source
	text   *rewrite.Text
	visit  func(*rewrite.Document) error
}

// parseError is the fault of one file, and does not end the run.
type parseError struct{ error }

// eachDocument makes each document's objects the ones at hand. If one does not parse,
// it forgets what it has found: the file is then a template, or has an error.
func (r *run) eachDocument(s *source, text *rewrite.Text, visit func(*rewrite.Document) error) error {
	if s.isText() {
		return nil
	}
	s.reach = r.overlays.Reach(s.realPath, mention.ChartOf(s.Path) != "")
	defer func() { s.objects, s.reach = nil, nil }()
	err := reader{r, s, text, visit}.parts(document.Split(text.Content), 0)
	if broken, ok := errors.AsType[parseError](err); ok {
		s.forget(text.Content, broken.error)
		return nil
	}
	return err
}

// parts takes a large List item by item, except in a move, which adds and removes items.
// The depth counts the Lists around the parts.
func (r reader) parts(parts []document.Part, depth int) (err error) {
	for i := 0; i < len(parts) && err == nil; i++ {
		part := parts[i]
		var list *rewrite.List
		if part.End-part.Start > largeList && r.Namespace == "" && depth < mostListDepth {
			list = r.text.List(part, mostDocumentSize)
		}
		if list == nil || isEncrypted(list.Value) {
			err = r.whole(part)
			continue
		}
		err = r.parts(list.Items, depth+1)
		if err == nil {
			err = r.searchPart(r.source, list.Rest, part.Line)
		}
	}
	return err
}

func (r reader) whole(part document.Part) error {
	s, content := r.source, r.text.Content[part.Start:part.End]
	if isTooLongToParse(content) {
		return r.passOver(s, part.Line, content, typeIn(content), tooLong)
	}
	documents, err := r.text.DocumentsIn(part)
	if err != nil {
		return parseError{err}
	}
	for i := 0; i < len(documents) && err == nil; i++ {
		d := documents[i]
		s.objects, documents[i] = nil, nil
		if excess := excessOf(d.Value.String()); excess != "" {
			err = r.passOver(s, d.FirstLine(), r.text.Content[d.Start:d.End], d.Value, excess)
			continue
		}
		s.addObjects(d, nil, d.Value, false)
		err = r.visit(d)
	}
	return err
}
