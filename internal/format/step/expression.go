package step

import (
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// Expression is a checked CEL expression. It is safe for concurrent use.
type Expression interface {
	// Result is the type that the checker found, or Any where it found none.
	Result() *shape.Shape
	// Eval returns nil for null and for optional.none(). The same input always gives the same bytes or
	// always fails. It neither changes self nor shares its blocks. It adds its cost to spent, which is
	// that of one rule on one object, and fails past either limit.
	Eval(self *jsontree.Node, spent *uint64) (*jsontree.Node, error)
}

// CompileCEL checks an expression whose self and result have these types; result may be nil.
// It is nil unless package conversion/cel is linked, so that other programs do not pay for CEL.
var CompileCEL func(text string, self, result *shape.Shape) (Expression, error)
