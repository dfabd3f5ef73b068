package tfsource

import (
	"context"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

// walk reads all the code that can get hold of one diff. It ignores conditions and order.
type walk struct {
	ctx     context.Context
	reader  *Reader
	reached []code
	// explained are the names whose use has been understood.
	explained map[*ast.Ident]bool
	// values are what is assigned or passed to a variable. One without a node is not known.
	values               map[types.Object][]code
	forced, cleared, set []code
	// fields are the uses of RequiresReplace and RequiresNew.
	fields  []code
	unclear string
}

func (r *Reader) newWalk(ctx context.Context) *walk {
	return &walk{ctx: ctx, reader: r, explained: map[*ast.Ident]bool{}, values: map[types.Object][]code{}}
}

func (w *walk) giveUp(at code, why string) {
	if w.unclear == "" {
		w.unclear = why + " (" + at.place() + ")"
	}
}

func (w *walk) visit(c code) {
	if slices.Contains(w.reached, c) {
		return
	}
	w.reached = append(w.reached, c)
	for node := range ast.Preorder(c.node) {
		switch node := node.(type) {
		case *ast.CallExpr:
			w.call(c, node)
		case *ast.AssignStmt:
			w.assign(c, node.Lhs, node.Rhs, node.Tok)
		case *ast.ValueSpec:
			for i, name := range node.Names {
				if len(node.Values) == len(node.Names) {
					w.addValue(c, name, node.Values[i])
				} else if node.Values != nil {
					w.addValue(c, name, nil)
				}
			}
		case *ast.RangeStmt:
			w.addValue(c, node.Key, nil)
			w.addValue(c, node.Value, node.X)
		case *ast.UnaryExpr:
			if node.Op == token.AND {
				w.addValue(c, node.X, nil)
			}
		case *ast.FuncLit:
			w.pass(c.with(node), node.Type, c, nil)
		case *ast.Ident:
			w.use(c, node)
		}
	}
}

func (w *walk) call(c code, call *ast.CallExpr) {
	function, ok := typeutil.Callee(c.TypesInfo, call).(*types.Func)
	if !ok {
		return
	}
	selector, isMethod := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	receiver := function.Signature().Recv()
	isMethod = isMethod && receiver != nil
	switch {
	case isMethod && isHandle(receiver.Type()):
		w.explained[selector.Sel] = true
		into := map[string]*[]code{
			"ForceNew": &w.forced, "Clear": &w.cleared, "SetNew": &w.set, "SetNewComputed": &w.set,
		}
		if list := into[function.Name()]; list != nil && len(call.Args) > 0 {
			*list = append(*list, c.with(call.Args[0]))
		}
	case isMethod && function.Name() == "Append" && c.isRequiresReplace(selector.X):
		w.explained[lastName(selector.X)] = true
		for _, argument := range call.Args {
			w.forced = append(w.forced, c.with(argument))
		}
	case mustRead(function):
		found := w.follow(function, c, call.Args)
		if found {
			w.explained[lastName(call.Fun)] = true
		}
	}
}

func lastName(expression ast.Expr) *ast.Ident {
	if selector, ok := expression.(*ast.SelectorExpr); ok {
		return selector.Sel
	}
	name, _ := expression.(*ast.Ident)
	return name
}

// mustRead leaves out the methods of the handles themselves.
func mustRead(function *types.Func) bool {
	receiver := function.Signature().Recv()
	return takesHandle(function.Signature(), functionDepth) && (receiver == nil || !isHandle(receiver.Type()))
}

// follow reads a function that is called with the arguments. It fails for an interface's method.
func (w *walk) follow(function *types.Func, caller code, arguments []ast.Expr) bool {
	p, name := w.reader.load(w.ctx, function.Pkg().Path()), function.Origin().FullName()
	if p == nil || p.functions[name] == nil {
		return false
	}
	declared := code{p, p.functions[name]}
	w.visit(declared)
	w.pass(declared, p.functions[name].Type, caller, arguments)
	return true
}

// pass gives a function's parameters their arguments. With none, they are not known.
func (w *walk) pass(callee code, signature *ast.FuncType, caller code, arguments []ast.Expr) {
	for _, field := range signature.Params.List {
		_, variadic := field.Type.(*ast.Ellipsis)
		for i := range max(1, len(field.Names)) {
			given := arguments
			if !variadic && len(arguments) > 0 {
				given, arguments = arguments[:1], arguments[1:]
			}
			if field.Names == nil {
				continue
			}
			parameter := callee.TypesInfo.Defs[field.Names[i]]
			if len(given) == 0 {
				w.values[parameter] = append(w.values[parameter], code{})
			}
			for _, argument := range given {
				w.values[parameter] = append(w.values[parameter], caller.with(argument))
			}
		}
	}
}

func (w *walk) assign(c code, targets, values []ast.Expr, operator token.Token) {
	for i, target := range targets {
		switch {
		case len(targets) != len(values) || operator != token.ASSIGN && operator != token.DEFINE:
			w.addValue(c, target, nil)
		case c.isRequiresReplace(target):
			w.explained[lastName(target)] = true
			w.forced = append(w.forced, c.with(values[i]))
		default:
			w.addValue(c, target, values[i])
		}
	}
}

func (w *walk) addValue(c code, target, value ast.Expr) {
	if name := assignedName(target); name != nil {
		variable := c.TypesInfo.ObjectOf(name)
		w.values[variable] = append(w.values[variable], c.with(value))
	}
}

func (c code) isRequiresReplace(expression ast.Expr) bool {
	return c.isField(expression, frameworkResource, "RequiresReplace")
}

// use looks at a name outside the calls and assignments that have been understood.
func (w *walk) use(c code, name *ast.Ident) {
	const atRunTime = "calls a function that is only known at run time"
	if w.explained[name] {
		return
	}
	switch used := c.TypesInfo.Uses[name].(type) {
	case *types.Func:
		if mustRead(used) {
			found := w.follow(used, c, nil)
			if !found {
				w.giveUp(c.with(name), atRunTime)
			}
		} else if used.Name() == "ForceNew" {
			w.giveUp(c.with(name), "passes ForceNew on")
		}
	case *types.Var:
		switch {
		case used.IsField() && (used.Name() == "RequiresReplace" || used.Name() == "RequiresNew"):
			w.fields = append(w.fields, c.with(name))
		case !takesHandle(used.Type(), functionDepth) || c.declares(used):
		default:
			if value, ok := w.initialValue(used); ok {
				w.visit(value)
			} else {
				w.giveUp(c.with(name), atRunTime)
			}
		}
	}
}

func (c code) declares(variable *types.Var) bool {
	inside := c.node.Pos() <= variable.Pos() && variable.Pos() < c.node.End()
	return inside && variable.Pkg() == c.Types && !variable.IsField()
}

// initialValue fails for all but a package's variables.
func (w *walk) initialValue(variable *types.Var) (code, bool) {
	if variable.Kind() != types.PackageVar {
		return code{}, false
	}
	p := w.reader.load(w.ctx, variable.Pkg().Path())
	if p == nil || p.variables[variable.Name()] == nil {
		return code{}, false
	}
	return code{p, p.variables[variable.Name()]}, true
}

// hasReached reports whether a running function is one that was read, and was made by code that was read.
func (w *walk) hasReached(running location) bool {
	return slices.ContainsFunc(w.reached, func(c code) bool { return c.PkgPath == running.importPath }) &&
		slices.ContainsFunc(w.reached, func(c code) bool {
			_, ok := c.functionAt(running.place)
			return ok
		})
}

func (w *walk) findings() Findings {
	forced, computed := w.fieldsNamedBy(w.forced)
	if computed != nil {
		w.giveUp(computed[0], "forces a field whose name it computes")
	}
	for _, use := range w.fields {
		if name := use.node.(*ast.Ident); !w.explained[name] {
			w.giveUp(use, "uses "+name.Name+" in a way of its own")
		}
	}
	cleared, _ := w.fieldsNamedBy(w.cleared)
	set, _ := w.fieldsNamedBy(w.set)
	return Findings{Forced: forced, Cleared: cleared, Set: set, Unclear: w.unclear}
}
