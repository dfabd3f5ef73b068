package kcl

import (
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
)

// rewriter makes the edits of a package's plans.
type rewriter struct {
	editor
	found finding.List

	// nodesAt has all roots' nodes by the places that spell them, and wanted the edits that each asks for.
	nodesAt map[place][]*node
	wanted  map[*node][]*request
	// removed are the entries that go, carried the comments that go with one, and added the entries that come.
	removed map[*expr]bool
	carried map[span]bool
	added   []*addition
	// versions has the one that each use of a model gets.
	versions map[*expr]string
}

// Rewrite returns the package's text, of which [Package.Texts] has the files.
func (p *Package) Rewrite(plans []*declaration.Plan, observed declaration.Observed) (string, finding.List) {
	p.rewritten = xslices.Map(p.files, func(f *file) string { return p.source(f.span) })
	p.observed, p.planned, p.reads = observed, map[*node]*declaration.Plan{}, nil
	for _, plan := range plans {
		p.planned[plan.Root] = plan
	}
	if !observed.IsBehind() && len(plans) == 0 {
		return p.text, nil
	}
	r := &rewriter{
		editor:  editor{Package: p, plain: map[span]string{}},
		nodesAt: map[place][]*node{}, wanted: map[*node][]*request{},
		removed: map[*expr]bool{}, carried: map[span]bool{}, versions: map[*expr]string{},
	}
	r.editReads()
	r.editDeclarations(plans)
	r.editImports(plans)
	for _, f := range p.files {
		if f.err != nil {
			r.holdAt(f.err.at, "convgen cannot read this file: %s; correct it, or migrate by hand", f.err.problem)
		}
	}
	if slices.ContainsFunc(r.found, finding.Finding.IsError) ||
		slices.ContainsFunc(plans, (*declaration.Plan).IsRefused) {
		return p.text, xslices.Filter(r.found, finding.Finding.IsError)
	}
	texts, isComplete := r.texts()
	for i, f := range p.files {
		if texts[i] != p.rewritten[i] && (!isComplete || !p.isSound(f, texts[i])) {
			at := finding.Place{Line: p.line(f.start)}
			return p.text, finding.List{finding.NotEditable.At(at,
				"the program cannot be rewritten with its layout and comments intact", "migrate it by hand")}
		}
	}
	p.rewritten = texts
	return strings.Join(texts, "\n"), r.found
}

// isSound reports whether a file's new text parses, and has all of its comments.
func (p *Package) isSound(old *file, text string) bool {
	next := &file{span: span{0, len(text)}}
	return next.parse(text) == nil && slices.Equal(xslices.Sorted(xslices.Map(old.comments, p.source)),
		xslices.Sorted(xslices.Map(next.comments, func(c span) string { return text[c.start:c.end] })))
}

// holdAt says why the program stays as it is. The format's last semicolon starts the remedy.
func (r *rewriter) holdAt(offset int, format string, args ...any) {
	if !r.isIgnored(offset) && !r.isUnused(offset) {
		r.report(finding.HeldBack.Atf(finding.Place{Line: r.line(offset)}, "the program stays as it is, since "+format,
			args...))
	}
}

// report keeps one finding of a code on a line.
func (r *rewriter) report(f finding.Finding) {
	if !slices.ContainsFunc(r.found, func(other finding.Finding) bool {
		return other.Line == f.Line && other.Code == f.Code
	}) {
		r.found = append(r.found, f)
	}
}
