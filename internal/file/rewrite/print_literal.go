package rewrite

import (
	"cmp"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/convgen/convgen/internal/tree/jsontree"
)

// changesBlockScalar reports whether a draft is another text for a block scalar, as a patch or a program gets.
func (d *draft) changesBlockScalar() bool {
	return !d.whole && !d.copied && d.from.isBlockScalar() && d.want.Kind() == jsontree.String &&
		strings.Contains(d.from.text, "\n") &&
		strings.HasSuffix(d.from.value.Text(), "\n") == strings.HasSuffix(d.want.Text(), "\n") // as its header says
}

// changedBlockScalar keeps the header, and the lines that do not change. A folded one becomes literal.
func (p *printer) changedBlockScalar(d *draft) string {
	header, body, _ := strings.Cut(d.from.text, "\n")
	old, next := strings.TrimRight(d.from.value.Text(), "\n")+"\n", strings.TrimRight(d.want.Text(), "\n")+"\n"
	lines, indent := strings.SplitAfter(body+p.newline, "\n"), ""
	for _, line := range lines {
		if strings.TrimSpace(line) != "" {
			first := strings.TrimLeft(old, "\n")
			indent = strings.TrimSuffix(indentOf(line), indentOf(first))
			break
		}
	}
	edits := udiff.Lines(old, next)
	if header[0] == '>' || len(lines) <= strings.Count(old, "\n") {
		header, lines, edits = "|"+header[1:], nil, []udiff.Edit{{New: next}}
	}
	var out strings.Builder
	done := 0
	for _, edit := range edits {
		out.WriteString(strings.Join(lines[done:strings.Count(old[:edit.Start], "\n")], ""))
		for line := range strings.Lines(edit.New) {
			if line != "\n" {
				out.WriteString(cmp.Or(indent, d.from.holder.indent+p.step))
			}
			out.WriteString(strings.TrimSuffix(line, "\n") + p.newline)
		}
		done = strings.Count(old[:edit.End], "\n")
	}
	out.WriteString(strings.Join(lines[done:], ""))
	return header + "\n" + strings.TrimSuffix(out.String(), p.newline)
}

// literal writes new text of several lines as a block scalar, or returns "" if it needs quotes.
func (p *printer) literal(text, indent string) string {
	lines, header := strings.Split(strings.TrimSuffix(text, "\n"), "\n"), "|"
	if len(lines) < 2 || strings.TrimSpace(text[:1]) == "" || lines[len(lines)-1] == "" {
		return ""
	}
	if !strings.HasSuffix(text, "\n") {
		header += "-"
	}
	for _, line := range lines {
		if header += p.newline; line != "" {
			header += indent + line
		}
	}
	return header
}
