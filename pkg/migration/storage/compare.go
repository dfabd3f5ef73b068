package storage

import (
	"fmt"

	"github.com/convgen/convgen/internal/crossplane/observed"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

func (n *node) isScalar() bool {
	switch n.value.(type) {
	case nil, map[string]any, []any:
		return false
	default:
		return true
	}
}

func (n *node) isSetting() bool { return n.path.StartsWith(fieldpath.Of("spec")) }

// isValue is true of what a user means by a spec: a scalar, or a block that switches something on by being there.
func (n *node) isValue() bool {
	block, isBlock := n.value.(map[string]any)
	if !isBlock {
		return n.isSetting() && n.isScalar()
	}
	isMap := n.schema != nil && n.schema.AdditionalProperties != nil
	isFrame := observed.ForProvider.StartsWith(n.path) || observed.InitProvider.StartsWith(n.path)
	return n.isSetting() && len(block) == 0 && !isMap && !isFrame
}

func (n *node) isDefault() bool {
	if n.schema == nil || n.schema.Default == nil {
		return false
	}
	fallback, err := jsontree.Parse(string(n.schema.Default.Raw))
	value, _ := jsontree.Marshal(n.value) // it was decoded from JSON
	return err == nil && fallback.Canonical() == value.Canonical()
}

// has reports whether a view has another's node: the same scalar or null, or a block with any content.
func (v *view) has(n *node) bool {
	other := v.at(n.path)
	if other == nil || (other.value == nil) != (n.value == nil) {
		return false
	}
	return !n.isScalar() || fmt.Sprint(other.value) == fmt.Sprint(n.value)
}

// without returns the outermost nodes that another view lacks.
func (v *view) without(other *view) (nodes []*node) {
	for _, n := range v.nodes {
		if !other.has(n) && (len(n.parent.path) == 0 || other.has(n.parent)) {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// firstDifference returns a path at which only one view has a scalar, or the two have different ones.
func firstDifference(a, b *view, isExcused func(*node) bool) string {
	for _, pair := range [][2]*view{{a, b}, {b, a}} {
		for _, n := range pair[0].nodes {
			if n.isScalar() && !pair[1].has(n) && !isExcused(n) {
				return n.path.String()
			}
		}
	}
	return ""
}
