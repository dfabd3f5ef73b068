package constraint

import (
	"math"
	"regexp"
	"slices"
	"time"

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
	if len(args) == 1 && name == "hasValue" {
		return s.hasValue(args[0])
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
		values := xslices.Map(b.AsList().Elements(), celrule.Literal)
		if values != nil && !slices.Contains(values, nil) {
			return s.isAmong(a, values...), true
		}
		return s.contains(celrule.Literal(a), b)
	}
	pattern, isText := celrule.Literal(b).(string)
	if around, ok := textTests[name]; ok {
		pattern = around[0] + regexp.QuoteMeta(pattern) + around[1]
	} else if _, err := regexp.Compile(pattern); err != nil || name != "matches" {
		return verdict{}, false
	}
	if !isText {
		return verdict{}, false
	}
	at, works := s.term(a, text)
	return whether(s.matches(at, pattern)).onlyIf(works), true
}

func (s scope) has(e ast.Expr) (verdict, bool) {
	r, ok := s.resolve(e)
	if !ok || len(r.path) == 0 {
		return s.hasValue(e)
	}
	if s.nodeOf(r.parent()).IsMap() { // a key counts also if its value is null
		return whether(s.present(r)).onlyIf(s.isSet(r.parent())), true
	}
	return whether(s.isSet(r)).onlyIf(s.isSet(r.parent())), true
}

func (s scope) isAmong(e ast.Expr, values ...any) verdict {
	at, works := s.term(e, anything|null)
	return whether(or(xslices.Map(values, func(v any) *formula { return s.equals(at, v) })...)).onlyIf(works)
}

func (s scope) equality(a, b ast.Expr) verdict {
	if celrule.Literal(a) != nil {
		a, b = b, a
	}
	_, isNumber := celrule.Literal(b).(float64)
	switch {
	case isCondition(a) || isCondition(b) || s.variables[a.AsIdent()].condition != nil:
		other := s.verdict(b)
		return choose(s.verdict(a), other, other.not())
	case isNumber && isCount(a):
		return s.less(a, b).not().and(s.less(b, a).not())
	case celrule.Literal(b) != nil:
		return s.isAmong(a, celrule.Literal(b))
	}
	if same, works := s.staysTheSame(a, b); same != nil {
		return whether(same).onlyIf(works)
	}
	if v, ok := s.equalOptionals(a, b); ok {
		return v
	}
	names := xslices.Sorted([]string{s.spell(a), s.spell(b)})
	return s.between(a, b, "==", s.opaque(names[0], "==", names[1]))
}

// staysTheSame is nil unless the two are a value and its stored one. It means the same also where a type widens.
func (s scope) staysTheSame(a, b ast.Expr) (same, works *formula) {
	first, isFirst := s.resolve(a)
	second, isSecond := s.resolve(b)
	if !isFirst || !isSecond || first.stored == second.stored || !slices.Equal(first.path, second.path) {
		return nil, nil
	}
	works = and(s.isSet(first), s.isSet(second))
	first.stored = true
	if s.sources(first) == nil { // it has its default in both
		return always, works
	}
	if first.next && differs(s.valueOf(first).node, s.nodeOf(first), typedFormat) { // 1h was the same as 60m
		return nil, nil
	}
	return s.same(s.valueOf(first)), works
}

// between is a comparison that has no model. Of two paths it is at least known when it is an error.
func (s scope) between(a, b ast.Expr, operator string, holds *formula) verdict {
	first, isFirst := s.resolve(a)
	second, isSecond := s.resolve(b)
	for _, kind := range []kinds{text, number, boolean, object, list} {
		if isFirst && isSecond && s.isPlain(first, kind) && s.isPlain(second, kind) {
			return whether(holds).onlyIf(and(s.isSet(first), s.isSet(second)))
		}
	}
	return whether(holds).onlyIf(s.opaque("works", operator, xslices.Sorted([]string{s.spell(a), s.spell(b)})))
}

var conditions = []string{
	operators.LogicalNot, operators.LogicalAnd, operators.LogicalOr, operators.Equals, operators.NotEquals,
	operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals, operators.In, operators.Has,
}

func isCondition(e ast.Expr) bool { return slices.Contains(conditions, e.AsCall().FunctionName()) }

func (s scope) less(a, b ast.Expr) verdict {
	if limit, ok := limitIn(b); ok {
		return s.compareTo(a, isBelow, limit)
	}
	if limit, ok := limitIn(a); ok {
		return s.compareTo(b, isAbove, limit)
	}
	first, second := s.spell(a), s.spell(b)
	holds := and(s.opaque(first, "<", second), not(s.opaque(second, "<", first)))
	if same, _ := s.staysTheSame(a, b); same != nil {
		holds = and(holds, not(same))
	}
	return s.between(a, b, "<", holds)
}

// limitIn also takes a duration as its seconds. Nothing can be compared with both.
func limitIn(e ast.Expr) (float64, bool) {
	if args := celrule.Children(e); e.AsCall().FunctionName() == "duration" && len(args) == 1 {
		text, _ := celrule.Literal(args[0]).(string)
		duration, err := time.ParseDuration(text)
		return duration.Seconds(), err == nil
	}
	limit, ok := celrule.Literal(e).(float64)
	return limit, ok
}

func (s scope) compareTo(e ast.Expr, t test, limit float64) verdict {
	switch {
	case !isCount(e):
		at, works := s.term(e, number)
		return whether(s.compare(at, t, limit)).onlyIf(works)
	case t == isAbove:
		return s.counts(e, math.Floor(limit)+1)
	}
	return s.counts(e, math.Ceil(limit)).not()
}
