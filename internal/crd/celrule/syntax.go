package celrule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/parser"

	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// rule is an expression whose self is the value at a path. Macros are not
// expanded, so has() and all() are plain calls.
type rule struct {
	text string
	at   fieldpath.Path
	root ast.Expr
	info *ast.SourceInfo
}

var factory = ast.NewExprFactory()

func parse(text string, at fieldpath.Path) (*rule, error) {
	p, err := parser.NewParser(parser.EnableOptionalSyntax(true))
	if err != nil {
		return nil, err
	}
	tree, problems := p.Parse(common.NewTextSource(text))
	if found := problems.GetErrors(); len(found) > 0 {
		return nil, fmt.Errorf("it is not valid CEL: %s", found[0].Message)
	}
	return &rule{text, at, tree.Expr(), tree.SourceInfo()}, nil
}

// unset replaces each test for a removed field by false, and reports whether there was one.
func (r *rule) unset(removed Removed) (edited bool) {
	ast.PostOrderVisit(r.root, ast.NewExprVisitor(func(e ast.Expr) {
		if tested, ok := r.presenceTest(e); ok && removed.Covers(tested.path) {
			e.SetKindCase(literal(false))
			edited = true
		}
	}))
	return edited
}

// simplified folds the constants in the tree, prints it, and parses that.
func (r *rule) simplified() (*rule, error) {
	ast.PostOrderVisit(r.root, ast.NewExprVisitor(func(e ast.Expr) {
		r.keepQuotes(e)
		if simpler := fold(e); simpler != nil {
			e.SetKindCase(simpler)
		}
	}))
	text, err := parser.Unparse(r.root, r.info, parser.WrapOnOperators())
	if err != nil {
		return nil, fmt.Errorf("it cannot be written again: %w", err)
	}
	return parse(text, r.at)
}

// keepQuotes keeps a string in single quotes as it was written. cel-go prints
// every string in double quotes, but an identifier as it is.
func (r *rule) keepQuotes(e ast.Expr) {
	span, known := r.info.GetOffsetRange(e.ID())
	source := []rune(r.text)
	if _, isString := e.AsLiteral().(types.String); !isString || !known || int(span.Start) > len(source) {
		return
	}
	// The start counts code points, and the length bytes.
	rest := string(source[span.Start:])
	if written := rest[:min(int(span.Stop-span.Start), len(rest))]; strings.HasSuffix(written, "'") {
		e.SetKindCase(factory.NewIdent(e.ID(), written))
	}
}

// fold returns what a logical operator with a constant operand comes to, or nil.
func fold(e ast.Expr) ast.Expr {
	operator, args := e.AsCall().FunctionName(), e.AsCall().Args()
	at := slices.IndexFunc(args, isConstant)
	if at < 0 {
		return nil
	}
	constant := isLiteral(args[at], true)
	switch {
	case operator == operators.LogicalNot:
		return literal(!constant)
	case operator == operators.LogicalOr && constant, operator == operators.LogicalAnd && !constant:
		return args[at]
	case operator == operators.LogicalOr, operator == operators.LogicalAnd:
		return args[1-at]
	case operator == operators.Conditional && at == 0 && constant:
		return args[1]
	case operator == operators.Conditional && at == 0:
		return args[2]
	}
	return nil
}

func literal(value bool) ast.Expr { return factory.NewLiteral(0, types.Bool(value)) }

func isLiteral(e ast.Expr, value bool) bool {
	constant, isBool := e.AsLiteral().(types.Bool)
	return isBool && bool(constant) == value
}

func isConstant(e ast.Expr) bool { return isLiteral(e, true) || isLiteral(e, false) }
