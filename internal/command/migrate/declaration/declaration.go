// Package declaration works out the edits that take a resource to another version, where a template or a
// program spells its structure and computes some of its values. Reading and editing the text is the language's.
package declaration

import (
	"slices"

	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Form says how much of a value the text shows.
type Form int

// The forms.
const (
	// Computed is one value that an expression gives.
	Computed Form = iota
	// Spread is any number of its parent's fields or items that an expression gives, or a field whose name it does.
	Spread
	Scalar
	Object
	List
)

// Node is a value as a text spells it. The root of a declaration is an Object with apiVersion and kind.
type Node struct {
	// Name is a field's. Several children may have the same one, as in an if and its else.
	Name string
	Form Form
	// Literal is a scalar's value. Computed text may have one too, with a word in the place of each expression.
	Literal  *jsontree.Node
	Children []*Node
	// Names are all the fields that a spread can give, or nil if they are not known.
	Names []string
	// Outline is what a spread gives, where another part of the text spells that. It may be nil.
	Outline *Node
	// Line counts from 1 in the text that was read.
	Line int
	// Branches are all the conditions and loops around it, the outermost first.
	Branches []Branch
}

// Branch is one arm of a condition, or the body of a loop.
type Branch struct {
	// Of tells a text's conditions apart, and Arm the arms of one.
	Of, Arm int
	Repeats bool
}

// Named returns the children that have a name.
func (n *Node) Named(name string) []*Node {
	return xslices.Filter(n.Children, func(child *Node) bool { return child.Name == name })
}

// Text returns the string at a path of fields, or "" unless the text spells exactly one there.
func (n *Node) Text(names ...string) string {
	nodes := []*Node{n}
	for _, name := range names {
		nodes = xslices.FlatMap(nodes, func(n *Node) []*Node { return n.Named(name) })
	}
	if len(nodes) != 1 || nodes[0].Form != Scalar {
		return ""
	}
	return nodes[0].Literal.Text()
}

// Type returns what an object says that it is. It is false unless the text spells one apiVersion and one kind.
func (n *Node) Type() (resource.Type, bool) {
	apiVersion, kind := n.Text("apiVersion"), n.Text("kind")
	head := jsontree.NewObject()
	head.Set("apiVersion", jsontree.NewString(apiVersion))
	head.Set("kind", jsontree.NewString(kind))
	return resource.TypeOf(head), apiVersion != "" && kind != ""
}

// Walk visits a node and all that is in it, apart from what is in one for which visit is false.
func (n *Node) Walk(visit func(*Node) bool) {
	if visit(n) {
		for _, child := range n.Children {
			child.Walk(visit)
		}
	}
}

// Excludes reports whether two nodes are in different arms of a condition.
func (n *Node) Excludes(other *Node) bool {
	return slices.ContainsFunc(n.Branches, func(a Branch) bool {
		return slices.ContainsFunc(other.Branches, func(b Branch) bool { return a.Of == b.Of && a.Arm != b.Arm })
	})
}

// Beyond returns the branches around a node that are not around another.
func (n *Node) Beyond(other *Node) []Branch {
	return xslices.Filter(n.Branches, func(b Branch) bool { return !slices.Contains(other.Branches, b) })
}

// Repeats reports whether a loop is around a node and not around another.
func (n *Node) Repeats(other *Node) bool {
	return slices.ContainsFunc(n.Beyond(other), func(b Branch) bool { return b.Repeats })
}

// mayHave reports whether a value can have anything at a path.
func (n *Node) mayHave(path fieldpath.Path) bool {
	if n == nil || n.Form <= Spread || len(path) == 0 {
		return true
	}
	return slices.ContainsFunc(n.Children, func(child *Node) bool {
		return child.Form == Spread || child.Name == path[0].Name && child.mayHave(path[1:])
	})
}

// isLiteral reports whether a node has the same value whenever it is there.
func (n *Node) isLiteral() bool {
	varies := func(child *Node) bool { return !child.isLiteral() || child.Beyond(n) != nil }
	return n.Form > Spread && !slices.ContainsFunc(n.Children, varies)
}
