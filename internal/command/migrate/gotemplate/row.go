package gotemplate

import (
	"regexp"
	"strings"

	"github.com/convgen/convgen/internal/file/document"
)

// row is a line, with all the lines of the actions that start on it.
type row struct {
	// span is without the line's end, and content without the space, the silent actions and the comment around it.
	span
	content span
	line    int
	// column is the content's in the output, and surplus how much further right it is written.
	column, surplus int
	// before and after are the if, else and so on that are open at its ends.
	before, after []*action
	// isShared says that a spread stands behind a field's value.
	isComment, isShared bool

	edits
}

func (r *row) isEmpty() bool { return r.content.start == r.content.end }

func (t *Template) readRows() {
	at, line := 0, 1
	var above *row
	columns := map[*action]int{} // where the output is when it gets to an action
	for masked := range strings.Lines(t.masked) {
		text := strings.TrimRight(masked, "\r\n")
		r := &row{span: span{at, at + len(text)}, line: line}
		lead := len(text) - len(strings.TrimLeft(text, " \t"+string(silentMask)))
		content := strings.TrimRight(text[lead:lead+commentStart(text[lead:])], " \t"+string(silentMask))
		r.content, r.column = span{at + lead, at + lead + len(content)}, strings.Count(text[:lead], " ")
		r.before, r.after = t.openAt(r.start), t.openAt(r.end)
		actions := t.actionsIn(r.span)
		r.isComment = r.isEmpty() && (strings.HasPrefix(strings.TrimSpace(text), "#") ||
			len(actions) == 1 && actions[0].keyword == "/*")
		if strings.TrimSpace(text) != "" {
			t.placeRow(r, above, columns)
			above = r
		}
		t.rows = append(t.rows, r)
		at, line = at+len(masked), line+strings.Count(t.text[at:at+len(masked)], "\n")
	}
}

// placeRow gives a row that follows a -}} the column of that action, since its own indentation is trimmed.
func (t *Template) placeRow(r, above *row, columns map[*action]int) {
	column, isKnown := 0, false
	if above != nil && above.isEmpty() && t.endsTrimming(above) {
		actions := t.actionsIn(above.span)
		last := actions[len(actions)-1]
		if last.keyword == "else" {
			last = last.first
		}
		column, isKnown = columns[last]
	}
	if written := t.maskedAt(r.span); isKnown {
		r.surplus = len(written) - len(strings.TrimLeft(written, " ")) - column
		r.column -= r.surplus
	}
	actions := t.actionsIn(r.span)
	if len(actions) == 1 && r.isEmpty() && actions[0].keyword != "define" && (isKnown || !actions[0].trimsLeft) {
		columns[actions[0]] = r.column
	}
}

// commentStart returns where a line's comment starts, or its length.
func commentStart(line string) int {
	for i := 0; i < len(line); i++ {
		startsWord := i == 0 || strings.IndexByte(" \t[{,"+string(silentMask), line[i-1]) >= 0
		switch {
		case startsWord && (line[i] == '"' || line[i] == '\''):
			i = max(i, document.ClosingQuote(line, i))
		case line[i] == '#' && (i == 0 || line[i-1] == ' ' || line[i-1] == '\t'):
			return i
		}
	}
	return len(line)
}

var (
	keyText    = regexp.MustCompile(`^("(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|[^\s"'\[{#&*!|>].*?)[ \t]*:(?:[ \t\x02]|$)`)
	dashText   = regexp.MustCompile(`^-(?:[ \t\x02]+|$)`)
	marker     = regexp.MustCompile(`^(?:---|\.\.\.)(?:\s|$)`)
	properties = regexp.MustCompile(`^(?:[&!][^\s]*(?:[ \t]+|$))*`)
)

// endsTrimming reports whether a row takes away the indentation of the next one.
func (t *Template) endsTrimming(r *row) bool {
	actions := t.actionsIn(r.span)
	if len(actions) == 0 {
		return false
	}
	last := actions[len(actions)-1]
	return last.trimsRight && strings.TrimSpace(t.text[last.end:r.end]) == ""
}

// comment returns a row's YAML comment, or "".
func (t *Template) comment(r *row) string {
	return t.text[r.content.start+commentStart(t.masked[r.content.start:r.end]) : r.end]
}

func (t *Template) maskedAt(s span) string { return t.masked[s.start:s.end] }

// trimmed returns a span without the space and the silent actions at its start.
func (t *Template) trimmed(s span) span {
	s.start = s.end - len(strings.TrimLeft(t.maskedAt(s), " \t"+string(silentMask)))
	return s
}
