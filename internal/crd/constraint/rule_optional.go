package constraint

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/convgen/convgen/internal/crd/celrule"
)

var factory = ast.NewExprFactory()

// optional reads self.?a.b, and oldSelf under optionalOldSelf. It has a value if the path is set.
func (s scope) optional(e ast.Expr) (r reference, works *formula, ok bool) {
	if v := s.variables[e.AsIdent()]; v.isOptional {
		return v.reference, always, true
	}
	name := celrule.Selected(e)
	if name == "" {
		return r, nil, false
	}
	from := celrule.Children(e)[0]
	r, works, ok = s.optional(from)
	if !ok && e.Kind() == ast.CallKind {
		if r, ok = s.resolve(from); ok {
			works = s.isSet(r)
		}
	}
	// In a map, a null is a value.
	return r.child(name), works, ok && s.nodeOf(r).Field(name) != nil
}

func (s scope) hasValue(e ast.Expr) (verdict, bool) {
	r, works, ok := s.optional(e)
	if !ok {
		return verdict{}, false
	}
	return whether(s.isSet(r)).onlyIf(works), true
}

// withOptional reads a condition on x.orValue(y) as one on x's value where it has one, and else on y.
func (s scope) withOptional(e ast.Expr) (verdict, bool) {
	optional, set, unset := s.split(e, 2)
	if optional == nil {
		return verdict{}, false
	}
	hasValue, _ := s.hasValue(optional)
	return choose(hasValue, s.verdict(set), s.verdict(unset)), true
}

var lazy = []string{operators.LogicalAnd, operators.LogicalOr, operators.Conditional, "or", "orValue"}

// split goes only through operands that are always evaluated.
func (s scope) split(e ast.Expr, depth int) (optional, set, unset ast.Expr) {
	name, args := e.AsCall().FunctionName(), celrule.Children(e)
	if name == "orValue" && len(args) == 2 {
		if _, _, ok := s.optional(args[0]); ok {
			return args[0], factory.NewMemberCall(0, "value", args[0]), args[1]
		}
	}
	isLazy := slices.Contains(lazy, name)
	for i := 0; i < min(len(args), 2) && depth > 0 && name != "" && !isLazy && (i == 0 || len(args) == 2); i++ {
		if optional, set, unset = s.split(args[i], depth-1); optional != nil {
			with := func(arg ast.Expr) ast.Expr {
				return factory.NewCall(0, name, slices.Replace(slices.Clone(args), i, i+1, arg)...)
			}
			return optional, with(set), with(unset)
		}
	}
	return nil, nil, nil
}

func (s scope) equalOptionals(a, b ast.Expr) (verdict, bool) {
	first, isFirst := s.hasValue(a)
	second, isSecond := s.hasValue(b)
	if !isFirst || !isSecond {
		return verdict{}, false
	}
	values := s.equality(factory.NewMemberCall(0, "value", a), factory.NewMemberCall(0, "value", b))
	return choose(first, choose(second, values, whether(never)), second.not()), true
}
