package constraint

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/convgen/convgen/internal/crd/celrule"
	"github.com/convgen/convgen/internal/support/xslices"
)

// isCount is true for a size, and for a sum such as (has(self.a) ? 1 : 0) + (has(self.b) ? 1 : 0).
func isCount(e ast.Expr) bool {
	return e.AsCall().FunctionName() == "size" && len(celrule.Children(e)) == 1 || counted(e) != nil
}

func counted(e ast.Expr) []ast.Expr {
	switch args := celrule.Children(e); e.AsCall().FunctionName() {
	case operators.Conditional:
		if celrule.Literal(args[1]) == 1.0 && celrule.Literal(args[2]) == 0.0 {
			return args[:1]
		}
	case operators.Add:
		if a, b := counted(args[0]), counted(args[1]); a != nil && b != nil {
			return slices.Concat(a, b)
		}
	}
	return nil
}

// counts says that a count is at least so many.
func (s scope) counts(e ast.Expr, least float64) verdict {
	if parts := counted(e); parts != nil {
		return countOf(xslices.Map(parts, s.verdict), least)
	}
	of := celrule.Children(e)[0]
	if isLoop(of, operators.Filter) {
		return s.loop(celrule.Children(of)).counts(least)
	}
	if of.Kind() == ast.ListKind && len(celrule.Children(of)) == 0 {
		return whether(constant(least <= 0))
	}
	at, works := s.term(of, text|list|object)
	return whether(s.hasSize(at, least)).onlyIf(works)
}
