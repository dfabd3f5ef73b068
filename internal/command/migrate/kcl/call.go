package kcl

import (
	"slices"

	"github.com/convgen/convgen/internal/support/xslices"
)

// callee returns the lambda that a call is sure to run, or nil.
func (e *expr) callee() *expr {
	if value := e.head.variable().only(); e.is(callExpr) && value.is(lambdaExpr) {
		return value
	}
	return nil
}

// called returns the call that e is the function of, or e.
func (e *expr) called() *expr {
	if e.parent.is(callExpr) && e.parent.head == e {
		return e.parent
	}
	return e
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
func (e *expr) argumentFor(param *expr) *expr {
	at := slices.Index(param.parent.params, param)
	for i, argument := range e.args {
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

// isUnused reports whether an offset is in a lambda that a whole program has, and never calls.
func (p *Package) isUnused(offset int) bool {
	f := p.fileAt(offset)
	isAround := func(statement *expr) bool { return statement.contains(span{offset, offset}) }
	statement := xslices.Find(f.body.args, isAround)
	if !statement.is(assignmentExpr) || p.folders[f.path].variables["items"] == nil && p.folder != "" {
		return false
	}
	return statement.variable().only().is(lambdaExpr) && statement.variable().uses == nil
}
