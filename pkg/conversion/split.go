package conversion

import (
	"errors"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// Split cuts a string into a list, or into several fields, of which the last gets the rest.
type Split struct {
	Fields
	Separator string `json:"separator"`
}

// Join is the reverse of [Split].
type Join struct {
	Fields
	Separator string `json:"separator"`
}

func (s *Split) compile(h *hopCompiler) error { return h.compute(s.In, s) }
func (j *Join) compile(h *hopCompiler) error  { return h.compute(j.In, j) }

func (s *Split) effect(t *step.Trip) { s.interpret(t) }

func (s *Split) gives(block *shape.Shape, newer []*shape.Shape) (*shape.Shape, error) {
	switch {
	case len(s.From) != 1 || block.Member(s.From[0]).Type != shape.String || !areParts(newer):
		return nil, errors.New("it needs one string, and gives a list of scalars or several scalars")
	case len(newer) == 1:
		items := scalarOrText(newer[0].Child(fieldpath.EveryItem))
		return s.replaced(block, &shape.Shape{Type: shape.List, Items: items}), nil
	}
	parts := make([]*shape.Shape, len(newer))
	for i := range parts {
		parts[i] = scalarOrText(newer[i])
	}
	return s.replaced(block, parts...), nil
}

func (j *Join) effect(t *step.Trip) { j.follow(t) }

func (j *Join) gives(block *shape.Shape, newer []*shape.Shape) (*shape.Shape, error) {
	parts := make([]*shape.Shape, len(j.From))
	for i, name := range j.From {
		parts[i] = block.Member(name)
	}
	if len(newer) != 1 || !mayBe(newer[0], shape.String, shape.IntOrString) || !areParts(parts) {
		return nil, errors.New("it needs a list of scalars or several scalars, and gives one string")
	}
	return j.replaced(block, &anyText), nil
}

func areParts(types []*shape.Shape) bool {
	isBlock := func(s *shape.Shape) bool { return s != nil && (s.Type == shape.List || s.Type == shape.Object) }
	if len(types) == 1 {
		return mayBe(types[0], shape.List) && !isBlock(types[0].Child(fieldpath.EveryItem))
	}
	return !slices.ContainsFunc(types, isBlock)
}

func scalarOrText(s *shape.Shape) *shape.Shape {
	if s == nil || s.Type == shape.Any {
		return &anyText
	}
	return &shape.Shape{Type: s.Type}
}

func (s *Split) computation(types [2]*shape.Shape) (*computation, error) {
	return separated(&s.Fields, types, s.Separator, older)
}

func (j *Join) computation(types [2]*shape.Shape) (*computation, error) {
	return separated(&j.Fields, types, j.Separator, newer)
}

func separated(f *Fields, types [2]*shape.Shape, separator string, joined side) (*computation, error) {
	if separator == "" {
		return nil, errors.New("the separator is empty")
	}
	return f.computing(types, [2]int{1, 1}, func(c call, results []*jsontree.Node) (carried bool) {
		switch {
		case c.source != joined:
			results[0], carried = join(c.values, separator)
		case c.values[0] == nil:
			carried = true
		case len(results) == 1:
			results[0] = splitToList(c.values[0].Text(), separator, c.types[0].Child(fieldpath.EveryItem))
			carried = results[0] != nil
		default:
			carried = splitToFields(c.values[0].Text(), separator, c.types, results)
		}
		return carried
	})
}

func splitToList(text, separator string, items *shape.Shape) *jsontree.Node {
	list := jsontree.NewArray()
	if text == "" || items == nil {
		return list
	}
	for part := range strings.SplitSeq(text, separator) {
		item := items.Cast(jsontree.NewString(part))
		if item == nil {
			return nil
		}
		list.Push(item)
	}
	return list
}

// splitToFields leaves the field of an empty part unset.
func splitToFields(text, separator string, types []*shape.Shape, results []*jsontree.Node) (carried bool) {
	carried = true
	for i, part := range strings.SplitN(text, separator, len(results)) {
		if part != "" {
			results[i] = types[i].Cast(jsontree.NewString(part))
			carried = carried && results[i] != nil
		}
	}
	return carried
}

// join gives nothing if a part has the separator, since the text would then mean other parts.
func join(fields []*jsontree.Node, separator string) (text *jsontree.Node, carried bool) {
	parts, most := fields, len(fields)
	for len(parts) > 0 && parts[len(parts)-1] == nil {
		parts = parts[:len(parts)-1]
	}
	if len(parts) == 0 {
		return nil, true
	}
	if len(fields) == 1 {
		parts, most = fields[0].Slice(), -1
	}
	texts := make([]string, len(parts))
	for i, part := range parts {
		if part != nil && anyText.Cast(part) == nil {
			return nil, false
		}
		texts[i] = anyText.Cast(part).Text()
	}
	joined := strings.Join(texts, separator)
	if len(texts) > 0 && !slices.Equal(strings.SplitN(joined, separator, most), texts) {
		return nil, false
	}
	return jsontree.NewString(joined), true
}
