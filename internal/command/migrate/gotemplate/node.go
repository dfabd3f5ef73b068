package gotemplate

import (
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
)

// syntax is where a node is in the text.
type syntax struct {
	parent *declaration.Node
	// row is its first and last its last with content. column is that of its key or its dash.
	row, last *row
	column    int
	// head is its key or its dash, and value what follows, unless that is a block. A root has neither.
	head, value span
	// inFlow says that it is between brackets, and isFlow that its value has them.
	isItem, inFlow, isFlow, isAlias bool
	// action gives a computed value or a spread, if one does so alone.
	action *action
	// mayBeItems says that a spread is either fields of its parent, or more items of the list above it.
	mayBeItems bool
}

func (s *syntax) hasValue() bool { return s.value.start < s.value.end }

// reader makes nodes of the rows.
type reader struct {
	*Template
	// open are the nodes that the next row may be in, from the root.
	open []*declaration.Node
	// column is that of the root's keys, and define the named template that the root is in.
	column int
	define *action
	noted  map[*action]bool
	// included are the named templates in the document at hand.
	included []string
}

func (t *Template) readNodes() {
	t.roots, t.Fragments, t.syntax, t.Defines = nil, nil, map[*declaration.Node]*syntax{}, map[string]Define{}
	for _, a := range t.actions {
		if a.keyword == "define" {
			t.Defines[a.template] = Define{}
		}
	}
	defer t.noteUses()
	r := &reader{Template: t, noted: map[*action]bool{}}
	for _, row := range t.rows {
		var define *action
		if open := t.openAt(row.content.start); len(open) > 0 && open[0].keyword == "define" {
			define = open[0]
		}
		switch {
		case define != r.define && !row.isEmpty():
			r.endDocument()
			r.define = define
			r.read(row)
		case !row.isEmpty():
			r.read(row)
		case strings.HasPrefix(t.comment(row), "#") && r.continues(row.column, "") && r.isInBlockScalar():
			r.extend(row)
		}
	}
	r.endDocument()
}

func (r *reader) read(row *row) {
	r.joinEmpty(row)
	at, column := row.content, row.column
	if outputs := r.outputsAlone(at); outputs != nil {
		r.readSpreads(row, outputs)
		return
	}
	if r.continues(column, r.maskedAt(at)) {
		r.extend(row)
		return
	}
	if marker.MatchString(r.maskedAt(at)) {
		if r.define != nil && !r.noted[r.define] && len(r.open) == 0 {
			r.Defines[r.define.template] = Define{startsDocument: true}
		}
		r.endDocument()
		return
	}
	for dash := dashText.FindString(r.maskedAt(at)); dash != ""; dash = dashText.FindString(r.maskedAt(at)) {
		r.enter(row, &declaration.Node{}, &syntax{column: column, head: span{at.start, at.start + 1}, isItem: true})
		at.start, column = at.start+len(dash), column+len(strings.ReplaceAll(dash, string(silentMask), ""))
	}
	if key := keyText.FindStringSubmatch(r.maskedAt(at)); key != nil {
		n := &declaration.Node{Name: r.literal(span{at.start, at.start + len(key[1])}).Text()}
		if strings.ContainsAny(key[1], masks) || key[1] == "<<" {
			n.Name, n.Form = "", declaration.Spread
		} else if n.Name == "" { // a number, or the like
			n.Name = key[1]
		}
		r.enter(row, n, &syntax{column: column, head: span{at.start, at.start + len(key[1])}})
		at.start += len(key[0])
	} else if at == row.content {
		r.closeUpTo(row, column, false)
	}
	r.readValue(row, r.trimmed(at))
}

// joinEmpty gives the [] of `{{- else }} []` a column in the value that it goes behind.
func (r *reader) joinEmpty(row *row) {
	actions, text := r.actionsIn(span{row.start, row.content.start}), r.maskedAt(row.content)
	if len(actions) == 0 || !actions[0].trimsLeft || text != "[]" && text != "{}" {
		return
	}
	arm := &declaration.Node{Branches: branches(r.openAt(row.content.start))}
	for _, n := range slices.Backward(r.open) {
		if !n.Excludes(arm) {
			row.column = r.syntax[n].column + 1
			return
		}
	}
}

// readValue takes the rest of a row for the innermost node.
func (r *reader) readValue(row *row, at span) {
	at.start += len(properties.FindString(r.maskedAt(at)))
	n := r.open[len(r.open)-1]
	outputs := r.outputsAlone(at)
	switch {
	case at.start == at.end:
	case outputs != nil && outputs[0].startsLines() && n.Form != declaration.Spread:
		r.readSpreads(row, outputs)
	case n.Children != nil || len(r.open) == 1: // it is no YAML, unless an action makes it so
		r.enter(row, &declaration.Node{Form: declaration.Spread}, &syntax{column: row.column, value: at})
	default:
		s := r.syntax[n]
		value, spreads := r.cutSpreads(at, s.column)
		s.value, row.isShared = value, spreads != nil
		r.extend(row)
		r.readSpreads(row, spreads)
	}
}

// continues reports whether a row at a column is more of the innermost node's value.
func (r *reader) continues(column int, content string) bool {
	if len(r.open) < 2 {
		return false
	}
	n := r.open[len(r.open)-1]
	s := r.syntax[n]
	closesFlow := strings.IndexAny(content, "]}") == 0
	return (s.hasValue() || n.Form == declaration.Spread) && (column > s.column || closesFlow)
}

func (r *reader) isInBlockScalar() bool {
	return strings.IndexAny(r.maskedAt(r.syntax[r.open[len(r.open)-1]].value), "|>") == 0
}

// extend makes a row the last of the open nodes.
func (r *reader) extend(row *row) {
	s := r.syntax[r.open[len(r.open)-1]]
	if s.hasValue() && row.content.end > s.value.end && !row.isShared {
		s.value.end = row.content.end
		if r.isInBlockScalar() {
			s.value.end = row.end
		}
	}
	for _, n := range r.open {
		r.syntax[n].last = row
	}
}

// closeUpTo leaves open the node that holds what starts at a column. A list may stand at its key's column.
func (r *reader) closeUpTo(row *row, column int, isItem bool) {
	if len(r.open) > 0 && column < r.column {
		r.endDocument()
	}
	if len(r.open) == 0 {
		root := &declaration.Node{Line: row.line, Branches: branches(r.openAt(row.content.start))}
		r.syntax[root] = &syntax{row: row, last: row, column: -1}
		r.open, r.roots, r.column = []*declaration.Node{root}, append(r.roots, root), column
	}
	for {
		n := r.open[len(r.open)-1]
		s := r.syntax[n]
		takesItem := isItem && !s.isItem && !s.hasValue() && n.Form != declaration.Spread
		if s.column < column || s.column == column && takesItem {
			return
		}
		r.open = r.open[:len(r.open)-1]
	}
}

func (r *reader) enter(row *row, n *declaration.Node, s *syntax) {
	r.closeUpTo(row, s.column, s.isItem)
	r.adopt(r.open[len(r.open)-1], row, n, s)
	r.open = append(r.open, n)
	r.extend(row)
}

func (r *reader) adopt(parent *declaration.Node, row *row, n *declaration.Node, s *syntax) {
	start := max(s.head.start, s.value.start)
	if s.head.end > 0 {
		start = s.head.start
	}
	n.Line, n.Branches = row.line+strings.Count(r.text[row.start:start], "\n"), branches(r.openAt(start))
	s.parent, s.row, s.last = parent, row, row
	parent.Children, r.syntax[n] = append(parent.Children, n), s
}
