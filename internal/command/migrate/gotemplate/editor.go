package gotemplate

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
)

// edits are what becomes of a row.
type edits struct {
	// shift moves it by so many columns.
	shift int
	// lead is the indentation of a row that is made from a part of another, or from made.
	lead int
	made string
	// hole is a part of it that other rows have taken.
	hole span
	// joins puts it at the end of the row above.
	isGone, joins bool
	// isUntrimmed says that its indentation now counts.
	isUntrimmed bool
	// above and below are its neighbours in the new text.
	above, below *row
}

type replacement struct {
	end  int
	text string
}

// editor holds the edits of one text, all in the offsets of the old one.
type editor struct {
	*Template
	plan *declaration.Plan
	// top is above the first row.
	top      *row
	replaced map[int]replacement
	// converted are the actions whose values go through a change.
	converted map[*action]*conversion
	// breaks are the actions that get a break before them, and untrimmed those that lose the - at their end.
	breaks, untrimmed map[*action]bool
	// variable is one that the text does not have.
	variable string
	// places has the nodes that now have rows of their own.
	places map[*declaration.Node]*syntax
}

// Edit returns the text with the edits of the plans. It refuses a plan whose edits cannot be made.
func (t *Template) Edit(plans []*declaration.Plan) string {
	for {
		e, isDone := t.newEditor(), true
		for _, e.plan = range plans {
			if !e.plan.IsRefused() && !e.apply() {
				isDone = false // its first edits are made, so the others start again
			}
		}
		if !isDone {
			continue
		}
		e.removeEmptiedConditions()
		text := e.print()
		if _, err := t.parse(text); err != nil {
			for _, plan := range slices.DeleteFunc(slices.Clone(plans), (*declaration.Plan).IsRefused) {
				plan.Refuse(plan.Root, "the rewritten template would not parse; %s", "migrate it by hand")
			}
			return t.text
		}
		return text
	}
}

func (t *Template) newEditor() *editor {
	for _, r := range t.rows {
		r.edits = edits{}
	}
	e := &editor{
		Template: t, top: &row{edits: edits{isGone: true}}, replaced: map[int]replacement{},
		converted: map[*action]*conversion{}, breaks: map[*action]bool{}, untrimmed: map[*action]bool{},
		variable: FreeVariable(t.text, "$migrated"), places: maps.Clone(t.syntax),
	}
	e.insertAfter(e.top, t.rows...)
	return e
}

// apply edits in place first, so that what moves takes those edits along.
func (e *editor) apply() (ok bool) {
	if name := e.DefineOf(e.plan.Root); name != "" && e.isFragment(name, e.plan.Root) {
		e.plan.Refuse(e.plan.Root, "what includes %s adds to it, or may point into it; migrate both by hand", name)
		return false
	}
	e.plan.Open = e.plan.Open || e.hasAlias(e.plan.Root)
	edits := slices.Clone(e.plan.Edits)
	slices.SortStableFunc(edits, func(a, b declaration.Edit) int { return cmp.Compare(e.rank(a), e.rank(b)) })
	for _, edit := range edits {
		var err error
		switch edit.Op {
		case declaration.Set:
			err = e.set(edit.Node, edit.Value)
		case declaration.Unwrap:
			err = e.unwrap(edit.Node)
		case declaration.Wrap:
			err = e.wrap(edit.Node)
		case declaration.Convert:
			err = e.convert(edit)
		case declaration.Rename:
			err = e.rename(edit.Node, edit.Names[0])
		case declaration.Move:
			err = e.move(edit)
		case declaration.Add:
			err = e.add(edit)
		case declaration.Remove:
			err = e.remove(edit.Node)
		}
		if err != nil {
			what := edit.String()
			if edit.Op == declaration.Convert {
				what = "convert the value for " + edit.Path.String()
			}
			e.plan.Refuse(edit.Node, "convgen cannot %s: %v", what, err)
			return false
		}
	}
	return true
}

// rank has outer blocks gain their fields first, since inner ones may end on the same row.
func (e *editor) rank(edit declaration.Edit) (rank int) {
	switch {
	case edit.Op < declaration.Move:
		return int(edit.Op) - int(declaration.Move)
	case edit.Op == declaration.Remove:
		return math.MaxInt
	}
	for n := cmp.Or(edit.Into, edit.Node); n != nil; n = e.syntax[n].parent {
		rank++
	}
	return rank
}

func (e *editor) replace(at span, text string) { e.replaced[at.start] = replacement{at.end, text} }

// between returns the rows from one to another, or only the first if the other is not below it.
func (e *editor) between(first, last *row) (rows []*row) {
	for r := first; r != nil; r = r.below {
		if rows = append(rows, r); r == last {
			return rows
		}
	}
	return rows[:1]
}

func (e *editor) insertAfter(anchor *row, rows ...*row) {
	for _, r := range rows {
		if r.above, r.below = anchor, anchor.below; r.below != nil {
			r.below.above = r
		}
		anchor.below, anchor = r, r
	}
}

// trimmingAbove returns the row that takes away the indentation of another, or nil.
func (e *editor) trimmingAbove(r *row) *row {
	above := r.above
	for above != e.top && above.made == "" && strings.TrimSpace(e.text[above.start:above.end]) == "" {
		above = above.above
	}
	if !e.endsTrimming(above) {
		return nil
	}
	return above
}

func madeRow(column int, text string) *row { return &row{edits: edits{lead: column, made: text}} }

// columnNow returns where a node's key or dash is after the edits so far.
func (e *editor) columnNow(n *declaration.Node) int {
	return e.places[n].column + e.places[n].row.shift
}

var errIndentation = errors.New("an action there decides its own indentation")

// shiftRows moves all or none. Comments and silent actions that are left of a column stay.
func (e *editor) shiftRows(rows []*row, by, from int) error {
	if by != 0 && slices.ContainsFunc(rows, e.isRigid) {
		return errIndentation
	}
	for _, r := range rows {
		if !r.isEmpty() || r.made != "" || r.column+r.shift >= from {
			r.shift += by
		}
	}
	return nil
}

// isRigid reports whether a row's output would not follow its indentation.
func (e *editor) isRigid(r *row) bool {
	return r.isShared || e.endsTrimming(r) || slices.ContainsFunc(e.actionsIn(r.span), func(a *action) bool {
		function, width := a.indentation()
		body := e.text[a.body.start:a.body.end]
		hasLines := strings.Contains(body, "indent") || strings.Contains(body, `\n`) || strings.Contains(body, "`")
		startsRow := a.start == r.content.start && (a.template != "" || a.trimsLeft)
		return a.isOutput() && width == nil && (function != "" || hasLines || startsRow)
	})
}
