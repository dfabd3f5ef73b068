package conversion

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// Default sets a field that is absent from a block. From is empty if only the newer version has the field.
type Default struct {
	Fields
	// Value is filled in going up, and OldValue going down.
	Value    json.RawMessage `json:"value,omitempty"`
	OldValue json.RawMessage `json:"oldValue,omitempty"`
}

func (d *Default) compile(h *hopCompiler) error { return h.compute(d.In, d) }

// A value that is set stays as it is.
func (d *Default) effect(t *step.Trip) {
	for _, name := range d.To {
		overlaps, around := t.Overlaps(t.Parse(fieldpath.Join(d.In, name)))
		t.Filled, t.Rewritten = t.Filled || overlaps && !around, t.Rewritten || around
	}
}

func (d *Default) gives(block *shape.Shape, newer []*shape.Shape) (*shape.Shape, error) {
	switch {
	case len(d.From) > 0:
		return block, nil
	case d.OldValue != nil:
		return nil, errors.New("the older version has no such field for oldValue")
	case newer[0] != nil:
		return d.replaced(block, newer[0]), nil
	}
	value, _ := jsontree.Parse(string(d.Value)) // nil fits nothing
	for _, guess := range []shape.Type{shape.String, shape.Bool, shape.Int, shape.Number} {
		if field := (&shape.Shape{Type: guess}); field.Admits(value) {
			return d.replaced(block, field), nil
		}
	}
	return d.replaced(block, &shape.Shape{Type: shape.Any}), nil
}

func (d *Default) computation(types [2]*shape.Shape) (*computation, error) {
	var defaults [2]string // by the side that they fill
	c, err := d.computing(types, [2]int{0, 1}, func(c call, results []*jsontree.Node) bool {
		if len(results) > 0 && len(c.values) > 0 && c.values[0] != nil {
			results[0] = c.values[0]
		} else if len(results) > 0 {
			results[0], _ = jsontree.Parse(defaults[1-c.source]) // nil, if there is none
		}
		return true
	})
	for version, text := range [2]json.RawMessage{d.OldValue, d.Value} {
		if err != nil || text == nil {
			continue
		}
		value, _ := jsontree.Parse(string(text)) // nil fits nothing
		field := c.types[newer][0]
		if value.Kind() < jsontree.Array {
			value = field.Cast(value)
		}
		if value.Kind() <= jsontree.Null || !field.Holds(value) {
			return nil, fmt.Errorf("%s does not fit the field", text)
		}
		defaults[version] = value.Content()
	}
	return c, err
}
