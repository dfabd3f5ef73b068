package rewrite

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/internal/tree/jsontree"
)

// blockQuoting says which block scalars are written as quoted strings instead.
type blockQuoting int

const (
	keepBlocks       blockQuoting = iota
	quoteOpenBlocks               // those that keep their trailing blank lines, or end the text
	quoteMovedBlocks              // all that are in a block that changes
)

type printer struct {
	newline string
	// step and listStep indent a nested mapping and list that are new.
	step, listStep string
	isJSON         bool
	quoting        blockQuoting
	// last ends the old text, and previous is the latest value in the new.
	last, previous *node
}

func (p *printer) document(s *syntax, d *draft) string {
	step, _ := s.root.depth(mapping)
	listStep, hasList := s.root.depth(sequence)
	p.last, p.step, p.listStep = s.root.lastValue(), cmp.Or(step, "  "), listStep
	if !hasList {
		p.listStep = p.step
	}
	if s.root.isBlock() && (d.whole || len(d.slots) > 0) {
		// The prefix may end on the first entry's line.
		text := p.block(d, s.root.indent)
		if s.prefix != "" && !strings.HasSuffix(s.prefix, "\n") {
			text = strings.TrimPrefix(text, s.root.indent)
		}
		return s.prefix + text + s.suffix
	}
	return s.prefix + p.inline(d, s.root.indent, layout{}) + s.suffix
}

// isBlock decides the style of a value whose parent is a block.
func (p *printer) isBlock(d *draft) bool {
	switch {
	case d.keepsAlias || d.want.Len() == 0:
		return false
	case d.from == nil || !d.from.flow:
		return true
	}
	// {} is how a block is empty, so it says nothing about style.
	isNotFromFlow := func(s *slot) bool { return s.from == nil || !s.from.parent.flow }
	return len(d.from.entries) == 0 && slices.ContainsFunc(d.slots, isNotFromFlow) || needsLines(d)
}

// needsLines reports whether a flow collection gains what only a block holds well.
func needsLines(d *draft) bool {
	return slices.ContainsFunc(d.slots, func(s *slot) bool {
		fromBlock := s.from != nil && !s.from.parent.flow && !s.copied
		isOneLine := s.from != nil && !strings.Contains(s.from.value.text, "\n") &&
			!strings.Contains(s.from.lead+s.from.gap+s.from.rest, "#")
		return fromBlock && (!isOneLine || len(s.notes) > 0) || needsLines(s.value)
	})
}

// block returns the whole lines of a collection whose entries have an indentation.
func (p *printer) block(d *draft, indent string) string {
	if d.whole {
		text := d.from.text
		p.previous = d.from.lastValue()
		if first := d.from.entries[0]; strings.HasPrefix(text, first.key) && first.lead == "" {
			text = d.from.indent + text // it began on its parent's line
		}
		return shift(text, d.from.indent, indent)
	}
	var out strings.Builder
	for i, s := range d.slots {
		// A blank line that parted an entry from the one above parts nothing at the top.
		text := p.blockEntry(s, d.want.Kind() == jsontree.Array, indent)
		becomesFirst := i == 0 && (s.from == nil || s.from.parent != d.from || s.from != d.from.entries[0])
		wasFirstElsewhere := s.from != nil && s.from.parent != d.from && s.from == s.from.parent.entries[0]
		if becomesFirst || wasFirstElsewhere {
			text = withoutBlankLead(text)
		}
		out.WriteString(text)
	}
	out.WriteString(p.lines(d.notes, indent))
	switch {
	case d.from == nil || d.copied:
	case d.from.flow:
		out.WriteString(p.lines(commentsIn(d.from.foot), indent))
	default:
		out.WriteString(shift(d.from.foot, d.from.indent, indent))
	}
	return out.String()
}

func (p *printer) blockEntry(s *slot, isItem bool, indent string) string {
	e, d := s.from, s.value
	isNewItem := isItem && d.want.Kind() == jsontree.Object && d.from == nil && s.firstSource() == nil
	if isNewItem && p.quoting == keepBlocks {
		return p.newItem(d.want, indent)
	}
	key, above := "-", ""
	if !isItem {
		key = p.key(s, false)
	}
	own := e != nil && !s.copied
	var side []string
	if own && e.parent.flow {
		above, side = p.lines(commentsIn(e.lead), indent), e.sideComments()
	} else if own {
		above, side = shift(e.lead, e.indent, indent), e.sideComments()
	}
	comments := withoutBlankLead(above)
	if p.previous.keepsBlankLines() && strings.TrimSpace(p.previous.holder.rest) == "" {
		above = comments
	}
	p.previous = nil
	if d.whole {
		p.previous = d.from
	}
	above = above[:len(above)-len(comments)] + p.lines(s.notes, indent) + comments
	// unchanged says that all between the key and the value can stay as it is.
	unchanged := own && !e.parent.flow && (e.parent.kind == sequence) == isItem && p.keepsForm(e, d)

	if !p.isBlock(d) {
		if d.whole && !d.copied && !p.keepsBlockScalar(d) {
			s.below = append(d.from.headerComment(), s.below...)
		}
		if unchanged && !e.value.isBlock() && len(s.below) == 0 {
			deeper := e.value.indent[min(len(e.indent), len(e.value.indent)):]
			value := p.inline(d, indent+deeper, layout{entryIndent: indent})
			return above + indent + key + shiftTail(e.gap, e.indent, indent) + value +
				shiftTail(e.rest, e.indent, indent)
		}
		value := p.inline(d, indent, layout{entryIndent: indent})
		side = append(side, s.below...)
		trailing := ""
		if len(side) > 0 && !p.keepsBlockScalar(d) {
			trailing, side = " "+side[len(side)-1], side[:len(side)-1]
		}
		line := strings.TrimRight(key+properties(d)+" "+value, " ")
		return above + p.lines(side, indent) + indent + line + trailing + p.newline
	}

	// A block that has changed its kind can keep the line of its key too.
	keepsHead := own && !isItem && e.parent.kind == mapping && e.value.anchor == d.anchor && e.value.tag == ""
	unchanged = (unchanged || keepsHead) && e.value.isBlock()
	if unchanged {
		side = nil
	}
	inner, head := indent+p.blockDepth(e, d, isItem), properties(d)
	if len(side) > 0 {
		head, side = head+" "+side[0], side[1:]
	}
	head += p.newline
	if unchanged {
		head = shiftTail(e.gap, e.indent, indent)
	}
	body := p.lines(side, inner) + p.block(d, inner) + p.lines(s.below, inner)
	if isItem && (head == p.newline && !unchanged || !strings.Contains(head, "\n")) {
		return above + withDash(body, indent, inner)
	}
	return above + indent + key + head + body
}

// newItem writes an item as Kubernetes' generators would at this depth, so that long lines fold alike.
func (p *printer) newItem(item *jsontree.Node, indent string) string {
	levels := len(indent)/2 + 1
	nested := strings.Repeat(`{"a":`, levels) + "[" + item.Canonical() + "]" + strings.Repeat("}", levels)
	text, _ := yaml.JSONToYAML([]byte(nested)) // the result is verified
	lines := strings.SplitAfterN(string(text), "\n", levels+1)
	return strings.ReplaceAll(shift(lines[len(lines)-1], strings.Repeat("  ", levels-1), indent), "\n", p.newline)
}

// keepsForm reports whether an entry's anchor and tag still fit its value.
func (p *printer) keepsForm(e *entry, d *draft) bool {
	if d.keepsAlias {
		return e.value == d.alias
	}
	return e.value == d.from && (d.from.kind != scalar || d.whole || e.value.tag == "" && e.value.text != "")
}

// blockDepth is how much deeper than its key a block's entries are.
func (p *printer) blockDepth(e *entry, d *draft, isItem bool) string {
	if e != nil && !e.parent.flow && e.value == d.from && d.from.isBlock() && (e.parent.kind == sequence) == isItem {
		return d.from.indent[len(e.indent):]
	}
	if isItem {
		return "  "
	}
	if d.want.Kind() == jsontree.Array {
		return p.listStep
	}
	return p.step
}

func (p *printer) key(s *slot, inFlow bool) string {
	like := ""
	if s.from != nil {
		like = s.from.key
	}
	plain := !strings.ContainsAny(like, "&*!\n") || !s.copied
	if s.from != nil && s.from.name == s.name && strings.HasSuffix(like, ":") && plain &&
		(!inFlow || s.from.parent.flow || !strings.ContainsAny(like, "[]{},?")) {
		return like
	}
	return p.spell(jsontree.NewString(s.name), like, inFlow) + ":"
}

// properties are a value's anchor and tag, each after a space.
func properties(d *draft) (text string) {
	if d.anchor != "" {
		text += " &" + d.anchor
	}
	if d.whole && d.from.tag != "" {
		text += " " + d.from.tag
	}
	return text
}

func (p *printer) lines(comments []string, indent string) string {
	var out strings.Builder
	for _, comment := range comments {
		out.WriteString(indent + comment + p.newline)
	}
	return out.String()
}

// withDash starts a block on its item's line. Comments above its first entry go above the dash.
func withDash(body, indent, inner string) string {
	start := 0
	for line := range strings.Lines(body) {
		if content := strings.TrimSpace(line); content != "" && content[0] != '#' {
			break
		}
		start += len(line)
	}
	return shift(body[:start], inner, indent) + indent + "-" + body[start+len(indent)+1:]
}

func withoutBlankLead(text string) string {
	space := text[:len(text)-len(strings.TrimLeftFunc(text, unicode.IsSpace))]
	return text[strings.LastIndexByte(space, '\n')+1:]
}

// shift gives lines another indentation. Those with less, which can only be
// comments or the rest of a quoted string, stay.
func shift(text, from, to string) string {
	if from == to {
		return text
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		if rest, indented := strings.CutPrefix(line, from); indented && line != "\n" && line != "\r\n" {
			line = to + rest
		}
		out.WriteString(line)
	}
	return out.String()
}

// shiftTail is shift for text that starts inside a line.
func shiftTail(text, from, to string) string {
	if first, rest, found := strings.Cut(text, "\n"); found {
		return first + "\n" + shift(rest, from, to)
	}
	return text
}
