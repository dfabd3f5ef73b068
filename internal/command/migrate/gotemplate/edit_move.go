package gotemplate

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/support/xslices"
)

// move makes all the moves into a block at the first of them, since they share blocks and conditions.
func (e *editor) move(first declaration.Edit) error {
	moves := xslices.Filter(e.plan.Edits, func(other declaration.Edit) bool {
		return other.Op == declaration.Move && other.Into == first.Into
	})
	if moves[0].Node != first.Node {
		return nil
	}
	for n := first.Into; n != nil; n = e.places[n].parent {
		if e.leaves(n) {
			return errors.New("that block moves too")
		}
	}
	isAlways := func(m declaration.Edit) bool { return m.Node.Beyond(first.Into) == nil }
	if len(first.Into.Children) == 0 && !slices.ContainsFunc(moves, isAlways) {
		return errors.New("that block would be null without it")
	}
	for _, m := range moves {
		if err := e.expand(e.places[m.Node].parent); err != nil {
			return err
		}
	}
	anchor, column, err := e.endOf(first.Into)
	if err != nil {
		return err
	}
	a := &arrival{editor: e, anchor: anchor, open: anchor.after}
	err = a.write(moves, 0, column)
	a.enter(anchor.after, column)
	e.insertAfter(anchor, a.rows...)
	return err
}

// arrival is the rows that a block gains.
type arrival struct {
	*editor
	anchor *row
	rows   []*row
	// open are the conditions around the next row.
	open []*action
}

// write takes moves that share so many of their names.
func (a *arrival) write(moves []declaration.Edit, depth, column int) error {
	for len(moves) > 0 {
		m := moves[0]
		if len(m.Names) == depth+1 {
			if err := a.field(m, column); err != nil {
				return err
			}
			moves = moves[1:]
			continue
		}
		shares := func(other declaration.Edit) bool {
			return len(other.Names) > depth+1 && other.Names[depth] == m.Names[depth]
		}
		inside, common := xslices.Filter(moves, shares), a.places[m.Node].row.before
		for _, other := range inside {
			common = common[:commonLength(common, a.places[other.Node].row.before)]
		}
		a.enter(common, column)
		a.rows = append(a.rows, madeRow(column, m.Names[depth]+":"))
		if err := a.write(inside, depth+1, column+a.step()); err != nil {
			return err
		}
		a.enter(common, column+a.step())
		moves = slices.DeleteFunc(slices.Clone(moves), shares)
	}
	return nil
}

func commonLength(a, b []*action) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}

// enter closes and opens conditions, so that just these are open.
func (a *arrival) enter(open []*action, column int) {
	write := func(body string) { a.rows = append(a.rows, madeRow(column, a.Left+"- "+body+" "+a.Right)) }
	for common := commonLength(a.open, open); len(a.open) > common; {
		last := len(a.open) - 1
		if last == common && last < len(open) && open[last].previous == a.open[last] { // its else
			write(a.text[open[last].body.start:open[last].body.end])
			a.open = open[:last+1]
			break
		}
		write("end")
		a.open = a.open[:last]
	}
	for _, arm := range open[len(a.open):] {
		for _, each := range arm.chain() {
			write(a.text[each.body.start:each.body.end])
		}
	}
	a.open = open
}

// chain returns the if and each else up to an action.
func (a *action) chain() []*action {
	if a.previous == nil {
		return []*action{a}
	}
	return append(a.previous.chain(), a)
}

func (a *arrival) field(m declaration.Edit, column int) error {
	rows, err := a.takeOut(m.Node)
	if err != nil {
		return err
	}
	open := rows[0].before
	if commonLength(open, a.anchor.after) < len(a.anchor.after) {
		return errBranches
	}
	if err := a.checkVariables(rows, open[len(a.anchor.after):]); err != nil {
		return err
	}
	if name := m.Names[len(m.Names)-1]; name != m.Node.Name {
		err = a.rename(m.Node, name)
	}
	comments := a.commentsOf(m.Node, column)
	if err := errors.Join(err, a.shiftRows(rows, column-a.columnNow(m.Node), a.columnNow(m.Node))); err != nil {
		return err
	}
	a.enter(open, column)
	a.rows = append(a.rows, comments...)
	for _, r := range rows {
		a.rows = append(a.rows, new(*r))
		r.isGone = true
	}
	return nil
}

// commentsOf takes those above a field, and those of the blocks that go once it has left.
func (a *arrival) commentsOf(n *declaration.Node, column int) (comments []*row) {
	if parent := a.places[n].parent; a.goes(parent) {
		comments = a.commentsOf(parent, column)
		r := a.places[parent].row
		if r != a.places[n].row && !r.isGone && a.comment(r) != "" && len(r.before) == len(r.after) {
			comments, r.isGone = append(comments, madeRow(column, a.comment(r))), true
		}
	}
	for _, r := range a.commentsAbove(a.places[n].row) {
		if !r.isGone && !a.endsTrimming(r) {
			comment := new(*r)
			comment.shift, r.isGone = column-r.column, true
			comments = append(comments, comment)
		}
	}
	return comments
}

// goes reports whether a node or one around it is removed.
func (e *editor) goes(n *declaration.Node) bool {
	return n != nil && (e.leaves(n) || e.goes(e.places[n].parent))
}

var (
	variable = regexp.MustCompile(`\$\w+`)
	mutates  = regexp.MustCompile(`\b(set|unset|merge|mergeOverwrite|mustMerge|mustMergeOverwrite)\s`)
)

// checkVariables sees that rows, and the conditions that go with them, mean the same at the anchor.
func (a *arrival) checkVariables(rows []*row, conditions []*action) error {
	headers := xslices.FlatMap(conditions, (*action).chain)
	moved := slices.Concat(headers, xslices.FlatMap(rows, func(r *row) []*action { return a.actionsIn(r.span) }))
	if len(moved) == 0 {
		return nil
	}
	var used []string
	passed := span{min(a.anchor.end, moved[0].start), max(a.anchor.end, moved[len(moved)-1].end)}
	for _, each := range moved {
		used = append(used, variable.FindAllString(a.text[each.start:each.end], -1)...)
	}
	for _, other := range a.actionsIn(passed) {
		if other.pipe == nil {
			continue
		}
		isAssignment := other.keyword == "" && len(other.pipe.Decl) > 0
		if mutates.MatchString(other.pipe.String()) || isAssignment && slices.Contains(moved, other) {
			return fmt.Errorf("%s would run in another order", a.text[other.start:other.end])
		}
		for _, declared := range other.pipe.Decl {
			if slices.Contains(used, declared.Ident[0]) && !slices.Contains(moved, other) {
				return fmt.Errorf("%s is set between the two places", declared)
			}
		}
	}
	return nil
}
