package celrule

import (
	"maps"
	"regexp"
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// place is a value in the object, or with old in the object before the update.
type place struct {
	old  bool
	path fieldpath.Path
}

// use is what an expression does with a place.
type use struct {
	place
	kind useKind
}

type useKind int

const (
	value     useKind = iota // anything but the others
	outline                  // has(), size(), or going through its items
	unchanged                // comparing it with its old value
)

// scope has the variables that stand for places.
type scope map[string]place

func (r *rule) scope() scope { return scope{"self": {false, r.at}, "oldSelf": {true, r.at}} }

func (r *rule) uses() []use { return r.scope().uses(r.root, value) }

func (r *rule) isTransition() bool {
	return slices.ContainsFunc(r.uses(), func(u use) bool { return u.old })
}

// presenceTest returns the one field that has() or hasValue() asks for.
func (r *rule) presenceTest(e ast.Expr) (place, bool) {
	name, args := e.AsCall().FunctionName(), Children(e)
	if name != operators.Has && name != "hasValue" || len(args) != 1 {
		return place{}, false
	}
	tested, indexes, ok := r.scope().resolve(args[0])
	return tested, ok && len(indexes) == 0
}

// selectsFromResult reports whether the rule takes a field of that name from anything but a path from self or oldSelf.
func (r *rule) selectsFromResult(name string) (found bool) {
	ast.PostOrderVisit(r.root, ast.NewExprVisitor(func(e ast.Expr) {
		_, _, isPath := r.scope().resolve(e)
		found = found || !isPath && Selected(e) == name
	}))
	return found
}

// Selected returns the field that an expression selects, or "".
func Selected(e ast.Expr) string {
	if e.AsCall().FunctionName() != operators.OptSelect {
		return unescape(e.AsSelect().FieldName())
	}
	field, _ := e.AsCall().Args()[1].AsLiteral().Value().(string)
	return unescape(field)
}

// resolve follows selections and indexes from a variable. It also returns the indexes' expressions.
func (s scope) resolve(e ast.Expr) (found place, indexes []ast.Expr, ok bool) {
	name, args := e.AsCall().FunctionName(), Children(e)
	if e.Kind() == ast.IdentKind {
		found, ok = s[e.AsIdent()]
		return found, nil, ok
	}
	var step fieldpath.Path
	switch {
	case Selected(e) != "":
		step = step.Child(Selected(e))
	case name == operators.Index, name == operators.OptIndex:
		step, indexes = step.With(fieldpath.EveryItem), args[1:]
	case name != "value" || len(args) != 1:
		return place{}, nil, false
	}
	found, earlier, ok := s.resolve(args[0])
	return place{found.old, found.path.With(step...)}, slices.Concat(earlier, indexes), ok
}

// uses lists the places that an expression names. as is what happens to its own result.
func (s scope) uses(e ast.Expr, as useKind) (found []use) {
	if p, indexes, ok := s.resolve(e); ok {
		return append(s.usesOfAll(indexes, value), use{p, as})
	}
	args := Children(e)
	switch e.AsCall().FunctionName() {
	case operators.Has, "hasValue", "size":
		return s.usesOfAll(args, outline)
	case operators.Equals, operators.NotEquals:
		a, aIndexes, aKnown := s.resolve(args[0])
		b, bIndexes, bKnown := s.resolve(args[1])
		if aKnown && bKnown && len(aIndexes)+len(bIndexes) == 0 && a.old != b.old && slices.Equal(a.path, b.path) {
			return s.usesOfAll(args, unchanged)
		}
	case operators.All, operators.Exists, operators.ExistsOne, "existsOne":
		if len(args) >= 3 {
			return s.usesOfLoop(args[0], args[1:len(args)-1], args[len(args)-1:], outline)
		}
	case operators.Map:
		if len(args) >= 3 {
			return s.usesOfLoop(args[0], args[1:2], args[2:], outline)
		}
	case operators.Filter:
		if len(args) == 3 {
			return s.usesOfLoop(args[0], args[1:2], args[2:], as) // its result has the items themselves
		}
	}
	// Other macros take their target as a value, which covers what their variables read.
	return s.usesOfAll(args, value)
}

func (s scope) usesOfAll(expressions []ast.Expr, as useKind) []use {
	return xslices.FlatMap(expressions, func(e ast.Expr) []use { return s.uses(e, as) })
}

// usesOfLoop binds the last variable to the items. A map's key counts as its value, which errs on the safe side.
func (s scope) usesOfLoop(list ast.Expr, variables, body []ast.Expr, as useKind) []use {
	inner := maps.Clone(s)
	for _, variable := range variables {
		delete(inner, variable.AsIdent())
	}
	if p, _, ok := s.resolve(list); ok {
		inner[variables[len(variables)-1].AsIdent()] = place{p.old, p.path.With(fieldpath.EveryItem)}
	} else {
		as = value
	}
	return append(s.uses(list, as), inner.usesOfAll(body, value)...)
}

// Children returns an expression's operands. A method's receiver comes first.
func Children(e ast.Expr) []ast.Expr {
	return xslices.Map(ast.NavigateExpr(nil, e).Children(), func(child ast.NavigableExpr) ast.Expr { return child })
}

var (
	escape  = regexp.MustCompile(`__[^_]+__`)
	escaped = map[string]string{"__underscores__": "__", "__dot__": ".", "__dash__": "-", "__slash__": "/"}
)

// unescape undoes Kubernetes' spelling of a property that is no CEL identifier.
func unescape(name string) string {
	return escape.ReplaceAllStringFunc(name, func(match string) string {
		if text, ok := escaped[match]; ok {
			return text
		}
		return match[2 : len(match)-2] // a keyword
	})
}
