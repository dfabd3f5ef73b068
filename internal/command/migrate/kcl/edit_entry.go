package kcl

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/support/xslices"
)

var (
	// lineRest may follow an entry that has its lines to itself.
	lineRest  = regexp.MustCompile(`^[ \t]*,?[ \t]*(#.*)?$`)
	separator = regexp.MustCompile(`^[ \t]*,[ \t]*`)
)

// ownLines returns the lines of what shares them with nothing but comments.
func (r *rewriter) ownLines(s span) (lines span, hasOwn bool) {
	return r.wholeLines(s), r.startsLine(s.start) && lineRest.MatchString(r.text[s.end:r.lineAt(s.end).end])
}

// isGone reports whether an entry goes, or all that is in an if or in one of its arms.
func (r *rewriter) isGone(e *expr) bool {
	stays := func(inner *expr) bool { return !r.isGone(inner) }
	return r.removed[e] || (e.is(choiceExpr) || e.is(armExpr)) && !slices.ContainsFunc(e.args, stays)
}

func (r *rewriter) removeEntries() {
	outermost := map[*expr]bool{}
	for e := range r.removed {
		for r.isGone(e.parent) && !e.parent.is(entryExpr) {
			e = e.parent
		}
		outermost[e] = true
	}
	for _, e := range slices.SortedFunc(maps.Keys(outermost), func(a, b *expr) int { return a.start - b.start }) {
		isNeeded := func(later *expr) bool { return later.start > e.start && !r.isGone(later) }
		if e.is(armExpr) && slices.ContainsFunc(e.parent.args, isNeeded) { // the later arms need its condition
			r.drop(span{e.args[0].start, e.end}, "**{}")
		} else {
			r.dropMember(e)
		}
	}
}

func (r *rewriter) dropMember(e *expr) {
	if lines, hasOwn := r.ownLines(e.span); hasOwn {
		r.replace(lines, func() string { return r.leftComments(lines, r.indentAt(e.start)) })
		return
	}
	s, siblings := e.span, e.parent.args
	s.end += len(separator.FindString(r.text[s.end:]))
	at := slices.Index(siblings, e)
	for at > 0 && r.isGone(siblings[at-1]) {
		at--
	}
	if at > 0 && s.end == e.end && e == siblings[len(siblings)-1] { // the comma before the last ones goes too
		if gap := (span{siblings[at-1].end, siblings[at].start}); separator.FindString(r.source(gap)) == r.source(gap) {
			r.put(gap, "")
		}
	}
	r.drop(s, "")
}

// drop is for a part of a line. The comments in it go above.
func (r *rewriter) drop(s span, instead string) {
	r.replace(s, func() string { return instead })
	if start := r.lineAt(s.start).start; len(r.commentsIn(s)) > 0 {
		r.replace(span{start, start}, func() string { return r.leftComments(s, r.indentAt(s.start)) })
	}
}

// leftComments returns those that no entry has taken along, as lines.
func (r *rewriter) leftComments(s span, indent string) (lines string) {
	for _, comment := range r.commentsIn(s) {
		if !r.carried[comment] {
			lines += indent + r.source(comment) + r.newline(s.start)
		}
	}
	return lines
}

func (r *rewriter) addEntries() {
	type spot struct{ home, before *expr }
	bySpot := xslices.GroupBy(r.added, func(a *addition) spot { return spot{a.home, a.before} })
	for _, first := range r.added {
		all := bySpot[spot{first.home, first.before}]
		if all[0] != first {
			continue
		}
		at := first.home.end - len("}")
		if first.before != nil {
			at = first.before.start
		}
		if r.startsLine(at) {
			r.addLines(all, at)
		} else {
			r.addInLine(all, at)
		}
	}
}

// head returns an entry up to its value, with the quotes and the operator of the old one or of a neighbour.
func (r *rewriter) head(a *addition) string {
	like := a.moved
	if like == nil {
		like = xslices.Find(a.home.args, func(e *expr) bool { return e.keys != nil })
	}
	names, operator := xslices.Map(a.names, keyText), " = "
	if like != nil && like.head.is(stringExpr) && len(names) == 1 && isWord(a.names[0]) {
		names[0] = `"` + a.names[0] + `"`
	}
	if like != nil && like.text == ":" {
		operator = ": "
	} else if a.moved != nil {
		operator = " " + a.moved.text + " "
	}
	return strings.Join(names, ".") + operator
}

func (r *rewriter) condition(a *addition) string {
	return strings.Join(xslices.FlatMap(a.arms, r.conditionsOf), " and ")
}

func (r *rewriter) valueOf(a *addition, indent string) string {
	if a.moved == nil {
		return a.value
	}
	return reindented(r.render(a.moved.args[0].span), r.indentAt(a.moved.start), indent)
}

// carry returns the comments on the lines above a moved entry and after it. With isAll false it takes only its own.
func (r *rewriter) carry(entry *expr, isAll bool) (above []string, after string) {
	if entry == nil {
		return nil, ""
	}
	for _, comment := range r.commentsIn(entry.span) {
		r.carried[comment] = true
	}
	lines, hasOwn := r.ownLines(entry.span)
	if !hasOwn || !isAll {
		return nil, ""
	}
	for _, comment := range r.commentsIn(span{entry.end, lines.end}) {
		r.carried[comment], after = true, r.text[len(strings.TrimRight(r.text[:comment.start], " \t")):comment.end]
	}
	for at := lines.start; at > r.fileAt(entry.start).start; at = r.lineAt(at - 1).start {
		comments := r.commentsIn(r.lineAt(at - 1))
		if len(comments) == 0 || !r.startsLine(comments[0].start) {
			break
		}
		r.carried[comments[0]], above = true, append([]string{r.source(comments[0])}, above...)
		r.put(r.wholeLines(comments[0]), "")
	}
	return above, after
}

// addLines puts entries above the line that starts at an offset.
func (r *rewriter) addLines(all []*addition, at int) {
	home, newline, comma := all[0].home, r.newline(at), ""
	indent, step := r.indentAt(home.end-1)+"    ", "    "
	if last := len(home.args) - 1; last >= 0 && r.startsLine(home.args[last].start) {
		indent = r.indentAt(home.args[last].start)
		if deeper, isDeeper := strings.CutPrefix(indent, r.indentAt(home.end-1)); isDeeper && deeper != "" {
			step = deeper
		}
		if separator.MatchString(r.text[home.args[last].end:]) {
			comma = ","
		}
	}
	var parts []func() string
	for i, a := range all {
		above, after := r.carry(a.moved, true)
		parts = append(parts, func() (text string) {
			inner := indent
			if a.arms != nil {
				if inner += step; i == 0 || !slices.Equal(all[i-1].arms, a.arms) {
					text = indent + "if " + r.condition(a) + ":" + newline
				}
			}
			for _, comment := range above {
				text += inner + comment + newline
			}
			return text + inner + r.head(a) + r.valueOf(a, inner) + comma + after + newline
		})
	}
	start := r.lineAt(at).start
	r.replace(span{start, start}, func() string {
		return strings.Join(xslices.Map(parts, func(part func() string) string { return part() }), "")
	})
}

// addInLine puts entries before a spread or a closing brace that does not start its line.
func (r *rewriter) addInLine(all []*addition, at int) {
	home, before, after := all[0].home, "", ""
	switch last := len(home.args) - 1; {
	case all[0].before != nil:
		after = ", "
	case slices.ContainsFunc(home.args, func(e *expr) bool { return !r.isGone(e) }):
		if before = ", "; separator.MatchString(r.text[home.args[last].end:]) {
			before = " "
		}
		at = len(strings.TrimRight(r.text[:at], " \t"))
	}
	for _, a := range all {
		r.carry(a.moved, false)
	}
	r.replace(span{at, at}, func() string {
		return before + strings.Join(xslices.Map(all, func(a *addition) string {
			value := r.valueOf(a, r.indentAt(at))
			if a.arms == nil {
				return r.head(a) + value
			}
			return "**({" + r.head(a) + value + "} if " + r.condition(a) + " else {})"
		}), ", ") + after
	})
}
