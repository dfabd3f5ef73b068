package cel

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
)

// rewrite prepares an expression for the checker. Whatever builds a value goes through [built]. A branch
// that is null or a map literal becomes dyn, so that the other may be of the type that it stands for.
func rewrite(parsed *ast.AST) {
	var builders, branches []ast.Expr
	visit(parsed, func(e ast.Expr) {
		if builds(e) {
			builders = append(builders, e)
		}
		for _, arg := range e.AsCall().Args() {
			switch function := e.AsCall().FunctionName(); {
			case function == operators.Conditional && (arg.Kind() == ast.MapKind || arg.AsLiteral() == types.NullValue):
				branches = append(branches, arg)
			case function == "format" && arg.Kind() == ast.ListKind:
				// The checker holds a format against its arguments only if it sees their literal.
				builders = slices.DeleteFunc(builders, func(builder ast.Expr) bool { return builder == arg })
			}
		}
	})
	wrap(parsed, builders, built)
	wrap(parsed, branches, overloads.TypeConvertDyn)
}

// refuseMessages allows no Type{...}. The only such types are protobuf's, whose maps have no order.
func refuseMessages(parsed *ast.AST) (err error) {
	visit(parsed, func(e ast.Expr) {
		if e.Kind() == ast.StructKind {
			err = errorAt(parsed, e, "write an object as a map, such as {'name': self.name}, and not as %s{...}",
				e.AsStruct().TypeName())
		}
	})
	return err
}

// visit calls a function for each part of an expression, the inner ones first.
func visit(tree *ast.AST, each func(ast.Expr)) {
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(each))
}

func builds(e ast.Expr) bool {
	switch e.Kind() {
	case ast.ComprehensionKind:
		return e.AsComprehension().AccuInit().Kind() == ast.MapKind
	case ast.MapKind:
		return e.AsMap().Size() > 0
	case ast.ListKind:
		return e.AsList().Size() > 0
	}
	return e.AsCall().FunctionName() == "getQuery" || e.AsCall().FunctionName() == overloads.TypeConvertTimestamp
}

// wrap makes each expression the argument of a call, at the same place in the text.
func wrap(parsed *ast.AST, all []ast.Expr, function string) {
	factory, id := ast.NewExprFactory(), ast.MaxID(parsed)
	for _, e := range all {
		id++
		inner := factory.NewUnspecifiedExpr(id)
		inner.SetKindCase(e)
		if place, ok := parsed.SourceInfo().GetOffsetRange(e.ID()); ok {
			parsed.SourceInfo().SetOffsetRange(id, place)
		}
		e.SetKindCase(factory.NewCall(e.ID(), function, inner))
	}
}
