package tfsource

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/convgen/convgen/internal/support/xslices"
)

// anyText stands for a part of a name that the source does not tell.
const anyText = "\x00"

var (
	unknown = []string{anyText}
	verb    = regexp.MustCompile(`%[^a-zA-Z]*[a-zA-Z]`)
	// notAName is an index, a set's hash, or the size of a list or map.
	notAName = regexp.MustCompile(`^(\d+|#|%)$`)
)

// fieldsNamedBy evaluates keys, path.Paths, or lists of either. computed are those that do not tell their field.
func (w *walk) fieldsNamedBy(expressions []code) (fields []Field, computed []code) {
	for _, expression := range expressions {
		for _, text := range w.texts(expression, nil) {
			text, _, inside := strings.Cut(text, anyText)
			names := strings.Split(text, ".")
			if inside {
				names = names[:len(names)-1]
			}
			names = slices.DeleteFunc(names, notAName.MatchString)
			if len(names) == 0 {
				computed = append(computed, expression)
			} else {
				fields = append(fields, Field{Path: strings.Join(names, "."), Inside: inside})
			}
		}
	}
	return fields, computed
}

// texts returns every value that an expression can have. open are the variables being evaluated.
func (w *walk) texts(c code, open []*types.Var) []string {
	expression, ok := c.node.(ast.Expr)
	if !ok {
		return unknown
	}
	if value := c.TypesInfo.Types[expression].Value; value != nil && value.Kind() == constant.String {
		return []string{constant.StringVal(value)}
	}
	switch expression := ast.Unparen(expression).(type) {
	case *ast.Ident:
		return w.textsOfVariable(c.TypesInfo.Uses[expression], open)
	case *ast.SelectorExpr:
		if c.isRequiresReplace(expression) {
			w.explained[expression.Sel] = true
			return nil // what is there already
		}
		return w.textsOfVariable(c.TypesInfo.Uses[expression.Sel], open)
	case *ast.CompositeLit:
		return w.textsOfAll(c, expression.Elts, open)
	case *ast.BinaryExpr:
		if expression.Op == token.ADD {
			return joined(w.texts(c.with(expression.X), open), "", w.texts(c.with(expression.Y), open))
		}
	case *ast.CallExpr:
		return w.textsOfCall(c, expression, open)
	}
	return unknown
}

func (w *walk) textsOfAll(c code, expressions []ast.Expr, open []*types.Var) []string {
	return xslices.FlatMap(expressions, func(e ast.Expr) []string { return w.texts(c.with(e), open) })
}

func (w *walk) textsOfVariable(object types.Object, open []*types.Var) []string {
	variable, ok := object.(*types.Var)
	if !ok || slices.Contains(open, variable) {
		return unknown
	}
	values := w.values[variable]
	if initial, ok := w.initialValue(variable); ok {
		values = append(slices.Clip(values), initial)
	} else if values == nil || !slices.ContainsFunc(w.reached, func(c code) bool { return c.declares(variable) }) {
		return unknown
	}
	open = append(open, variable)
	return xslices.SortedSet(xslices.FlatMap(values, func(c code) []string { return w.texts(c, open) }))
}

func (w *walk) textsOfCall(c code, call *ast.CallExpr, open []*types.Var) []string {
	switch callee := typeutil.Callee(c.TypesInfo, call).(type) {
	case *types.Builtin:
		if callee.Name() == "append" {
			return w.textsOfAll(c, call.Args, open)
		}
	case *types.Func:
		selector, _ := call.Fun.(*ast.SelectorExpr)
		switch name := callee.FullName(); {
		case name == "fmt.Sprintf":
			return xslices.Map(w.texts(c.with(call.Args[0]), open), formatted)
		case name == frameworkPath+".Root":
			return w.texts(c.with(call.Args[0]), open)
		case selector == nil:
		case name == "("+frameworkPath+".Path).AtName":
			return joined(w.texts(c.with(selector.X), open), ".", w.texts(c.with(call.Args[0]), open))
		case strings.HasPrefix(name, "("+frameworkPath+".Path).At"):
			return w.texts(c.with(selector.X), open)
		}
	}
	return unknown
}

func formatted(format string) string {
	return verb.ReplaceAllString(strings.ReplaceAll(format, ".%d", ".0"), anyText)
}

func joined(heads []string, separator string, tails []string) (texts []string) {
	for _, head := range heads {
		for _, tail := range tails {
			texts = append(texts, head+separator+tail)
		}
	}
	return texts
}
