package kcl

import (
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/support/xslices"
)

// callee returns the lambda that a call is sure to run, or nil.
func (call *expr) callee() *expr {
	if value := call.head.variable().only(); call.is(callExpr) && value.is(lambdaExpr) {
		return value
	}
	return nil
}

// holderOf returns the variable that holds a lambda and nothing else, or nil.
func holderOf(lambda *expr) *variable {
	if v := lambda.parent.variable(); v.only() == lambda {
		return v
	}
	return nil
}

// callsOf returns the calls of a lambda, and whether it has some and can have no others in the package.
func callsOf(lambda *expr) (calls []*expr, areAll bool) {
	v := holderOf(lambda)
	if v == nil {
		return nil, false
	}
	for _, use := range v.uses {
		if use.parent.is(callExpr) && use.parent.head == use {
			calls = append(calls, use.parent)
		}
	}
	return calls, calls != nil && len(calls) == len(v.uses)
}

// results returns the statements that a lambda may end with.
func results(block *expr) []*expr {
	if block.args == nil {
		return nil
	}
	last := block.args[len(block.args)-1]
	if last.is(choiceExpr) {
		return xslices.FlatMap(last.args, results)
	}
	return []*expr{last}
}

// argumentFor returns what a call gives a parameter of its lambda, which may be the default or nil.
func (call *expr) argumentFor(param *expr) *expr {
	at := slices.Index(param.parent.params, param)
	for i, argument := range call.args {
		if argument.is(keywordExpr, param.head.text) {
			return argument.args[0]
		} else if i == at && !argument.is(keywordExpr) {
			return argument
		}
	}
	if param.args == nil {
		return nil
	}
	return param.args[0]
}

// isGetter reports whether a lambda is the usual get(value, "a.b.c", default): it splits its second parameter at
// the dots, and calls itself for the rest.
func isGetter(lambda *expr) bool {
	if lambda == nil || len(lambda.params) != 3 {
		return false
	}
	splits, recurs, hasFields := false, false, false
	lambda.walk(func(e *expr) {
		hasFields = hasFields || e.is(entryExpr)
		if !e.is(callExpr) {
			return
		}
		isPath := func(e *expr) bool { return e.is(nameExpr, lambda.params[1].head.text) }
		isDot := func(e *expr) bool { return e.is(stringExpr) && strings.Trim(e.text, `r"'\[]`) == "." }
		recurs = recurs || e.callee() == lambda
		splits = splits || e.head.is(selectorExpr, "split") && slices.ContainsFunc(e.args, isDot) &&
			(isPath(e.head.head) || isPath(e.args[0]))
	})
	return splits && recurs && !hasFields
}

// getter is a call of such a lambda.
type getter struct{ value, path, otherwise *expr }

func (p *Package) getterAt(call *expr) (g getter, isOne bool) {
	if !call.is(callExpr) {
		return g, false
	}
	lambda := call.callee()
	isOne, isKnown := p.getters[lambda]
	if !isKnown {
		isOne = isGetter(lambda)
		p.getters[lambda] = isOne
	}
	if isOne {
		g = getter{call.argumentFor(lambda.params[0]), call.argumentFor(lambda.params[1]), call.argumentFor(lambda.params[2])}
	}
	return g, g.value != nil && g.path != nil && g.otherwise != nil
}

// steps returns the names in a getter's path, with "" for a computed one. It is nil if the whole is computed.
func (g getter) steps() (steps []key) {
	if !g.path.is(stringExpr) {
		return nil
	}
	open, quotes := opening(g.path.text)
	start, end := g.path.start+len(open), g.path.end-len(quotes)
	for at := start; at <= end; at++ {
		isInHole := slices.ContainsFunc(g.path.holes, func(hole span) bool { return hole.contains(span{at, at + 1}) })
		if at < end && (isInHole || g.path.text[at-g.path.start] != '.') {
			continue
		}
		step := key{span{start, at}, g.path.text[start-g.path.start : at-g.path.start]}
		if strings.Contains(step.name, "${") {
			step.name = ""
		}
		steps, start = append(steps, step), at+1
	}
	return steps
}
