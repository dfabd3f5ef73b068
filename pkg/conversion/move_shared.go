package conversion

import "github.com/convgen/convgen/internal/tree/jsontree"

// An apply may remove a block of forProvider that the move also fills. The moved values keep it alive in the newer
// version, so it would come back empty, and the API server would keep it. This file has the way back leave it out.

// mayBeShared reports whether a destination has values of its own. forProvider itself is required, and
// an item with keys stands for those.
func (m *moved) mayBeShared(at site, dest *jsontree.Node) bool {
	return at.source != at.dest && len(m.keys) == 0 && dest != nil && !m.isBlank(dest)
}

// hasLeft reports whether the source alone merges to what it does with the destination.
func (m *moved) hasLeft(source, dest *jsontree.Node) bool {
	return m.isBlank(dest) && (m.items == nil || source.Len() == dest.Len())
}

func (m *moved) isBlank(dest *jsontree.Node) bool {
	isEmpty := func(block *jsontree.Node) bool { return block.Kind() == jsontree.Object && block.Len() == 0 }
	if m.items != nil {
		return allItems(dest, isEmpty)
	}
	return isEmpty(dest)
}
