package tfsource

import (
	"context"
	"fmt"
	"go/ast"
	"go/types"
	"net/url"
	"path"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

type sourcePackage struct {
	*packages.Package
	// functions are by their full names, since each load has its own types.Func for an import.
	functions map[string]*ast.FuncDecl
	// variables holds the initial values of those outside functions, unless the package changes them.
	variables map[string]ast.Expr
}

// load returns nil for a package that cannot be loaded, such as main.
func (r *Reader) load(ctx context.Context, importPath string) *sourcePackage {
	if loaded, seen := r.packages[importPath]; seen || importPath == "" {
		return loaded
	}
	if r.packages == nil {
		r.packages = map[string]*sourcePackage{}
	}
	const mode = packages.NeedName | packages.NeedSyntax | packages.NeedTypes | packages.NeedTypesInfo
	found, err := packages.Load(&packages.Config{Context: ctx, Mode: mode}, importPath)
	r.packages[importPath] = nil
	if err == nil && len(found) == 1 && len(found[0].Errors) == 0 {
		r.packages[importPath] = index(found[0])
	}
	return r.packages[importPath]
}

func index(loaded *packages.Package) *sourcePackage {
	p := &sourcePackage{Package: loaded, functions: map[string]*ast.FuncDecl{}, variables: map[string]ast.Expr{}}
	for _, initializer := range loaded.TypesInfo.InitOrder {
		if len(initializer.Lhs) == 1 {
			p.variables[initializer.Lhs[0].Name()] = initializer.Rhs
		}
	}
	for _, file := range loaded.Syntax {
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.FuncDecl:
				if node.Body != nil {
					p.functions[loaded.TypesInfo.Defs[node.Name].(*types.Func).FullName()] = node
				}
			case *ast.AssignStmt:
				p.forgetVariables(node.Lhs)
			}
		}
	}
	return p
}

func (p *sourcePackage) forgetVariables(targets []ast.Expr) {
	for _, target := range targets {
		if name := assignedName(target); name != nil && p.TypesInfo.Uses[name] == p.Types.Scope().Lookup(name.Name) {
			delete(p.variables, name.Name)
		}
	}
}

// assignedName takes a list and its items for the same. It is nil for a target that is no variable.
func assignedName(target ast.Expr) *ast.Ident {
	if item, ok := target.(*ast.IndexExpr); ok {
		target = item.X
	}
	name, _ := target.(*ast.Ident)
	return name
}

// method finds promoted methods too.
func (p *sourcePackage) method(typeName, name string) *types.Func {
	if p == nil {
		return nil
	}
	typeName, _, _ = strings.Cut(typeName, "[")
	declared := p.Types.Scope().Lookup(typeName)
	if declared == nil {
		return nil
	}
	found, _, _ := types.LookupFieldOrMethod(declared.Type(), true, p.Types, name)
	method, _ := found.(*types.Func)
	return method
}

// code is a piece of a package's source.
type code struct {
	*sourcePackage
	node ast.Node
}

func (c code) with(node ast.Node) code { return code{c.sourcePackage, node} }

// place has no folder, so that it is the same on every machine.
func (c code) place() string {
	at := c.Fset.Position(c.node.Pos())
	return fmt.Sprintf("%s:%d", filepath.Base(at.Filename), at.Line)
}

// isNamedBy reports whether an expression is this function, or its name.
func (c code) isNamedBy(expression ast.Expr) bool {
	declaration, isDeclared := c.node.(*ast.FuncDecl)
	if name, isName := expression.(*ast.Ident); isName && isDeclared {
		return c.TypesInfo.Uses[name] == c.TypesInfo.Defs[declaration.Name]
	}
	return expression == c.node
}

func (p *sourcePackage) isField(expression ast.Expr, home, name string) bool {
	selector, ok := expression.(*ast.SelectorExpr)
	if !ok || selector.Sel.Name != name {
		return false
	}
	field, ok := p.TypesInfo.Uses[selector.Sel].(*types.Var)
	return ok && field.IsField() && strings.HasPrefix(field.Pkg().Path(), home)
}

// location is where a running function was written.
type location struct {
	// importPath is the caller's if the function is a closure whose maker was inlined.
	importPath string
	place      string
}

func locate(function reflect.Value) location {
	found := runtime.FuncForPC(function.Pointer())
	if found == nil {
		return location{}
	}
	name, _, _ := strings.Cut(found.Name(), "[")
	folder, rest := path.Split(name)
	last, _, _ := strings.Cut(rest, ".")
	importPath, _ := url.PathUnescape(folder + last) // the linker escapes dots; "" is not found
	file, line := found.FileLine(found.Entry())
	return location{importPath, fmt.Sprintf("%s:%d", path.Base(file), line)}
}

func (r *Reader) function(ctx context.Context, at location) (code, bool) {
	p := r.load(ctx, at.importPath)
	if p == nil {
		return code{}, false
	}
	for _, file := range p.Syntax {
		if !strings.HasPrefix(at.place, filepath.Base(p.Fset.Position(file.Pos()).Filename)+":") {
			continue
		}
		if found, ok := (code{p, file}).functionAt(at.place); ok {
			return found, true
		}
	}
	return code{}, false
}

// functionAt returns the innermost function that has the line. A function that needs
// no stack of its own starts at one of its statements, and not at its signature.
func (c code) functionAt(place string) (found code, ok bool) {
	ast.PreorderStack(c.node, nil, func(node ast.Node, around []ast.Node) bool {
		_, isReturn := node.(*ast.ReturnStmt)
		if !ok && (isFunction(node) || isReturn && closuresIn(node) == nil) && c.with(node).place() == place {
			for _, enclosing := range append(around, node) {
				if isFunction(enclosing) {
					found, ok = c.with(enclosing), true
				}
			}
		}
		return !ok
	})
	return found, ok
}

func isFunction(node ast.Node) bool {
	_, isDeclared := node.(*ast.FuncDecl)
	_, isClosure := node.(*ast.FuncLit)
	return isDeclared || isClosure
}

// sharesLine reports whether another function starts on this one's first line. A running function tells no column.
func (c code) sharesLine() bool {
	return slices.ContainsFunc(closuresIn(c.node), func(n ast.Node) bool { return c.with(n).place() == c.place() })
}

func closuresIn(root ast.Node) (closures []ast.Node) {
	for node := range ast.Preorder(root) {
		if node != root && isFunction(node) {
			closures = append(closures, node)
		}
	}
	return closures
}
