package kcl

import (
	"cmp"
	"slices"
	"strings"
)

// replacement gives a span another text, which may be made of parts of the old one with their own replacements.
type replacement struct {
	span
	text func() string
	// isOpen is set while its text is made, and isUsed after that.
	isOpen, isUsed bool
}

// editor collects replacements. Of two with the same span, the later one is around the earlier.
type editor struct {
	*Package
	replacements []*replacement
	plain        map[span]string
}

func (e *editor) replace(s span, text func() string) {
	e.replacements = append(e.replacements, &replacement{span: s, text: text})
}

// put is replace for a fixed text, which several declarations may ask for.
func (e *editor) put(s span, text string) {
	if earlier, isKnown := e.plain[s]; !isKnown || earlier != text {
		e.plain[s] = text
		e.replace(s, func() string { return text })
	}
}

// surround puts text around an expression.
func (e *editor) surround(s span, before, after string) {
	e.replace(s, func() string { return before + e.render(s) + after })
}

// texts returns each file's. It is false if a replacement that adds text is inside one that drops it.
func (e *editor) texts() (texts []string, isComplete bool) {
	slices.Reverse(e.replacements)
	slices.SortStableFunc(e.replacements, func(a, b *replacement) int {
		return cmp.Or(a.start-b.start, min(a.end-a.start, 1)-min(b.end-b.start, 1), b.end-a.end)
	})
	for _, f := range e.files {
		texts = append(texts, e.renderWith(f.span, true))
	}
	return texts, !slices.ContainsFunc(e.replacements, func(r *replacement) bool {
		return r.start == r.end && !r.isUsed
	})
}

// render returns a span's new text. What is inserted at its ends is not a part of it.
func (e *editor) render(s span) string { return e.renderWith(s, false) }

func (e *editor) renderWith(s span, hasEnds bool) string {
	var out strings.Builder
	at := s.start
	first, _ := slices.BinarySearchFunc(e.replacements, at, func(r *replacement, at int) int { return r.start - at })
	for _, r := range e.replacements[first:] {
		if r.start > s.end {
			break
		}
		isAtEnd := r.start == r.end && (r.start == s.start || r.start == s.end)
		if r.isOpen || r.start < at || r.end > s.end || isAtEnd && !hasEnds {
			continue
		}
		r.isOpen = true
		out.WriteString(e.text[at:r.start] + r.text())
		at, r.isOpen, r.isUsed = r.end, false, true
	}
	return out.String() + e.text[at:s.end]
}

func (p *Package) newline(offset int) string {
	if first, _, _ := strings.Cut(p.source(p.fileAt(offset).span), "\n"); strings.HasSuffix(first, "\r") {
		return "\r\n"
	}
	return "\n"
}

// indentAt returns that of the line with an offset.
func (p *Package) indentAt(offset int) string {
	line := p.source(p.lineAt(offset))
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (p *Package) startsLine(offset int) bool {
	return p.lineAt(offset).start+len(p.indentAt(offset)) == offset
}

// wholeLines returns the lines that a span is on, with the end of the last.
func (p *Package) wholeLines(s span) span {
	end := p.fileAt(s.start).end
	if next := p.line(s.end); next < len(p.lineStarts) {
		end = min(end, p.lineStarts[next])
	}
	return span{p.lineAt(s.start).start, end}
}

func (p *Package) commentsIn(s span) []span {
	all := p.fileAt(s.start).comments
	byStart := func(c span, at int) int { return c.start - at }
	first, _ := slices.BinarySearchFunc(all, s.start, byStart)
	last, _ := slices.BinarySearchFunc(all, s.end, byStart)
	return all[first:last]
}

// reindented gives the lines after the first another indent in the place of one, but not those in a string.
func reindented(text, from, to string) string {
	tokens, _, err := tokenize(text, span{0, len(text)})
	if err != nil || from == to {
		return text
	}
	var out strings.Builder
	at := 0
	for line := range strings.Lines(text) {
		for tokens[0].end <= at {
			tokens = tokens[1:]
		}
		isInToken := tokens[0].start < at
		rest, isIndented := strings.CutPrefix(line, from)
		if at > 0 && isIndented && !isInToken && strings.TrimSpace(line) != "" {
			out.WriteString(to + rest)
		} else {
			out.WriteString(line)
		}
		at += len(line)
	}
	return out.String()
}
