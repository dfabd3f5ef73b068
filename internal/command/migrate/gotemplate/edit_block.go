package gotemplate

import (
	"errors"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/support/xslices"
)

var (
	errTrimming = errors.New("an action there ends in -, and so joins lines")
	errBranches = errors.New("a condition or a loop starts or ends in the middle of it")
)

// expand puts the fields of a mapping in flow style on rows of their own, as those around it.
func (e *editor) expand(n *declaration.Node) error {
	s := e.places[n]
	if s.inFlow {
		if err := e.expand(s.parent); err != nil {
			return err
		}
		s = e.places[n]
	}
	if !s.isFlow {
		return nil
	}
	isUnwrapped := slices.ContainsFunc(e.plan.Edits, func(edit declaration.Edit) bool {
		return edit.Op == declaration.Unwrap && edit.Node == n
	})
	if strings.Contains(e.maskedAt(s.value), "\n") || s.row.joins ||
		n.Form == declaration.List && !isUnwrapped && !e.goes(n) {
		return errors.New("it is in flow style")
	}
	expanded := *s
	expanded.isFlow, e.places[n] = false, &expanded
	if s.row.hole == (span{}) {
		s.row.hole = span{len(strings.TrimRight(e.masked[:s.value.start], " ")), s.value.end}
	}
	for _, child := range n.Children {
		inner := *e.places[child]
		inner.inFlow, inner.row, inner.last, inner.column = false, s.row, s.row, s.column
		if !inner.isItem { // an item stands for its list
			inner.column += e.step()
			at := span{inner.head.start, inner.value.end}
			inner.row = &row{span: at, content: at, before: s.row.after, after: s.row.after, column: inner.column}
			inner.row.lead, inner.row.shift, inner.last = inner.column, s.row.shift, inner.row
			e.insertAfter(expanded.last, inner.row)
			e.grow(n, expanded.last, inner.row)
		}
		e.places[child] = &inner
	}
	return nil
}

// grow makes a row the last of a node and of those around it, where another was.
func (e *editor) grow(n *declaration.Node, old, next *row) {
	for ; n != nil && e.places[n].last == old; n = e.places[n].parent {
		if e.places[n] == e.syntax[n] {
			e.places[n] = new(*e.syntax[n])
		}
		e.places[n].last = next
	}
}

// extent returns a node's rows, with those that close the conditions in it.
func (e *editor) extent(n *declaration.Node) ([]*row, error) {
	s := e.places[n]
	first, last := slices.Index(e.rows, s.row), slices.Index(e.rows, s.last)
	for !slices.Equal(e.rows[last].after, s.row.before) {
		if last++; last == len(e.rows) || !e.rows[last].isEmpty() {
			return nil, errBranches
		}
	}
	rows := e.rows[first : last+1]
	isOutside := func(r *row) bool {
		return r.made == "" && (len(r.after) < len(s.row.before) || !slices.Equal(r.after[:len(s.row.before)], s.row.before))
	}
	if slices.ContainsFunc(rows, isOutside) {
		return nil, errBranches
	}
	return slices.Clone(rows), nil
}

// commentsAbove returns those that stand right above a row.
func (e *editor) commentsAbove(r *row) []*row {
	end := slices.Index(e.rows, r)
	start := end
	for start > 0 && e.rows[start-1].isComment {
		start--
	}
	return slices.Clone(e.rows[start:end])
}

// endOf returns the row after which a block can take another field, and that field's column.
func (e *editor) endOf(block *declaration.Node) (anchor *row, column int, err error) {
	if err := e.expand(block); err != nil {
		return nil, 0, err
	}
	s := e.places[block]
	column, open := e.columnNow(block)+e.step(), e.openAt(max(s.head.start, s.value.start, s.row.content.start))
	if len(block.Children) > 0 {
		column = e.columnNow(block.Children[0])
	}
	ends := []*row{s.row}
	if len(block.Children) > 0 && e.places[block.Children[0]].row == s.row {
		ends = nil
	}
	for _, child := range block.Children {
		if child.Form == declaration.Spread {
			break
		}
		last := slices.Index(e.rows, e.places[child].last)
		for last+1 < len(e.rows) && len(e.rows[last].after) > len(open) && e.rows[last+1].isEmpty() {
			last++
		}
		ends = append(ends, e.rows[last])
	}
	for _, r := range slices.Backward(ends) {
		if slices.Equal(r.after, open) && !e.endsTrimming(r) {
			return r, column, nil
		}
	}
	return nil, 0, errors.New("its block has no line after which a field is always in place")
}

// takeOut returns a field's rows, which start at its key. An item that starts with it keeps its dash.
func (e *editor) takeOut(n *declaration.Node) ([]*row, error) {
	if err := e.expand(e.places[n].parent); err != nil {
		return nil, err
	}
	rows, err := e.extent(n)
	if err != nil {
		return nil, err
	}
	above := slices.Index(e.rows, rows[0]) - 1
	if slices.ContainsFunc(rows, e.endsTrimming) || above >= 0 && e.endsTrimming(e.rows[above]) {
		return nil, errTrimming
	}
	item := e.places[e.places[n].parent]
	if _, isUnwrapped := e.replaced[item.head.start]; item.isItem && item.row == rows[0] && !isUnwrapped {
		e.replace(item.head, " ")
		if !e.goes(e.places[n].parent) {
			e.insertAfter(e.rows[above], madeRow(item.column+item.row.shift, "-"))
		}
	}
	return rows, nil
}

// remove keeps the comments, and any statement.
func (e *editor) remove(n *declaration.Node) error {
	rows, err := e.takeOut(n)
	for _, r := range xslices.Filter(rows, func(r *row) bool { return !r.isEmpty() && !r.isGone }) {
		if len(r.before) != len(r.after) {
			return errBranches
		}
		if comment := e.comment(r); comment != "" {
			e.insertAfter(r, madeRow(e.columnNow(n), comment))
		}
		r.isGone = true
	}
	return err
}

// removeEmptiedConditions takes out each if and with from which all has moved.
func (e *editor) removeEmptiedConditions() {
	alone := func(r *row) *action {
		if actions := e.actionsIn(r.span); len(actions) == 1 && r.isEmpty() && e.comment(r) == "" && !actions[0].trimsRight {
			return actions[0]
		}
		return &action{}
	}
	for end, r := range e.rows {
		closing := alone(r)
		if closing.keyword != "end" || r.isGone {
			continue
		}
		start, hasLost := end-1, false
		for ; start >= 0; start-- {
			inner := e.rows[start]
			if a := alone(inner); a == closing.first || !inner.isGone && a.first != closing.first {
				break
			}
			hasLost = hasLost || inner.isGone
		}
		for i := start; i <= end && hasLost && alone(e.rows[max(start, 0)]) == closing.first; i++ {
			e.rows[i].isGone = true
		}
	}
}
