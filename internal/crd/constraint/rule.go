package constraint

import (
	"maps"
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/crd/celrule"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// verdict says when an expression is true, and when false. Where it is neither it is an error, and fails its rule.
type verdict struct{ isTrue, isFalse *formula }

func (v verdict) not() verdict { return verdict{v.isFalse, v.isTrue} }

// As in CEL, false on one side is enough, also if the other is an error.
func (v verdict) and(w verdict) verdict {
	return verdict{and(v.isTrue, w.isTrue), or(v.isFalse, w.isFalse)}
}

func (v verdict) or(w verdict) verdict { return v.not().and(w.not()).not() }

// given is the verdict of a condition that is an error unless something holds.
func given(works, holds *formula) verdict { return verdict{and(works, holds), and(works, not(holds))} }

// scope reads one rule. Its variables are those that stand for paths.
type scope struct {
	*problem
	variables map[string]reference
}

// rule says that a rule does not refuse the value at a path.
func (p *problem) rule(self reference, rule apiextensionsv1.ValidationRule) *formula {
	e, err := celrule.Parse(rule.Rule)
	if err != nil {
		return p.opaque(p.valueOf(self).name, rule.Rule)
	}
	s, runs := scope{p, map[string]reference{"self": self}}, p.isSet(self)
	stored := reference{self.path, true, self.next}
	switch {
	case !celrule.IsTransition(e):
	case p.isStating && !p.valueOf(self).isCorrelated:
		return always
	case rule.OptionalOldSelf != nil && *rule.OptionalOldSelf:
		s.variables["optional oldSelf"] = stored
	default:
		s.variables["oldSelf"], runs = stored, and(runs, p.isSet(stored))
	}
	return implies(runs, s.verdict(e).isTrue)
}

func (s scope) verdict(e ast.Expr) verdict {
	if value, ok := celrule.Literal(e).(bool); ok {
		return given(always, constant(value))
	}
	if r, ok := s.resolve(e); ok && s.isPlain(r, boolean) {
		return given(s.isSet(r), s.equals(s.valueOf(r), true))
	}
	args := celrule.Operands(e)
	switch name := e.AsCall().FunctionName(); {
	case name == operators.LogicalNot:
		return s.verdict(args[0]).not()
	case name == operators.LogicalAnd:
		return s.verdict(args[0]).and(s.verdict(args[1]))
	case name == operators.LogicalOr:
		return s.verdict(args[0]).or(s.verdict(args[1]))
	case name == operators.Conditional:
		return choose(s.verdict(args[0]), s.verdict(args[1]), s.verdict(args[2]))
	case name == operators.NotEquals:
		return s.equality(args[0], args[1]).not()
	case name == operators.Equals:
		return s.equality(args[0], args[1])
	case name == operators.All && len(args) == 3:
		return s.loop(args, false)
	case name == operators.Exists && len(args) == 3:
		return s.loop(args, true).not()
	}
	if v, ok := s.test(e.AsCall().FunctionName(), args); ok {
		return v
	}
	return s.unknown(s.spell(e))
}

func choose(condition, then, otherwise verdict) verdict {
	return verdict{
		or(and(condition.isTrue, then.isTrue), and(condition.isFalse, otherwise.isTrue)),
		or(and(condition.isTrue, then.isFalse), and(condition.isFalse, otherwise.isFalse)),
	}
}

func (p *problem) unknown(text string) verdict {
	return given(p.opaque("works", text), p.opaque("holds", text))
}

// loop reads list.all(x, condition), or with negated list.all(x, !condition).
func (s scope) loop(args []ast.Expr, negated bool) verdict {
	name := s.spellCall(map[bool]string{false: operators.All, true: operators.Exists}[negated], args, nil)
	r, ok := s.resolve(args[0])
	if !ok || !s.nodeOf(r).IsList() || !s.isPlain(r, list) {
		return s.unknown(name)
	}
	if s.sources(r) == nil && s.present(r) == never {
		return verdict{never, never}
	}
	inner := scope{s.problem, maps.Clone(s.variables)}
	inner.variables[args[1].AsIdent()] = r.with(fieldpath.EveryItem)
	every := s.forAll(s.valueOf(r), name, func() verdict {
		if negated {
			return inner.verdict(args[2]).not()
		}
		return inner.verdict(args[2])
	})
	return verdict{and(s.isSet(r), every.isTrue), and(s.isSet(r), every.isFalse)}
}

// forAll judges a list by its one item that has a place. The goal's first loop over a list chooses that to be the
// worst item, which then decides alone. Any other loop must hold for that item, and for the others.
func (p *problem) forAll(at *place, name string, ofItem func() verdict) verdict {
	name = at.name + name
	item := at.item(p)
	if known, ok := p.loops[name]; ok || item == nil {
		return map[bool]verdict{true: known, false: p.unknown(name)}[ok]
	}
	decides := !p.isStating && !item.isChosen
	item.isChosen = true
	v := given(always, not(p.hasSize(at, 1))).or(ofItem())
	if !decides {
		return v.and(given(always, not(p.hasSize(at, 2))).or(p.unknown(name)))
	}
	p.loops[name] = v
	return v
}

// resolve follows selections from a variable.
func (s scope) resolve(e ast.Expr) (reference, bool) {
	if e.Kind() == ast.SelectKind {
		r, ok := s.resolve(e.AsSelect().Operand())
		if !ok {
			return r, false
		}
		if n := s.nodeOf(r); n.IsObject() && len(n.Fields) > 0 {
			return r.child(celrule.Selected(e)), true
		} else if n.IsMap() {
			return r.child(e.AsSelect().FieldName()), true
		}
		return r, false
	}
	r, ok := s.variables[e.AsIdent()]
	return r, ok
}

// isPlain reports whether CEL sees a value as JSON has it, with one of these types and never as null.
func (s scope) isPlain(r reference, wanted kinds) bool {
	n, at := s.nodeOf(r), s.valueOf(r)
	if n == nil || slices.Contains(typedFormats, n.Props.Format) || (kindsOf(n)|at.kinds)&^null&^wanted != 0 {
		return false
	}
	// A field that is null counts as absent, and no rule runs on a null.
	return !n.IsNullable() || len(r.path) == 0 || s.nodeOf(r.parent()).Field(r.path[len(r.path)-1].Name) != nil
}

// typedFormats make a string something else in CEL.
var typedFormats = []string{"byte", "date", "date-time", "duration"}

func (s scope) literals(e ast.Expr) ([]any, bool) {
	values := xslices.Map(e.AsList().Elements(), celrule.Literal)
	return values, e.Kind() == ast.ListKind && !slices.Contains(values, nil)
}
