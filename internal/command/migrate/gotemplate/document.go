package gotemplate

import (
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// endDocument gives each node of the open document its form.
func (r *reader) endDocument() {
	included := r.included
	if r.included = nil; len(r.open) == 0 {
		return
	}
	root := r.open[0]
	if slices.ContainsFunc(root.Children, func(n *declaration.Node) bool { return n.Form != declaration.Spread }) {
		r.Fragments = append(r.Fragments, included...)
	}
	r.open = nil
	r.finish(root)
	// It is in all that its fields are in.
	for _, child := range root.Children {
		root.Branches = slices.DeleteFunc(root.Branches, func(b declaration.Branch) bool {
			return !slices.Contains(child.Branches, b)
		})
	}
	if r.define != nil {
		r.noteDefine(root)
	}
}

func (r *reader) finish(n *declaration.Node) {
	s := r.syntax[n]
	switch {
	case n.Form == declaration.Spread:
	case s.hasValue():
		r.readInline(n, s)
	case n.Children == nil:
		n.Form, n.Literal = declaration.Scalar, jsontree.NewNull()
	default:
		n.Form = declaration.Object
		for _, child := range n.Children {
			if r.syntax[child].isItem {
				n.Form = declaration.List
			}
			r.finish(child)
		}
	}
}
