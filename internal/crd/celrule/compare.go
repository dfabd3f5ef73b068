package celrule

import (
	"fmt"
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/debug"
	"github.com/google/cel-go/common/operators"

	"github.com/convgen/convgen/internal/support/xslices"
)

// comparison says how a new rule judges converted objects.
type comparison struct {
	// acceptsAll is about the objects that the old rule accepted, and refusesAll about those that it refused.
	acceptsAll, refusesAll bool
}

// A row of the truth table has a bit for each variable.
type (
	row       uint32
	condition func(row) bool
)

// maxVariables bounds the table. A rule with more is not shown to be right.
const maxVariables = 20

// table is a truth table. Its variables are the fields that may be set, and the
// conditions that are neither logic nor a test for a field.
type table struct {
	removed Removed
	bits    map[string]row
	fields  []field
	tests   []*test
	others  map[string][]variant
}

// variant is one use of a condition that is not logic. inputs are the tests for fields in it.
type variant struct {
	inputs []condition
	bit    row
}

type field struct {
	place
	bit   row
	moves bool
}

// test asks for a field. It is true in a row that sets one of its bits.
type test struct {
	place
	converted bool
	bits      row
}

// compare tries every combination of set fields and other conditions.
func compare(old, next *rule, removed Removed) comparison {
	t := &table{removed: removed, bits: map[string]row{}, others: map[string][]variant{}}
	before, after := t.rule(old, false), t.rule(next, true)
	if len(t.bits) > maxVariables {
		return comparison{}
	}
	for _, test := range t.tests {
		test.bits = t.setting(test.place, test.converted)
	}
	overruled := t.overruled()
	result := comparison{acceptsAll: true, refusesAll: true}
	for r := range row(1) << len(t.bits) {
		switch was, is := before(r), after(r); {
		case was && !is:
			result.acceptsAll = false
		case !was && is && !overruled(r):
			result.refusesAll = false
		}
	}
	return result
}

func (t *table) rule(r *rule, converted bool) condition {
	holds := t.condition(r, r.root, converted)
	// self == oldSelf refuses no value, only a change.
	judgesValue := slices.ContainsFunc(r.uses(), func(u use) bool {
		return u.kind != unchanged || len(u.path) > len(r.at)
	})
	if len(r.at) <= blockDepth || r.isTransition() && !judgesValue {
		return holds
	}
	// A rule runs only where its field is set, and the move can set it.
	runs := t.test(place{path: r.at}, converted)
	return func(v row) bool { return !runs(v) || holds(v) }
}

func (t *table) condition(r *rule, e ast.Expr, converted bool) condition {
	if tested, ok := r.presenceTest(e); ok {
		return t.test(tested, converted)
	}
	if isConstant(e) {
		constant := isLiteral(e, true)
		return func(row) bool { return constant }
	}
	if !r.isLogic(e) {
		return t.other(r, e, converted)
	}
	args := xslices.Map(e.AsCall().Args(), func(arg ast.Expr) condition { return t.condition(r, arg, converted) })
	apply := logic[e.AsCall().FunctionName()]
	return func(v row) bool { return apply(args, v) }
}

// other gives a variable to a condition that is not logic. Two that differ only in
// their tests for fields, as in (has(a) ? 1 : 0) == 1, agree wherever those tests do.
func (t *table) other(r *rule, e ast.Expr, converted bool) condition {
	rest := factory.CopyExpr(e)
	var inputs []condition
	ast.PreOrderVisit(rest, ast.NewExprVisitor(func(part ast.Expr) {
		if r.onlyTests(part) {
			inputs = append(inputs, t.condition(r, part, converted))
			part.SetKindCase(literal(true))
		}
	}))
	name := debug.ToDebugString(rest)
	if converted && slices.ContainsFunc(r.scope().uses(rest, value), t.removed.changes) {
		name = "converted " + name
	}
	if t.others[name] == nil || inputs != nil {
		t.others[name] = append(t.others[name], variant{inputs, t.bit(fmt.Sprint(len(t.others[name]), name))})
	}
	variants := t.others[name]
	return func(v row) bool {
		first := slices.IndexFunc(variants, func(known variant) bool {
			return slices.EqualFunc(known.inputs, inputs, func(a, b condition) bool { return a(v) == b(v) })
		})
		return v&variants[first].bit != 0
	}
}

// onlyTests reports whether an expression depends on nothing but which fields are set.
func (r *rule) onlyTests(e ast.Expr) bool {
	if _, isTest := r.presenceTest(e); isTest || isConstant(e) {
		return true
	}
	return r.isLogic(e) && !slices.ContainsFunc(e.AsCall().Args(), func(arg ast.Expr) bool { return !r.onlyTests(arg) })
}

var logic = map[string]func(a []condition, v row) bool{
	operators.LogicalNot:  func(a []condition, v row) bool { return !a[0](v) },
	operators.LogicalAnd:  func(a []condition, v row) bool { return a[0](v) && a[1](v) },
	operators.LogicalOr:   func(a []condition, v row) bool { return a[0](v) || a[1](v) },
	operators.Equals:      func(a []condition, v row) bool { return a[0](v) == a[1](v) },
	operators.NotEquals:   func(a []condition, v row) bool { return a[0](v) != a[1](v) },
	operators.Conditional: func(a []condition, v row) bool { return a[0](v) && a[1](v) || !a[0](v) && a[2](v) },
}

// isLogic reports whether a boolean expression is an operator on booleans.
func (r *rule) isLogic(e ast.Expr) bool {
	operator := e.AsCall().FunctionName()
	if operator != operators.Equals && operator != operators.NotEquals {
		return logic[operator] != nil
	}
	return slices.ContainsFunc(e.AsCall().Args(), func(arg ast.Expr) bool {
		_, isTest := r.presenceTest(arg)
		return isTest || isConstant(arg) || r.isLogic(arg) && arg.AsCall().FunctionName() != operators.Conditional
	})
}

func (t *table) bit(name string) row {
	if _, known := t.bits[name]; !known {
		t.bits[name] = 1 << len(t.bits)
	}
	return t.bits[name]
}

// test adds the fields that decide whether a place is set, before or after the move.
func (t *table) test(p place, converted bool) condition {
	t.addField(p, t.removed.Covers(p.path))
	switch source := (place{p.old, Counterpart(p.path)}); {
	case t.removed.Covers(source.path):
		t.addField(source, true)
	case len(p.path) > blockDepth && t.removed.Overlaps(source.path):
		t.addField(place{p.old, source.path.Child("")}, true) // any removed field in that block
	}
	added := &test{place: p, converted: converted}
	t.tests = append(t.tests, added)
	return func(v row) bool { return v&added.bits != 0 }
}

func (t *table) addField(p place, moves bool) {
	name := "set " + p.path.String()
	if p.old {
		name = "was " + name
	}
	t.fields = append(t.fields, field{p, t.bit(name), moves})
}

// setting returns the bits of the fields at a place or below it.
func (t *table) setting(p place, converted bool) (bits row) {
	for _, f := range t.fields {
		arrives := converted && f.moves && within(Counterpart(f.path), p.path)
		if f.old == p.old && (arrives || within(f.path, p.path)) {
			bits |= f.bit
		}
	}
	return bits
}

// overruled is true where both blocks set a field. The move leaves one value, so
// an object that was refused for having both is rightly accepted.
func (t *table) overruled() condition {
	var pairs [][2]row
	for _, f := range t.fields {
		if f.moves {
			pairs = append(pairs, [2]row{f.bit, t.setting(place{f.old, Counterpart(f.path)}, false)})
		}
	}
	return func(v row) bool {
		return slices.ContainsFunc(pairs, func(pair [2]row) bool { return v&pair[0] != 0 && v&pair[1] != 0 })
	}
}
