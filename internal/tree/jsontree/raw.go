package jsontree

import "iter"

// Scan yields the names and values of an object, or with empty names the items
// of an array, and keeps none of them. It is for containers that may be too
// large to open. A value is valid until the next, and duplicates are included.
// The container must not have been opened.
func (n *Node) Scan() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		if n == nil || n.parser == nil {
			return
		}
		var value Node
		for c := n.parser.cursorIn(n); c.more(); {
			name, _ := c.key()
			if value = c.value(); !yield(name, &value) {
				return
			}
		}
	}
}

// Find is Get by way of Scan.
func (n *Node) Find(name string) (found *Node) {
	if n.Kind() != Object {
		return nil
	}
	for key, value := range n.Scan() {
		if key == name {
			found = new(*value)
		}
	}
	return found
}
