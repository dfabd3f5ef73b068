package gotemplating

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/command/migrate/gotemplate"
	"github.com/convgen/convgen/internal/model/finding"
)

// reads is what a text needs so that it reads the same of both versions. Crossplane observes a resource in the
// version that the pipeline last gave it, so a rewritten template meets the old one first, and must get past that.
type reads struct {
	Input
	text  string
	edits []edit
	found finding.List
}

type span struct{ start, end int }

// access is an expression that takes a field.
type access struct {
	// at is where a finding points, and by the function or "." that it uses.
	at int
	by string
	// span is the expression, if it stands alone in the text. key is its end, if the rest is the block.
	span
	key span
	// goesOn says that more of index's keys follow.
	goesOn bool
	// mayGive is what it gives for a field that is missing.
	mayGive values
}

type edit struct {
	access
	declaration.Read
	oldName, what string
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (r *reads) refuse(at int, format string, args ...any) {
	f := finding.HeldBack.Atf(r.place(at), "it stays as it is, since "+format, args...)
	if !slices.Contains(r.found, f) {
		r.found = append(r.found, f)
	}
}

func (r *reads) place(at int) finding.Place {
	return finding.Place{Line: 1 + strings.Count(r.text[:at], "\n")}
}

// around returns what goes before and after an edit's expression, and where that ends.
// Both leave the old form exactly as it is, and a missing field missing.
func (e edit) around(variable string) (before, after string, end int) {
	enclose := func(start, rest string) {
		if before != "" {
			before, after = "("+before, after+")"
		}
		before, after = start+" ("+variable+" := "+before, after+")"+strings.ReplaceAll(rest, "$", variable)
	}
	if end = e.end; e.NewName != "" {
		enclose(`kindIs "invalid"`, fmt.Sprintf(".%s | ternary $.%s $.%[1]s", e.NewName, e.oldName))
		if end = e.key.start; end == e.start {
			before += "."
		}
	}
	if e.Unwraps {
		enclose(`kindIs "map"`, " | ternary (list $) $")
	}
	if e.Wraps {
		enclose(`kindIs "slice"`, " | ternary $ (list $) | first")
	}
	switch {
	case e.goesOn:
		return "index (" + before, after + ")", end
	case e.by == ".":
		return "(" + before, after + ")", end
	}
	return before, after, end
}

func (r *reads) rewritten() string { return r.apply(span{0, len(r.text)}) }

// apply returns a part of the text with the edits that are in it.
func (r *reads) apply(part span) string {
	type splice struct {
		span
		text string
		// order puts outer expressions around inner ones.
		order int
	}
	var splices []splice
	variable := gotemplate.FreeVariable(r.text, "$either")
	for _, e := range r.edits {
		if e.start >= part.start && e.end <= part.end {
			before, after, end := e.around(variable)
			opening := splice{span{e.start, e.start}, before, len(r.text) - e.end}
			if end == e.start {
				splices = append(splices, splice{e.span, before + after, opening.order})
				continue
			}
			splices = append(splices, opening, splice{span{end, e.end}, after, e.end - e.start - 2*len(r.text)})
		}
	}
	slices.SortFunc(splices, func(a, b splice) int { return cmp.Or(a.start-b.start, a.order-b.order) })
	var out strings.Builder
	for _, s := range splices {
		out.WriteString(r.text[part.start:s.start] + s.text)
		part.start = s.end
	}
	return out.String() + r.text[part.start:part.end]
}

// listing has a finding for each outermost edit.
func (r *reads) listing() (found finding.List) {
	for _, e := range r.edits {
		isAround := func(o edit) bool { return o.span != e.span && o.start <= e.start && o.end >= e.end }
		if !slices.ContainsFunc(r.edits, isAround) {
			found = append(found, finding.OldMention.At(r.place(e.start),
				"reads "+e.what+", which changes, in a template that convgen cannot rewrite",
				"replace "+oneLine(r.text[e.start:e.end])+" by "+oneLine(r.apply(e.span))))
		}
	}
	return found
}

var lineBreak = regexp.MustCompile(`\s*\n\s*`)

func oneLine(text string) string { return lineBreak.ReplaceAllString(text, " ") }

// spanOf returns where an operand is. The parser keeps only one offset, which in a chain is its second link's.
func (r *reads) spanOf(node parse.Node) span {
	start := int(node.Position())
	switch n := node.(type) {
	case *parse.FieldNode:
		if len(n.Ident) > 1 {
			start -= len("." + n.Ident[0])
		}
	case *parse.VariableNode:
		if len(n.Ident) > 1 {
			start -= len(n.Ident[0])
		}
	case *parse.ChainNode:
		return span{r.spanOf(n.Node).start, start + len("."+strings.Join(n.Field, "."))}
	case *parse.PipeNode:
		last := n.Cmds[len(n.Cmds)-1].Args
		end := r.spanOf(last[len(last)-1]).end
		return span{strings.LastIndexByte(r.text[:start], '('), end + strings.IndexByte(r.text[end:], ')') + 1}
	}
	return span{start, start + len(node.String())}
}
