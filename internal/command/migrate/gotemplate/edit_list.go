package gotemplate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
)

// step is how much deeper than its key the declaration has a block's fields.
func (e *editor) step() int {
	for _, n := range e.plan.Root.Children {
		if n.Form == declaration.Object && len(n.Children) > 0 && !e.syntax[n].isFlow && n.Children[0].Name != "" {
			return max(e.syntax[n.Children[0]].column-e.syntax[n].column, 1)
		}
	}
	return 2
}

func (e *editor) unwrap(list *declaration.Node) error {
	if s := e.syntax[list]; s.isFlow {
		item := e.syntax[list.Children[0]].value
		e.replaceAround(span{s.value.start, item.start})
		e.replaceAround(span{item.end, s.value.end})
		return nil
	}
	for _, item := range list.Children {
		if err := e.limitLoops(list, item); err != nil {
			return err
		}
		if err := e.unwrapItem(list, item); err != nil {
			return err
		}
	}
	return nil
}

// replaceAround takes the brackets and commas out of what stands around an item, and on one line the space too.
func (e *editor) replaceAround(at span) {
	if !strings.Contains(e.maskedAt(at), "\n") {
		e.replace(at, "")
		return
	}
	for line := range strings.Lines(e.maskedAt(at)) {
		for i, c := range []byte(line[:commentStart(line)]) {
			if strings.IndexByte("[],", c) >= 0 {
				e.replace(span{at.start + i, at.start + i + 1}, "")
			}
		}
		at.start += len(line)
	}
}

func (e *editor) unwrapItem(list, item *declaration.Node) error {
	s, key := e.syntax[item], e.syntax[list]
	rows, column := e.between(s.row, s.last), e.columnNow(list)+e.step()
	isSpread := item.Form == declaration.Spread
	if isSpread && e.columnNow(item) > e.columnNow(list) {
		return nil
	}
	// The space that takes the dash's place would be trimmed too.
	if above := e.trimmingAbove(s.row); above != nil && (s.action == nil || !s.action.startsLines()) {
		if !above.isEmpty() {
			return errTrimming
		}
		actions := e.actionsIn(above.span)
		e.untrimmed[actions[len(actions)-1]], s.row.isUntrimmed = true, true
	}
	if isSpread {
		return e.shiftRows(rows, column-e.columnNow(item), 0)
	}
	e.replace(s.head, " ")
	now := s.column + s.value.start - s.head.start + s.row.shift
	if !s.hasValue() && len(item.Children) > 0 {
		now = e.columnNow(item.Children[0])
	}
	_ = e.shiftRows(rows, column-now, now) // where it is not possible, the item is only deeper than others
	isPlain := func(a *action) bool {
		function, _ := a.indentation()
		return a.isOutput() && function == "" && !a.trimsLeft
	}
	s.row.joins = s.hasValue() && s.row == s.last && len(e.between(key.row, s.row)) == 2 && e.comment(key.row) == "" &&
		!slices.ContainsFunc(e.actionsIn(span{key.row.start, s.row.end}), func(a *action) bool { return !isPlain(a) })
	return nil
}

// limitLoops has a loop that makes the item end after its first, which is all that the conversion takes.
func (e *editor) limitLoops(list, item *declaration.Node) error {
	s := e.syntax[item]
	start := max(s.head.start, s.value.start)
	open := e.openAt(start)
	isLoop := func(a *action) bool { return a.first.keyword == "range" && a.start > e.syntax[list].head.start }
	at := slices.IndexFunc(open, func(a *action) bool { return isLoop(a) && a == a.first })
	if at < 0 {
		return nil
	}
	loop, closing := open[at], open[len(open)-1].next
	switch {
	case slices.ContainsFunc(open[at+1:], isLoop):
		return errors.New("it is made in several loops")
	case s.last.content.end > closing.start:
		return errBranches
	case closing != loop.next && loop.next.trimsRight:
		return errTrimming
	}
	for _, a := range e.actionsIn(span{loop.end, loop.next.start}) {
		switch {
		case a.pipe != nil && (a.pipe.IsAssign || mutates.MatchString(a.pipe.String())):
			return fmt.Errorf("%s would not run for every item", e.text[a.start:a.end])
		case a.keyword == "continue" && a.start > start && a.start < closing.start:
			return errBranches
		}
	}
	e.breaks[closing] = true
	return nil
}

func (e *editor) wrap(n *declaration.Node) error {
	s := e.syntax[n]
	switch {
	case s.isFlow || s.inFlow || s.hasValue() && s.row == s.last && !strings.ContainsAny(e.maskedAt(s.value), "[]{},"):
		e.insertAround(s.value, "[", "]")
		return nil
	case s.hasValue() && s.row == s.last:
		e.insertAround(s.value, e.newline+strings.Repeat(" ", s.column)+"- ", "")
		return nil
	case s.hasValue():
		return errors.New("its value has several lines")
	}
	// The item is null where none of its fields is there.
	e.plan.Open = e.plan.Open || !slices.ContainsFunc(n.Children, func(field *declaration.Node) bool {
		return field.Beyond(n) == nil && field.Form != declaration.Spread
	})
	first := n.Children[0]
	inner, column := e.syntax[first], e.columnNow(n)
	if inner.row == s.row { // nindent starts its lines
		e.replace(span{inner.value.start - 1, inner.value.start}, e.newline+strings.Repeat(" ", s.column)+"- ")
		return nil
	}
	by := max(column+2-e.columnNow(first), 0)
	if err := e.shiftRows(e.between(s.row, s.last)[1:], by, e.columnNow(first)); err != nil {
		return err
	}
	if first.Form != declaration.Spread && first.Beyond(n) == nil && inner.column >= 2 && !e.leaves(first) &&
		e.trimmingAbove(inner.row) == nil && e.text[inner.head.start-2:inner.head.start] == "  " {
		e.replace(span{inner.head.start - 2, inner.head.start}, "- ")
		return nil
	}
	e.insertAfter(s.row, madeRow(column, "-"))
	return nil
}

// insertAround replaces a span's first and last byte, with whatever edit they have.
func (e *editor) insertAround(at span, before, after string) {
	first, isReplaced := e.replaced[at.start]
	if !isReplaced {
		first = replacement{at.start + 1, e.text[at.start : at.start+1]}
	}
	e.replace(span{at.start, first.end}, before+first.text)
	if first.end >= at.end {
		e.replace(at, before+first.text+after)
		return
	}
	e.replace(span{at.end - 1, at.end}, e.text[at.end-1:at.end]+after)
}

// leaves reports whether the plan takes a node out of its block.
func (e *editor) leaves(n *declaration.Node) bool {
	return slices.ContainsFunc(e.plan.Edits, func(edit declaration.Edit) bool {
		return edit.Node == n && (edit.Op == declaration.Move || edit.Op == declaration.Remove)
	})
}
