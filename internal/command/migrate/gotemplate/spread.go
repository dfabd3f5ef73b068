package gotemplate

import (
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/support/xslices"
)

// outputsAlone returns the actions that print in a span, if it has nothing else but space and silent actions.
func (t *Template) outputsAlone(at span) []*action {
	if strings.Trim(t.maskedAt(at), masks+" \t") != "" {
		return nil
	}
	return xslices.Filter(t.actionsIn(at), (*action).isOutput)
}

// cutSpreads parts a value from the actions behind it that start lines, at its key's column or left of that.
func (t *Template) cutSpreads(at span, column int) (value span, spreads []*action) {
	for _, a := range t.actionsIn(at) {
		if _, width := a.indentation(); !a.isOutput() || !a.startsLines() || width == nil || int(width.Int64) > column {
			continue
		}
		text := strings.TrimRight(t.masked[at.start:a.start], " \t"+string(silentMask))
		if spreads = t.outputsAlone(span{a.start, at.end}); spreads != nil && text != "" {
			return span{at.start, at.start + len(text)}, spreads
		}
	}
	return at, nil
}

// readSpreads takes actions that print whole lines.
func (r *reader) readSpreads(row *row, outputs []*action) {
	for _, a := range outputs {
		column, isKnown := r.columnOf(row, a)
		define := r.Options.Defines[a.template]
		if !a.printsAsItIs() {
			define.outline = nil
		}
		add := func(parent *declaration.Node) *syntax {
			s := &syntax{column: column, value: a.span}
			if isKnown {
				s.action = a
			}
			r.adopt(parent, row, &declaration.Node{Form: declaration.Spread, Outline: define.outline}, s)
			return s
		}
		if define.startsDocument && column == 0 {
			r.endDocument()
		}
		r.included = append(r.included, a.template)
		switch {
		case r.continues(column, "") || !isKnown && len(r.open) > 1 && r.isInBlockScalar():
			r.extend(row)
		case !isKnown:
			for _, n := range r.open {
				if !r.syntax[n].hasValue() && n.Form != declaration.Spread {
					add(n)
				}
			}
		case len(r.open) > 0 || r.define != nil:
			r.closeUpTo(row, column, !define.hasFields() && r.mayBeItems(a, column))
			parent := r.open[len(r.open)-1]
			add(parent)
			if r.syntax[parent].column == column && followsItems(parent) && !define.hasItems() {
				add(r.syntax[parent].parent).mayBeItems = true
			}
			r.extend(row)
		}
	}
}

// mayBeItems reports whether a key at a column has no fields yet, so that an action's lines there may be its list.
// They are not if it has items, and a condition that the action is not in.
func (r *reader) mayBeItems(a *action, column int) bool {
	spread := &declaration.Node{Branches: branches(a.open)}
	return slices.ContainsFunc(r.open, func(n *declaration.Node) bool {
		isDeeper := func(child *declaration.Node) bool { return r.syntax[child].column > column }
		return r.syntax[n].column == column && !slices.ContainsFunc(n.Children, isDeeper) &&
			(n.Children == nil || n.Beyond(spread) == nil)
	})
}

// followsItems reports whether a list may have an item before its last child, and so may have ended there.
func followsItems(list *declaration.Node) bool {
	last := len(list.Children) - 1
	return slices.ContainsFunc(list.Children[:last], func(n *declaration.Node) bool {
		return !n.Excludes(list.Children[last])
	})
}

// columnOf returns where the lines that an action prints start.
func (r *reader) columnOf(row *row, a *action) (column int, isKnown bool) {
	define, isDefined := r.Options.Defines[a.template]
	function, width := a.indentation()
	switch {
	case a.isTrimmed() && !a.trimsLeft:
		return row.column, true
	case width != nil && (function == "nindent" || a.trimsLeft):
		return int(width.Int64) + define.column, true
	case width != nil:
		return row.column + int(width.Int64) + define.column, true
	case function == "" && isDefined && (a.trimsLeft || define.column > 0):
		return define.column, true
	}
	return row.column, function == "" && !a.trimsLeft && (row.column > 0 || isDefined || len(r.open) == 0)
}
