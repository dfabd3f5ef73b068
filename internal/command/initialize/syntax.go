package initialize

import (
	"go/ast"
	"slices"
)

// all returns the nodes of a type, in the order of the text.
func all[T ast.Node](root ast.Node) (found []T) {
	for node := range ast.Preorder(root) {
		if n, ok := node.(T); ok {
			found = append(found, n)
		}
	}
	return found
}

func contains(root ast.Node, matches func(ast.Node) bool) bool {
	for node := range ast.Preorder(root) {
		if matches(node) {
			return true
		}
	}
	return false
}

func encloses(outer, inner ast.Node) bool {
	return outer.Pos() <= inner.Pos() && inner.End() <= outer.End()
}

func isIdent(node ast.Node, name string) bool {
	ident, ok := node.(*ast.Ident)
	return ok && ident.Name == name
}

func hasIdent(idents []*ast.Ident, name string) bool {
	return slices.ContainsFunc(idents, func(i *ast.Ident) bool { return i.Name == name })
}

// selects reports whether a node is x.name, for any x.
func selects(node ast.Node, name string) bool {
	selector, ok := node.(*ast.SelectorExpr)
	return ok && selector.Sel.Name == name
}

// freeNames returns the names that an expression takes from around it.
func freeNames(root ast.Node) (names []*ast.Ident) {
	ast.Inspect(root, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.SelectorExpr:
			names = append(names, freeNames(n.X)...)
			return false
		case *ast.KeyValueExpr:
			names = append(names, freeNames(n.Value)...)
			return false
		case *ast.Ident:
			names = append(names, n)
		}
		return true
	})
	return names
}

// field is one parameter or result.
type field struct {
	name string
	kind ast.Expr
}

func fields(list *ast.FieldList) (each []field) {
	if list == nil {
		return nil
	}
	for _, f := range list.List {
		if f.Names == nil {
			each = append(each, field{"", f.Type})
		}
		for _, name := range f.Names {
			each = append(each, field{name.Name, f.Type})
		}
	}
	return each
}

// assignment is one with = or :=, or a var with values.
type assignment struct {
	ast.Node
	left, right []ast.Expr
}

// assignments has one for each target, unless a single call gives them all.
func assignments(root ast.Node) (found []assignment) {
	for node := range ast.Preorder(root) {
		var left, right []ast.Expr
		switch n := node.(type) {
		case *ast.AssignStmt:
			left, right = n.Lhs, n.Rhs
		case *ast.ValueSpec:
			right = n.Values
			for _, name := range n.Names {
				left = append(left, name)
			}
		}
		for i := range right {
			if len(left) == len(right) {
				found = append(found, assignment{node, left[i : i+1], right[i : i+1]})
			} else {
				found = append(found, assignment{node, left, right})
			}
		}
	}
	return found
}

func assignmentsTo(root ast.Node, name string) []assignment {
	return slices.DeleteFunc(assignments(root), func(a assignment) bool {
		return !slices.ContainsFunc(a.left, func(e ast.Expr) bool { return isIdent(e, name) })
	})
}

// valueOf follows a variable that is set once to its value. Other expressions are their own.
func valueOf(root ast.Node, value ast.Expr) ast.Expr {
	if ident, ok := value.(*ast.Ident); ok {
		if set := assignmentsTo(root, ident.Name); len(set) == 1 {
			return set[0].right[0]
		}
	}
	return value
}

// setting returns the first value that a struct's field of this name gets, or nil.
func setting(root ast.Node, name string) ast.Expr {
	for _, pair := range all[*ast.KeyValueExpr](root) {
		if isIdent(pair.Key, name) {
			return pair.Value
		}
	}
	for _, a := range assignments(root) {
		if selects(a.left[0], name) {
			return a.right[0]
		}
	}
	return nil
}
