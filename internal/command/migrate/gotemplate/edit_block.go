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
	last, open := s.last, s.row.before
	for !slices.Equal(last.after, open) {
		if last = last.below; last == nil || !last.isEmpty() {
			return nil, errBranches
		}
	}
	rows := e.between(s.row, last)
	isOutside := func(r *row) bool { return r.made == "" && commonLength(r.after, open) < len(open) }
	if slices.ContainsFunc(rows, isOutside) {
		return nil, errBranches
	}
	return rows, nil
}

// commentsAbove returns those that stand right above a row.
func (e *editor) commentsAbove(r *row) (comments []*row) {
	for r = r.above; r.isComment; r = r.above {
		comments = append(comments, r)
	}
	slices.Reverse(comments)
	return comments
}

// endOf returns the row after which a block can take another field, and that field's column.
func (e *editor) endOf(block *declaration.Node) (anchor *row, column int, err error) {
	if err := errors.Join(e.expand(block), e.makeRoom(block)); err != nil {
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
		last := e.places[child].last
		for last.below != nil && len(last.after) > len(open) && last.below.isEmpty() {
			last = last.below
		}
		ends = append(ends, last)
	}
	for _, r := range slices.Backward(ends) {
		if slices.Equal(r.after, open) && !e.endsTrimming(r) && !r.isShared {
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
	if slices.ContainsFunc(rows, e.endsTrimming) || e.trimmingAbove(rows[0]) != nil {
		return nil, errTrimming
	}
	if slices.ContainsFunc(rows, func(r *row) bool { return r.isShared }) {
		return nil, errors.New("an action on its line prints other fields")
	}
	item := e.places[e.places[n].parent]
	if _, isUnwrapped := e.replaced[item.head.start]; item.isItem && item.row == rows[0] && !isUnwrapped {
		e.replace(item.head, " ")
		if !e.goes(e.places[n].parent) {
			e.insertAfter(rows[0].above, madeRow(item.column+item.row.shift, "-"))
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
	none := &action{}
	alone := func(r *row) *action {
		if all := e.actionsIn(r.span); len(all) == 1 && r.isEmpty() && e.comment(r) == "" && !all[0].trimsRight {
			return all[0]
		}
		return none
	}
	for end := e.top.below; end != nil; end = end.below {
		closing := alone(end)
		if closing.keyword != "end" || end.isGone {
			continue
		}
		start, hasLost := end.above, false
		for ; start != e.top; start = start.above {
			if a := alone(start); a == closing.first || !start.isGone && a.first != closing.first {
				break
			}
			hasLost = hasLost || start.isGone
		}
		if hasLost && alone(start) == closing.first {
			for _, r := range e.between(start, end) {
				r.isGone = true
			}
		}
	}
}
