package constraint

import (
	"math"
	"regexp"
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/convgen/convgen/internal/crd/celrule"
	"github.com/convgen/convgen/internal/support/xslices"
)

var textTests = map[string][2]string{"startsWith": {"^", ""}, "endsWith": {"", "$"}, "contains": {"", ""}}

// test reads a call that is neither logic nor equality, if it knows it.
func (s scope) test(name string, args []ast.Expr) (verdict, bool) {
	if len(args) == 1 && name == operators.Has {
		return s.has(args[0])
	}
	if len(args) != 2 {
		return verdict{}, false
	}
	a, b := args[0], args[1]
	switch name {
	case operators.Less:
		return s.less(a, b), true
	case operators.Greater:
		return s.less(b, a), true
	case operators.LessEquals:
		return s.less(b, a).not(), true
	case operators.GreaterEquals:
		return s.less(a, b).not(), true
	case operators.In:
		values, ok := s.literals(b)
		return s.isAmong(a, values, ok)
	}
	r, isPath := s.resolve(a)
	pattern, isText := celrule.Literal(b).(string)
	around, isKnown := textTests[name]
	if isKnown {
		pattern = around[0] + regexp.QuoteMeta(pattern) + around[1]
	}
	if !isPath || !isText || !isKnown && name != "matches" || !s.isPlain(r, text) {
		return verdict{}, false
	}
	return given(s.isSet(r), s.matches(s.valueOf(r), pattern)), true
}

func (s scope) has(e ast.Expr) (verdict, bool) {
	r, ok := s.resolve(e)
	if !ok || len(r.path) == 0 {
		return verdict{}, false
	}
	if s.nodeOf(r.parent()).IsMap() { // a key counts also if its value is null
		return given(s.isSet(r.parent()), s.present(r)), true
	}
	return given(s.isSet(r.parent()), s.isSet(r)), true
}

func (s scope) isAmong(e ast.Expr, values []any, areLiterals bool) (verdict, bool) {
	r, isPath := s.resolve(e)
	if !isPath || !areLiterals || !s.isPlain(r, text) && !s.isPlain(r, number) && !s.isPlain(r, boolean) {
		return verdict{}, false
	}
	return given(s.isSet(r), or(xslices.Map(values, func(v any) *formula { return s.equals(s.valueOf(r), v) })...)), true
}

func (s scope) equality(a, b ast.Expr) verdict {
	if celrule.Literal(a) != nil {
		a, b = b, a
	}
	value := celrule.Literal(b)
	if v, ok := s.isAmong(a, []any{value}, value != nil); ok {
		return v
	}
	if _, isNumber := value.(float64); isNumber && s.isCount(a) {
		return s.less(a, b).not().and(s.less(b, a).not())
	}
	if isCondition(a) || isCondition(b) {
		other := s.verdict(b)
		return choose(s.verdict(a), other, other.not())
	}
	first, isFirst := s.resolve(a)
	second, isSecond := s.resolve(b)
	names := []string{s.spell(a), s.spell(b)}
	if isFirst && isSecond && first.stored != second.stored && slices.Equal(first.path, second.path) {
		// That a value stays the same means the same for any type.
		names = []string{s.valueOf(first).name, s.valueOf(second).name}
	}
	slices.Sort(names)
	return s.between(a, b, names[0]+" == "+names[1])
}

// between is a comparison that has no model. Of two paths it is at least known when it is an error.
func (s scope) between(a, b ast.Expr, name string) verdict {
	first, isFirst := s.resolve(a)
	second, isSecond := s.resolve(b)
	if isFirst && isSecond {
		for _, kind := range []kinds{text, number, boolean, object, list} {
			if s.isPlain(first, kind) && s.isPlain(second, kind) {
				return given(and(s.isSet(first), s.isSet(second)), s.opaque("holds", name))
			}
		}
	}
	return s.unknown(name)
}

var conditions = []string{
	operators.LogicalNot, operators.LogicalAnd, operators.LogicalOr, operators.Equals, operators.NotEquals,
	operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals, operators.In, operators.Has,
}

func isCondition(e ast.Expr) bool { return slices.Contains(conditions, e.AsCall().FunctionName()) }

func (s scope) less(a, b ast.Expr) verdict {
	if limit, ok := celrule.Literal(b).(float64); ok {
		if v, ok := s.compareTo(a, isBelow, limit); ok {
			return v
		}
	} else if limit, ok := celrule.Literal(a).(float64); ok {
		if v, ok := s.compareTo(b, isAbove, limit); ok {
			return v
		}
	}
	return s.between(a, b, s.spell(a)+" < "+s.spell(b))
}

func (s scope) compareTo(e ast.Expr, t test, limit float64) (verdict, bool) {
	if r, ok := s.resolve(e); ok && s.isPlain(r, number) {
		return given(s.isSet(r), s.compare(s.valueOf(r), t, limit)), true
	}
	if !s.isCount(e) {
		return verdict{}, false
	}
	if t == isAbove {
		return s.counts(e, math.Floor(limit)+1), true
	}
	return s.counts(e, math.Ceil(limit)).not(), true
}

// isCount is true for a size, and for a sum such as (has(self.a) ? 1 : 0) + (has(self.b) ? 1 : 0).
func (s scope) isCount(e ast.Expr) bool {
	return e.AsCall().FunctionName() == "size" && len(celrule.Operands(e)) == 1 || counted(e) != nil
}

func counted(e ast.Expr) []ast.Expr {
	switch args := celrule.Operands(e); e.AsCall().FunctionName() {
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
	if parts := xslices.Map(counted(e), s.verdict); parts != nil {
		works := xslices.Map(parts, func(v verdict) *formula { return or(v.isTrue, v.isFalse) })
		return given(and(works...), atLeast(int(least), xslices.Map(parts, func(v verdict) *formula { return v.isTrue })...))
	}
	of := celrule.Operands(e)[0]
	if r, ok := s.resolve(of); ok && s.isPlain(r, text|list|object) && !isClosed(s.valueOf(r).node) {
		return given(s.isSet(r), s.hasSize(s.valueOf(r), least))
	}
	name := s.spell(of)
	return given(s.opaque("has a size", name), s.hasSize(s.computed(name), least))
}
