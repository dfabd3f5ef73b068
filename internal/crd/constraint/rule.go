package constraint

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/crd/celrule"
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

func (v verdict) works() *formula { return or(v.isTrue, v.isFalse) }

// onlyIf is an error unless something holds.
func (v verdict) onlyIf(works *formula) verdict {
	return verdict{and(works, v.isTrue), and(works, v.isFalse)}
}

func whether(holds *formula) verdict { return verdict{holds, not(holds)} }

func choose(condition, then, otherwise verdict) verdict {
	a, b := then.onlyIf(condition.isTrue), otherwise.onlyIf(condition.isFalse)
	return verdict{or(a.isTrue, b.isTrue), or(a.isFalse, b.isFalse)}
}

func (p *problem) unknown(text string) verdict {
	return whether(p.opaque("holds", text)).onlyIf(p.opaque("works", text))
}

// scope reads one rule.
type scope struct {
	*problem
	variables map[string]variable
}

// variable stands for a path, or for what one of the other fields says.
type variable struct {
	reference
	// isKey is for the key of the map's value at the path, and isOptional for oldSelf under optionalOldSelf.
	isKey, isOptional bool
	// isOpaque is for a value that has no path.
	isOpaque bool
	// condition is for an item of a list such as [has(self.a), has(self.b)].
	condition *verdict
	// name, if set, is how it is spelled.
	name string
}

// rule says that a rule does not refuse the value at a path.
func (p *problem) rule(self reference, rule apiextensionsv1.ValidationRule) *formula {
	e, err := celrule.Parse(rule.Rule)
	if err != nil {
		return p.opaque(p.valueOf(self).name, rule.Rule)
	}
	s, runs := scope{p, map[string]variable{"self": {reference: self}}}, p.isSet(self)
	stored := variable{reference: reference{self.path, true, self.next}}
	stored.isOptional = rule.OptionalOldSelf != nil && *rule.OptionalOldSelf
	switch {
	case !celrule.IsTransition(e):
	case self.stored || p.isStating && !p.valueOf(self).isCorrelated:
		return always
	case stored.isOptional:
		s.variables["oldSelf"] = stored
	default:
		s.variables["oldSelf"], runs = stored, and(runs, p.isSet(stored.reference))
	}
	return implies(runs, s.verdict(e).isTrue)
}

func (s scope) verdict(e ast.Expr) verdict {
	if value, ok := celrule.Literal(e).(bool); ok {
		return whether(constant(value))
	}
	if condition := s.variables[e.AsIdent()].condition; condition != nil {
		return *condition
	}
	args := celrule.Children(e)
	switch e.AsCall().FunctionName() {
	case operators.LogicalNot:
		return s.verdict(args[0]).not()
	case operators.LogicalAnd:
		return s.verdict(args[0]).and(s.verdict(args[1]))
	case operators.LogicalOr:
		return s.verdict(args[0]).or(s.verdict(args[1]))
	case operators.Conditional:
		return choose(s.verdict(args[0]), s.verdict(args[1]), s.verdict(args[2]))
	}
	if v, ok := s.withOptional(e); ok {
		return v
	}
	switch name := e.AsCall().FunctionName(); {
	case name == operators.NotEquals:
		return s.equality(args[0], args[1]).not()
	case name == operators.Equals:
		return s.equality(args[0], args[1])
	case name == operators.All && len(args) == 3:
		return s.loop(args).all()
	case name == operators.Exists && len(args) == 3:
		return s.loop(args).exists()
	case name == operators.ExistsOne && len(args) == 3:
		return s.loop(args).counts(1).and(s.loop(args).counts(2).not())
	}
	if v, ok := s.test(e.AsCall().FunctionName(), args); ok {
		return v
	}
	if r, ok := s.resolve(e); ok && s.isPlain(r, boolean) {
		return whether(s.equals(s.valueOf(r), true)).onlyIf(s.isSet(r))
	}
	return s.unknown(s.spell(e))
}

// resolve follows selections from a variable.
func (s scope) resolve(e ast.Expr) (reference, bool) {
	if v, ok := s.variables[e.AsIdent()]; ok {
		return v.reference, !v.isKey && !v.isOptional && !v.isOpaque && v.condition == nil
	}
	args := celrule.Children(e)
	if e.AsCall().FunctionName() == "value" && len(args) == 1 {
		r, _, ok := s.optional(args[0])
		return r, ok
	}
	if len(args) == 0 || e.Kind() != ast.SelectKind && e.AsCall().FunctionName() != operators.Index {
		return reference{}, false
	}
	r, ok := s.resolve(args[0])
	if !ok {
		return r, false
	}
	switch n := s.nodeOf(r); {
	case e.Kind() == ast.SelectKind && n.IsObject() && len(n.Fields) > 0:
		return r.child(celrule.Selected(e)), true
	case e.Kind() == ast.SelectKind:
		return r.child(e.AsSelect().FieldName()), n.IsMap()
	case !n.IsMap():
		return r, false
	}
	if key := s.variables[args[1].AsIdent()]; key.isKey && key.name == "" {
		return key.reference, key.stored == r.stored && slices.Equal(key.path, r.path.With(fieldpath.EveryKey))
	}
	name, isText := celrule.Literal(args[1]).(string)
	return r.child(name), isText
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

// term returns the place of an expression's value, and when it has one. A test applies only to the wanted types.
func (s scope) term(e ast.Expr, wanted kinds) (at *place, works *formula) {
	if r, ok := s.resolve(e); ok && s.isPlain(r, wanted) {
		return s.valueOf(r), s.isSet(r)
	}
	if v := s.variables[e.AsIdent()]; v.isKey {
		return s.keyOf(s.valueOf(v.parent())), always
	}
	name := s.spell(e)
	if value := celrule.Literal(e); value != nil {
		at = s.computed("the value of "+name, anything)
		s.facts = append(s.facts, s.equals(at, value))
		return at, s.is(at, wanted)
	}
	at = s.computed("the value of "+name, anything|null)
	return at, and(s.opaque("works", name), s.is(at, wanted))
}
