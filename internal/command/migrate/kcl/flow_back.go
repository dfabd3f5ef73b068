package kcl

import (
	"slices"

	"github.com/convgen/convgen/internal/support/xslices"
)

// isTraced reports whether every value of an expression has a trace, or is empty. Only then can an edit for
// those traces break nothing else.
func (f *flow) isTraced(e *expr, open map[*expr]bool) bool {
	if e == nil || open[e] || f.isStart[e] || f.builder.tops[e] != nil || e.isFalsy() {
		return e != nil
	}
	open[e] = true
	inputs, isKnown := f.inputs(e)
	return isKnown && (f.isReached[e] || !e.is(selectorExpr) && !e.is(indexExpr) && !e.is(callExpr)) &&
		!slices.ContainsFunc(inputs, func(input *expr) bool { return !f.isTraced(input, open) })
}

// inputs returns the expressions that a value comes from.
func (f *flow) inputs(e *expr) (inputs []*expr, isKnown bool) {
	g, isGetter := f.getterAt(e)
	switch {
	case isGetter:
		return []*expr{g.value, g.otherwise}, true
	case e.is(callExpr) && e.callee() != nil:
		return results(e.callee()), true
	case e.variable() != nil && !e.is(assignmentExpr):
		return inputsOf(e.variable())
	case e.is(selectorExpr), e.is(indexExpr), e.is(sliceExpr):
		return []*expr{e.head}, true
	case e.is(binaryExpr, "and"):
		return e.args[1:], true
	case e.is(binaryExpr, "|"): // what is merged in is judged as such
		inputs = xslices.Filter(e.args, func(operand *expr) bool { return f.isReached[operand] })
		return inputs, inputs != nil
	case e.is(configExpr):
		inputs = xslices.Filter(e.args, func(m *expr) bool { return m.is(spreadExpr) && f.isReached[m.args[0]] })
		return inputs, inputs != nil
	case e.is(listExpr):
		return e.members(), true
	}
	return e.args, e.is(parenExpr) || e.is(ternaryExpr) || e.is(spreadExpr) || e.is(binaryExpr, "or", "+")
}

func inputsOf(v *variable) (inputs []*expr, isKnown bool) {
	for _, d := range v.definitions {
		switch {
		case d.is(clauseExpr):
			inputs = append(inputs, d.head)
		case v.kind == parameter && slices.Contains(d.parent.params, d):
			calls, areAll := callsOf(d.parent)
			if !areAll {
				return nil, false
			}
			inputs = append(inputs, xslices.Map(calls, func(call *expr) *expr { return call.argumentFor(d) })...)
		case d.text != "|=" && len(keysOf(d.head)) == 1:
			inputs = append(inputs, d.args...)
		}
	}
	return inputs, v.kind != attribute
}
