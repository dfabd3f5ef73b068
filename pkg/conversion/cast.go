package conversion

import (
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// Cast changes the type of a scalar, or of the scalars in a list or map. It
// saves a value or a spelling that would not come back.
type Cast struct {
	Path string `json:"path"`
}

func (c *Cast) compile(h *hopCompiler) error { return h.translate(c.Path, castScalar) }

// The path stays, and the types show the change.
func (*Cast) effect(*step.Trip) {}

func castScalar(value *jsontree.Node, _ side, target *shape.Shape) *jsontree.Node {
	return target.Cast(value)
}
