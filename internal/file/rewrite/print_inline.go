package rewrite

import (
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/tree/jsontree"
)

// layout is what a value that starts inside a line needs to know of its place.
type layout struct {
	inFlow bool
	// spread says that the flow collection around it has an entry on each line.
	spread bool
	// tight says that JSON has no spaces there.
	tight bool
	// entryIndent is that of the value's key or dash.
	entryIndent string
}

// inline returns a scalar, an alias or a flow collection on a line with an indentation.
func (p *printer) inline(d *draft, indent string, at layout) string {
	switch {
	case d.keepsAlias:
		return d.alias.text
	case kindOf(d.want) == scalar:
		return p.scalar(d, at)
	case d.whole && d.from.flow && strings.ContainsAny(d.from.text[:1], "{["):
		return shiftTail(d.from.text, d.from.indent, indent)
	}
	return p.flow(d, indent, at)
}

func (p *printer) keepsBlockScalar(d *draft) bool {
	if !d.whole || !d.from.isBlockScalar() {
		return false
	}
	isOpen := d.from == p.last || d.from.keepsBlankLines()
	return p.quoting == keepBlocks || p.quoting == quoteOpenBlocks && !isOpen
}

func (p *printer) scalar(d *draft, at layout) string {
	if isNew := d.from == nil || d.copied && !d.whole; isNew && !at.inFlow && !p.isJSON && p.quoting == keepBlocks {
		if text := p.literal(d.want.Text(), at.entryIndent+p.step); text != "" {
			return text
		}
	}
	if d.from == nil || d.from.holder == nil {
		return p.spell(d.want, "", at.inFlow)
	}
	if d.changesBlockScalar() && !at.inFlow && p.quoting == keepBlocks {
		return shiftTail(p.changedBlockScalar(d), d.from.holder.indent, at.entryIndent)
	}
	text := d.from.text
	isSafe := !at.inFlow || text != "" &&
		(d.from.holder.parent.flow || strings.ContainsAny(text[:1], `"'`) || !strings.ContainsAny(text, "[]{},?\n"))
	if !d.whole || !isSafe || d.from.isBlockScalar() && (at.inFlow || !p.keepsBlockScalar(d)) {
		return p.spell(d.want, text, at.inFlow)
	}
	return shiftTail(text, d.from.holder.indent, at.entryIndent)
}

func (p *printer) flow(d *draft, indent string, at layout) string {
	f := flowWriter{
		printer: p, draft: d, indent: indent, inner: indent + p.step,
		spread: at.spread && d.want.Len() > 0, between: " ",
	}
	if at.tight {
		f.between = ""
	}
	f.follow(d.from)
	f.out.WriteString(openers[kindOf(d.want)])
	for i, s := range d.slots {
		f.entry(i, s)
	}
	f.close()
	return f.out.String()
}

// flowWriter writes one flow collection in the manner of the one that it follows.
type flowWriter struct {
	*printer
	draft *draft
	out   strings.Builder
	// indent is that of the line with the opening bracket, and inner that of entries on lines of their own.
	indent, inner string
	spread        bool
	// padding follows the opening bracket, and between a comma.
	padding, between string
	// inComment says that the line has ended in a comment.
	inComment bool
}

func (f *flowWriter) follow(n *node) {
	if n == nil || !n.flow || len(n.entries) == 0 {
		return
	}
	first, last := n.entries[0], n.entries[len(n.entries)-1]
	f.spread = strings.Contains(first.lead, "\n")
	if f.spread {
		f.inner = f.indent + strings.TrimPrefix(first.indent, n.indent)
		return
	}
	f.padding = first.lead
	if last != first && !strings.Contains(last.lead, "\n") {
		f.between = last.lead
	} else if last == first && f.isJSON && n.kind == mapping {
		f.between = first.gap
	}
}

func (f *flowWriter) entry(i int, s *slot) {
	e, d := s.from, s.value
	own := e != nil && !s.copied
	inPlace := own && e.parent == f.draft.from && e.parent.flow
	above, side := s.notes, s.below
	if d.whole && !d.copied {
		side = append(d.from.headerComment(), side...)
	}
	if inPlace && len(above) == 0 && f.keepsLead(i, e) {
		f.write(shiftTail(e.lead, e.parent.indent, f.indent))
	} else {
		if own {
			above = slices.Concat(above, commentsIn(e.lead))
		}
		f.start(i, above)
	}
	if f.draft.want.Kind() == jsontree.Object {
		f.write(f.key(s, true))
	}
	gap := f.gap(s)
	if own && e.parent.flow && e.parent.kind == kindOf(f.draft.want) && f.keepsForm(e, d) &&
		(e.key == "" || strings.HasSuffix(e.key, ":")) {
		gap = e.gap
	} else if own {
		side = slices.Concat(commentsIn(e.gap), side)
	}
	f.write(gap)
	text := f.out.String()
	line := f.indent
	if start := strings.LastIndexByte(text, '\n'); start >= 0 {
		line = indentOf(text[start+1:])
	}
	tight := f.isJSON && !f.spread && f.between == ""
	f.write(f.inline(d, line, layout{inFlow: true, spread: f.spread, tight: tight, entryIndent: line}))
	if i < len(f.draft.slots)-1 || f.draft.from != nil && f.draft.from.trailingComma {
		f.write(",")
	}
	if own && e.parent.flow && e.rest != "" {
		f.write(e.rest)
		f.inComment = true
	} else if own {
		side = slices.Concat(side, commentsIn(e.rest))
	}
	f.comments(side, " ")
}

// keepsLead reports whether what stood before an entry still fits at its new index.
func (f *flowWriter) keepsLead(i int, e *entry) bool {
	startsLine := strings.Contains(e.lead, "\n") && (i > 0 || f.spread || strings.Contains(e.lead, "#"))
	return startsLine || (i == 0) == (e == e.parent.entries[0]) && !f.inComment
}

func (f *flowWriter) gap(s *slot) string {
	gap := properties(s.value) + " "
	switch {
	case f.draft.want.Kind() == jsontree.Array:
		return gap[1:]
	case f.isJSON && s.from != nil && s.from.parent.kind == mapping:
		return s.from.gap
	case f.isJSON && !f.spread:
		return f.between
	}
	return gap
}

// start leads up to an entry that has no lead of its own here.
func (f *flowWriter) start(i int, comments []string) {
	f.comments(comments, f.newline+f.inner)
	switch {
	case f.spread || f.inComment:
		f.write(f.newline + f.inner)
	case i == 0:
		f.write(f.padding)
	default:
		f.write(f.between)
	}
}

func (f *flowWriter) comments(comments []string, lead string) {
	for _, comment := range comments {
		if f.inComment {
			lead = f.newline + f.inner
		}
		f.write(lead + comment)
		f.inComment = true
	}
}

func (f *flowWriter) close() {
	from, foot := f.draft.from, ""
	f.comments(f.draft.notes, f.newline+f.inner)
	switch {
	case from != nil && from.flow && !f.draft.copied &&
		(len(f.draft.slots) > 0 && len(from.entries) > 0 || strings.Contains(from.foot, "#")):
		foot = shiftTail(from.foot, from.indent, f.indent)
	case from != nil && !f.draft.copied:
		f.comments(commentsIn(from.foot), f.newline+f.inner)
		fallthrough
	default:
		if f.spread && len(f.draft.slots) > 0 {
			foot = f.newline + f.indent
		}
	}
	f.write(foot + closers[kindOf(f.draft.want)])
}

// write adds text, on a new line if a comment has ended this one.
func (f *flowWriter) write(text string) {
	if f.inComment && text != "" {
		f.inComment = false
		if !strings.HasPrefix(strings.TrimLeft(text, " \t\r"), "\n") {
			f.out.WriteString(f.newline + f.indent)
		}
	}
	f.out.WriteString(text)
}
