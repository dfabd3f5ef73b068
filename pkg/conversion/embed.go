package conversion

import (
	"errors"
	"slices"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// Embed moves a value into schemaless content, or out of it. The content is the first field in
// From and in To, and the value's own field is the second in one of them. What the content
// has there already wins, and what does not fit the value's field stays in the content.
type Embed struct {
	Fields
	// Path is the value's in the content.
	Path string `json:"path"`
}

func (e *Embed) compile(h *hopCompiler) error {
	h.merges = h.merges || len(e.From) > 1
	return h.compute(e.In, e)
}

func (e *Embed) effect(t *step.Trip) {
	if len(e.From)*len(e.To) != 2 {
		return // the engine refuses it
	}
	inner := fieldpath.Of(e.From[0]).With(t.Parse(e.Path)...).String()
	rename := Rename{In: e.In, From: inner, To: fieldpath.Join("", e.To[len(e.To)-1])}
	if len(e.From) > 1 {
		rename.From, rename.To = fieldpath.Join("", e.From[1]), inner
	}
	block, _ := e.split(t)
	before := t.To
	_, holdsIt := t.Overlaps(t.Parse(e.In).With(t.Parse(inner)...))
	t.Rewritten = t.Rewritten || holdsIt
	rename.effect(t)
	t.Failed = t.Failed || !slices.Equal(before, t.To) && t.Marked(record.Failed, block, len(block)-1)
}

func (e *Embed) gives(block *shape.Shape, newer []*shape.Shape) (*shape.Shape, error) {
	if len(e.To) == 1 {
		return block.With(fieldpath.Of(e.From[1]), nil), nil
	}
	value := shape.Shape{Type: shape.Any}
	if newer[1] != nil {
		value = *newer[1]
	}
	return block.With(fieldpath.Of(e.To[1]), &value), nil
}

func (e *Embed) computation(types [2]*shape.Shape) (*computation, error) {
	path, err := fieldpath.Parse(e.Path)
	if err != nil || len(path) == 0 || len(e.From)*len(e.To) != 2 {
		return nil, errors.New("an embed step needs a path, the content and one other field")
	}
	compiled, err := e.computing(types, [2]int{1, 1}, func(c call, results []*jsontree.Node) (carried bool) {
		if len(results) == 1 {
			results[0], carried = embed(c.values[0].Clone(), path, c.values[1])
			return carried
		}
		value := path.In(c.values[0])
		if value == nil || !c.types[1].Keeps(value) {
			results[0] = c.values[0]
			return value == nil
		}
		results[0], results[1] = c.values[0], value
		if !c.mirror {
			results[0] = without(c.values[0].Clone(), path)
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	compiled.amend = func(was, results []*jsontree.Node) { // a value that was in the content stays there
		if len(results) > 1 && path.In(was[0]) != nil {
			results[0], _ = embed(results[0].Clone(), path, results[1].Clone()) // it has just left that place
			if was[1] == nil {
				results[1] = nil
			}
		}
	}
	return compiled, nil
}

// embed returns the content with the value, unless something is in its way.
func embed(content *jsontree.Node, path fieldpath.Path, value *jsontree.Node) (_ *jsontree.Node, carried bool) {
	switch {
	case value == nil:
		return content, true
	case len(path) == 0 && content == nil:
		return value, true
	case len(path) == 0:
		return content, jsontree.Equal(content, value)
	case content == nil:
		content = jsontree.NewObject()
	case content.Kind() != jsontree.Object:
		return content, false
	}
	inner, carried := embed(content.Get(path[0].Name), path[1:], value)
	content.Set(path[0].Name, inner)
	return content, carried
}

// without removes a value, and the blocks that it leaves empty.
func without(content *jsontree.Node, path fieldpath.Path) *jsontree.Node {
	if len(path) == 0 {
		return nil
	}
	content.Set(path[0].Name, without(content.Get(path[0].Name), path[1:]))
	if content.Len() == 0 {
		return nil
	}
	return content
}
