package kcl

import (
	"slices"

	"github.com/convgen/convgen/internal/support/xslices"
)

// unwrapRead edits an expression that gave a list of one, and now gives its item. It takes out the index where it
// sees all that is done with the list, and otherwise puts the list back. It is false if it can do neither.
func (r *rewriter) unwrapRead(list *expr) bool {
	g, isGetter := r.getterAt(list)
	switch {
	case r.isPathOfGetter(list): // it cannot go through a list
		return false
	case list.parent.is(assignmentExpr) && list.parent.head == list: // the value is the declaration's
		return true
	case r.dropIndexes(list, g.otherwise):
		return true
	case list.isTarget() || isGetter && !g.otherwise.isFalsy():
		return false
	case list.parent.is(clauseExpr) || list.parent.is(binaryExpr, "or") && list.parent.args[0] == list ||
		list.parent.is(binaryExpr, "+") || isCounted(list):
		r.surround(list.span, "[block for block in [", "] if block]")
	default:
		r.replace(list.span, func() string {
			text := r.render(list.span)
			return "([" + text + "] if " + text + " else " + text + ")"
		})
	}
	return len(r.commentsIn(list.span)) == 0
}

// dropIndexes is false unless a list, or the variable that holds it, is only tested and asked for its first item.
func (r *rewriter) dropIndexes(list, otherwise *expr) bool {
	value := list.inParens()
	if value.parent.is(binaryExpr, "or") && value.parent.args[0] == value && otherwise == nil && !value.isTest() {
		value, otherwise = value.parent.inParens(), value.other()
	}
	hasEmptyItem := otherwise.is(listExpr) && len(otherwise.args) == 1 && otherwise.args[0].is(configExpr) &&
		otherwise.args[0].isFalsy()
	uses := []*expr{value}
	if v := value.parent.variable(); v.only() == value && value.parent.annotation == "" && v.name != "items" {
		uses = xslices.Map(v.uses, (*expr).inParens)
	}
	isOther := func(use *expr) bool { return !isFirstItem(use) && (hasEmptyItem || !isTested(use)) }
	if otherwise != nil && !otherwise.isFalsy() && !hasEmptyItem || slices.ContainsFunc(uses, isOther) {
		return false
	}
	if otherwise.is(listExpr) {
		r.put(otherwise.span, "{}")
	}
	for _, use := range xslices.Filter(uses, isCounted) {
		if otherwise == nil { // an empty list is now missing
			r.surround(use.span, "", " or {}")
		}
	}
	for _, use := range xslices.Filter(uses, isFirstItem) {
		index, before, after := use.parent, "", ""
		outer := index.inParens().parent
		isSelected := (outer.is(selectorExpr) || outer.is(indexExpr)) && outer.head == index.inParens()
		hasDefault := outer.is(binaryExpr, "or") && outer.args[0] == index.inParens()
		if index.isOptional && !isSelected && !hasDefault && !index.isTest() && !hasEmptyItem && !outer.is(spreadExpr) {
			before, after = "(", " or None)" // as ?[0] gave, where the block is Undefined
			if standsAlone(index) {
				before, after = "", " or None"
			}
		}
		r.replace(index.span, func() string { return before + r.render(use.span) + after })
	}
	return true
}

func isFirstItem(list *expr) bool {
	return list.parent.is(indexExpr) && list.parent.head == list && list.parent.args[0].is(literalExpr, "0")
}

func isCounted(list *expr) bool {
	return list.parent.is(callExpr) && list.parent.head.is(nameExpr, "len")
}

// isTested is isTest that also takes len(list) > 0.
func isTested(list *expr) bool {
	count := list.parent
	if !isCounted(list) {
		return list.isTest()
	}
	return count.isTest() || count.parent.is(binaryExpr, ">", "==", "!=") && count.parent.args[1].is(literalExpr, "0")
}

// standsAlone reports whether anything can take an expression's place without parentheses.
func standsAlone(e *expr) bool {
	switch e.parent.kind {
	case entryExpr, assignmentExpr, callExpr:
		return e.parent.head != e
	case parenExpr:
		return e.parent.annotation == ""
	default:
		return e.parent.is(listExpr) || e.parent.is(keywordExpr) || e.parent.is(lambdaExpr)
	}
}
