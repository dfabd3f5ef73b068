// Package empty says which values upjet's merge takes as unset, so that initProvider's
// value wins. That holds only for managed resources: on any other kind they are values.
package empty

import (
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// JSON is true for null, false, 0, "", [] and {}, and for an absent value.
func JSON(value *jsontree.Node) bool {
	switch value.Kind() {
	case jsontree.Bool:
		return value.String() == "false"
	case jsontree.String:
		return value.String() == `""`
	case jsontree.Number:
		digits, _ := value.Stored()
		return digits == "0"
	}
	return value.Len() == 0
}

// Scalar is [JSON] for a scalar in a Go type.
func Scalar[T comparable](value T) bool {
	var zero T
	return value == zero
}

// Decoded is [JSON] for what was decoded from it.
func Decoded(value any) bool {
	tree, _ := jsontree.Marshal(value)
	return JSON(tree)
}
