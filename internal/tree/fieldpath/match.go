package fieldpath

import (
	"slices"

	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Of returns the path through members with these names.
func Of(names ...string) Path {
	path := make(Path, len(names))
	for i, name := range names {
		path[i].Name = name
	}
	return path
}

// Item returns the path to a list's item.
func (p Path) Item(index int) Path { return p.With(Segment{Kind: Index, Index: index}) }

// IsItem reports whether a segment selects one or all of a list's items.
func (s Segment) IsItem() bool { return s.Kind == Index || s.Kind == AnyIndex }

// StartsWith reports whether a path is at or under one that may have wildcards.
func (p Path) StartsWith(pattern Path) bool {
	return len(p) >= len(pattern) && slices.EqualFunc(p[:len(pattern)], pattern, func(got, want Segment) bool {
		return got == want || want.Kind == AnyIndex && got.Kind == Index || want.Kind == AnyKey && got.Kind == Field
	})
}

// In returns the value at a path without wildcards, or nil if it is absent or null.
func (p Path) In(value *jsontree.Node) *jsontree.Node {
	for _, segment := range p {
		if segment.Kind == Field {
			value = value.Get(segment.Name)
		} else {
			value = value.Item(segment.Index)
		}
	}
	return value
}

// Walk visits all that is inside a value at a path, each block before its
// content. It enters only what visit returns true for.
func (p Path) Walk(value *jsontree.Node, visit func(Path, *jsontree.Node) bool) {
	enter := func(path Path, inner *jsontree.Node) {
		if visit(path, inner) {
			path.Walk(inner, visit)
		}
	}
	for name, member := range value.Members() {
		enter(p.Child(name), member)
	}
	for i, item := range value.Items() {
		enter(p.Item(i), item)
	}
}
