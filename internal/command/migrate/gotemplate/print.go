package gotemplate

import (
	"slices"
	"strconv"
	"strings"
)

func (e *editor) print() string {
	var lines []string
	for r := e.top.below; r != nil; r = r.below {
		text, end := e.printRow(r), e.newline
		if r.made == "" && r.lead == 0 && r.end < len(e.text) {
			end, _, _ = strings.Cut(e.text[r.end:], "\n")
			end += "\n"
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
	if r.isUntrimmed {
		shift -= r.surplus
	}
	return indented(out.String(), shift)
}

func (e *editor) printAction(a *action, r *row) string {
	_, width := a.indentation()
	if c := e.converted[a]; c != nil {
		return e.printConversion(a, c, r)
	}
	if e.breaks[a] || e.untrimmed[a] {
		return e.printControl(a, r)
	}
	if width == nil || r.shift == 0 {
		return e.text[a.start:a.end]
	}
	start := int(width.Pos)
	return e.text[a.start:start] + strconv.Itoa(int(width.Int64)+r.shift) + e.text[start+len(width.Text):a.end]
}

// printControl gives a break the space that the action had, so that the loop prints what its first turn did.
func (e *editor) printControl(a *action, r *row) string {
	text := e.text[a.start:a.end]
	switch {
	case e.untrimmed[a] && a.keyword == "/*":
		text = e.text[a.start:a.body.end] + e.Right
	case e.untrimmed[a]:
		text = e.text[a.start:a.body.end] + " " + e.Right
	}
	lead := e.text[r.start:a.start]
	switch {
	case !e.breaks[a]:
		return text
	case !a.trimsLeft:
		return e.Left + " break " + e.Right + text
	case strings.TrimSpace(lead) != "":
		return e.Left + "- break " + e.Right + text
	}
	return e.Left + "- break " + e.Right + e.newline + indented(lead+text, r.shift)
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

// printConversion trims so that the statements print nothing, and the action gets the space that it had.
func (e *editor) printConversion(a *action, c *conversion, r *row) string {
	pipe := c.pipe.CopyPipe()
	if _, width := (&action{pipe: pipe}).indentation(); width != nil {
		width.Text = strconv.Itoa(int(width.Int64) + r.shift)
	}
	last := []string{pipe.String()}
	if c.condition != "" {
		last = []string{c.condition, last[0], "end"}
	}
	lines, between := append(slices.Clip(c.statements), last), ""
	if isAlone := a.start == r.content.start; a.trimsLeft || isAlone {
		between = e.newline + strings.Repeat(" ", max(r.column+r.shift, 0))
	}
	var out strings.Builder
	depth := 0
	for i, line := range lines {
		left, right := e.Left+" ", " "+e.Right
		if a.trimsLeft {
			left = e.Left + "- "
		}
		if isLast := i == len(lines)-1; isLast && a.trimsRight || !isLast && !a.trimsLeft && between != "" {
			right = " -" + e.Right
		}
		if line[0] == "end" {
			depth--
		}
		if i > 0 && between != "" {
			out.WriteString(between + strings.Repeat("  ", depth))
		}
		if len(line) == 1 && i < len(c.statements) && strings.Contains(line[0], " $block := ") {
			depth++
		}
		out.WriteString(left + strings.Join(line, " "+e.Right+e.Left+" ") + right)
	}
	return out.String()
}
