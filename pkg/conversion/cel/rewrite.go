package cel

import (
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
)

// rewrite prepares an expression for the checker. Whatever makes a map gets its keys sorted. A branch that
// is null or a map literal becomes dyn, so that the other branch may be of the type that it stands for.
func rewrite(parsed *ast.AST) {
	factory, last := ast.NewExprFactory(), ast.MaxID(parsed)
	wrap := func(e ast.Expr, function string) {
		last++
		inner := factory.NewUnspecifiedExpr(last)
		inner.SetKindCase(e)
		if place, ok := parsed.SourceInfo().GetOffsetRange(e.ID()); ok {
			parsed.SourceInfo().SetOffsetRange(last, place)
		}
		e.SetKindCase(factory.NewCall(e.ID(), function, inner))
	}
	var maps, branches []ast.Expr
	ast.PostOrderVisit(parsed.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if makesMap(e) {
			maps = append(maps, e)
		}
		if call := e.AsCall(); call.FunctionName() == operators.Conditional {
			branches = append(branches, call.Args()[1:]...)
		}
	}))
	var loose []ast.Expr
	for _, branch := range branches {
		if branch.Kind() == ast.MapKind || branch.AsLiteral() == types.NullValue {
			loose = append(loose, branch)
		}
	}
	for _, e := range maps {
		wrap(e, sorted)
	}
	for _, e := range loose {
		wrap(e, overloads.TypeConvertDyn)
	}
}

func makesMap(e ast.Expr) bool {
	if e.Kind() == ast.ComprehensionKind {
		return e.AsComprehension().AccuInit().Kind() == ast.MapKind
	}
	return e.AsMap().Size() > 0 || e.AsCall().FunctionName() == "getQuery"
}
