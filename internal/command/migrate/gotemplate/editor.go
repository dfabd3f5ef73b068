package gotemplate

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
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
}

type replacement struct {
	end  int
	text string
}

// editor holds the edits of one text, all in the offsets of the old one.
type editor struct {
	*Template
	plan *declaration.Plan
	// rows are in their new order.
	rows     []*row
	replaced map[int]replacement
	// converted are the actions whose values go through a change.
	converted map[*action]*conversion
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
		if isDone {
			return e.print()
		}
	}
}

func (t *Template) newEditor() *editor {
	for _, r := range t.rows {
		r.edits = edits{}
	}
	return &editor{
		Template: t, rows: slices.Clone(t.rows), replaced: map[int]replacement{},
		converted: map[*action]*conversion{}, places: maps.Clone(t.syntax),
	}
}

// apply edits in place first, so that what moves takes those edits along.
func (e *editor) apply() (ok bool) {
	if name := e.DefineOf(e.plan.Root); name != "" && slices.Contains(slices.Concat(e.Fragments, e.Options.Fragments), name) {
		e.plan.Refuse(e.plan.Root, "what includes %s adds to it, or may point into it; %s", name, "migrate both by hand")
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
	e.removeEmptiedConditions()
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

// between returns the rows from one to another.
func (e *editor) between(first, last *row) []*row {
	start := slices.Index(e.rows, first)
	return e.rows[start : max(start, slices.Index(e.rows, last))+1]
}

func (e *editor) insertAfter(anchor *row, rows ...*row) {
	e.rows = slices.Insert(e.rows, slices.Index(e.rows, anchor)+1, rows...)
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
	return e.endsTrimming(r) || slices.ContainsFunc(e.actionsIn(r.span), func(a *action) bool {
		function, width := a.indentation()
		body := e.text[a.body.start:a.body.end]
		hasLines := strings.Contains(body, "indent") || strings.Contains(body, `\n`) || strings.Contains(body, "`")
		startsRow := a.start == r.content.start && (a.template != "" || a.trimsLeft)
		return a.isOutput() && width == nil && (function != "" || hasLines || startsRow)
	})
}

func (e *editor) print() string {
	var lines []string
	for _, r := range e.rows {
		text, end := e.printRow(r), e.newline
		if r.made == "" && r.lead == 0 && r.end < len(e.text) {
			end = e.text[r.end:r.end+strings.IndexByte(e.text[r.end:]+"\n", '\n')] + "\n"
		}
		switch {
		case r.isGone || strings.TrimSpace(text) == "" && !r.isEmpty():
		case r.joins:
			lines[len(lines)-1] = strings.TrimRight(lines[len(lines)-1], " \r\n") + " " + strings.TrimSpace(text) + end
		default:
			lines = append(lines, text+end)
		}
	}
	text := strings.Join(lines, "")
	if !strings.HasSuffix(e.text, "\n") {
		return strings.TrimSuffix(text, e.newline)
	}
	return text
}

func (e *editor) printRow(r *row) string {
	var out strings.Builder
	out.WriteString(strings.Repeat(" ", r.lead) + r.made)
	shift, actions := r.shift, e.actionsIn(r.span)
	for at := r.start; at < r.end; {
		for len(actions) > 0 && actions[0].start < at {
			actions = actions[1:]
		}
		next, isReplaced := e.replaced[at]
		switch {
		case at == r.hole.start && r.hole.end > at:
			next.end = r.hole.end
		case isReplaced:
			out.WriteString(e.shifted(next.text, r.shift))
		case len(actions) > 0 && actions[0].start == at:
			next.end = actions[0].end
			out.WriteString(e.printAction(actions[0], r))
			if function, _ := actions[0].indentation(); function == "indent" && at == r.content.start &&
				!actions[0].isTrimmed() && !actions[0].trimsLeft {
				shift = 0 // its width has moved instead
			}
		default:
			next.end = at + 1
			out.WriteByte(e.text[at])
		}
		at = next.end
	}
	return indented(out.String(), shift)
}

func (e *editor) printAction(a *action, r *row) string {
	_, width := a.indentation()
	if c := e.converted[a]; c != nil {
		return e.printConversion(a, c, r)
	}
	if width == nil || r.shift == 0 {
		return e.text[a.start:a.end]
	}
	start := int(width.Pos)
	return e.text[a.start:start] + strconv.Itoa(int(width.Int64)+r.shift) + e.text[start+len(width.Text):a.end]
}

// shifted moves a text's lines after the first.
func (e *editor) shifted(text string, by int) string {
	lines := strings.SplitAfter(text, "\n")
	for i := 1; i < len(lines); i++ {
		lines[i] = indented(lines[i], by)
	}
	return strings.Join(lines, "")
}

func indented(line string, by int) string {
	content := strings.TrimLeft(line, " ")
	if strings.TrimSpace(content) == "" {
		return line
	}
	return strings.Repeat(" ", max(len(line)-len(content)+by, 0)) + content
}
