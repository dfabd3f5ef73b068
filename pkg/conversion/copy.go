package conversion

import (
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// Copy gives new fields the value of one that stays. Where one of them differs, it is saved going down.
type Copy struct{ Fields }

func (c *Copy) compile(h *hopCompiler) error { return h.compute(c.In, c) }

func (c *Copy) effect(t *step.Trip) {
	block, name := c.split(t)
	for _, from := range c.From {
		for _, to := range c.To {
			if name == from && !t.Down {
				t.Also = append(t.Also, block.Child(to).With(t.To[len(block)+1:]...))
			}
			t.Filled = t.Filled || name == to && t.Down
			t.Rewrite(fieldpath.Join(c.In, to))
		}
	}
}

func (c *Copy) gives(block *shape.Shape, _ []*shape.Shape) (*shape.Shape, error) {
	source, err := c.single(block)
	if err != nil {
		return nil, err
	}
	return block.With(fieldpath.Of(c.To[0]), source), nil
}

// The source is only read, so that an edit to it does not take away a copy that differs.
func (c *Copy) computation(types [2]*shape.Shape) (*computation, error) {
	if _, err := c.single(types[older]); err != nil {
		return nil, err
	}
	copies := Fields{In: c.In, To: c.To}
	return copies.computing(types, [2]int{0, 1}, func(call call, results []*jsontree.Node) bool {
		if call.source == older {
			results[0] = call.block.Member(c.From[0])
		}
		return true
	})
}
