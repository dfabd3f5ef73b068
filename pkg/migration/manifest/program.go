package manifest

import (
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/command/migrate/gotemplating"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// function is a composition function whose programs convgen rewrites.
type function struct {
	// what is such a program in messages.
	what string
	// inline returns the paths of the programs in a step's input, and none for another function's.
	inline func(input *jsontree.Node) []fieldpath.Path
	// read fails for a program that does not parse, which then is only searched.
	read func(input *jsontree.Node, text string) (declaration.Program, error)
	// prove runs a Composition's programs before and after. It adds what is wrong to their findings, and returns
	// the objects that the old ones made. It may be nil.
	prove func(e *editor, composition *jsontree.Node, programs []*program) ([]*jsontree.Node, error)
}

func (r *run) functions() []*function { return []*function{goTemplating(), r.functionKCL()} }

// program is one in a Composition.
type program struct {
	*function
	declaration.Rewritten
	// at is its path in the Composition, and old its text before.
	at    fieldpath.Path
	input *jsontree.Node
	old   string
	// parsed is that text, and observed all that it may read.
	parsed   declaration.Program
	observed declaration.Observed
}

// programsOf returns those that parse.
func (r *run) programsOf(composition *jsontree.Node) (programs []*program, read []declaration.Program) {
	for i, step := range pipelinePath.In(composition).Items() {
		input := step.Get("input")
		for _, f := range r.functions() {
			for _, path := range f.inline(input) {
				p := &program{function: f, at: pipelinePath.Item(i).Child("input").With(path...), input: input}
				p.old = path.In(input).Text()
				if parsed, err := f.read(input, p.old); err == nil {
					p.parsed, programs, read = parsed, append(programs, p), append(read, parsed)
				}
			}
		}
	}
	return programs, read
}

// rewritePrograms takes the resources of patch-and-transform, and returns those with the programs' own.
func (e *editor) rewritePrograms(
	at fieldpath.Path, composition *jsontree.Node, others declaration.Observed,
) (declaration.Observed, error) {
	programs, read := e.programsOf(composition)
	results, observed, err := declaration.Rewrite(read, others, migrator{e.run, e.source.Path})
	if err != nil {
		return nil, err
	}
	for i, p := range programs {
		p.Rewritten, p.observed = results[i], observed
	}
	var rendered []*jsontree.Node
	for _, f := range e.functions() {
		own := xslices.Filter(programs, func(p *program) bool { return p.what == f.what })
		if f.prove == nil || own == nil || !observed.IsBehind() || slices.ContainsFunc(programs, (*program).IsRefused) {
			continue
		}
		objects, err := f.prove(e, composition, own)
		if err != nil {
			return nil, err
		}
		rendered = append(rendered, objects...)
	}
	for _, p := range programs {
		e.takeProgram(at, composition, p, rendered)
	}
	return observed, nil
}

func (e *editor) takeProgram(at fieldpath.Path, composition *jsontree.Node, p *program, rendered []*jsontree.Node) {
	p.at = at.With(p.at...)
	p.Settle(rendered)
	for _, f := range p.Found {
		f.File, f.Line = e.source.Path, e.lineIn(p, f.Line)
		e.source.found, e.refused = append(e.source.found, f), e.refused || f.IsError()
	}
	for _, plan := range p.Plans {
		e.count(plan, plan.IsShownBy(rendered))
	}
	holder, last := p.at[len(at):len(p.at)-1].In(composition), p.at[len(p.at)-1]
	if last.IsItem() {
		holder.SetItem(last.Index, jsontree.NewString(p.Text))
	} else {
		holder.Set(last.Name, jsontree.NewString(p.Text))
	}
	e.handled, e.programs = append(e.handled, p.at), append(e.programs, p)
}

// lineIn returns the file's line for one of a program, which only a block scalar shows.
func (o *object) lineIn(p *program, line int) int {
	path := o.at.With(p.at...)
	if !o.document.IsLiteral(path) {
		line = 0
	}
	return o.document.Line(path) + line
}

// searchPrograms lists what is left in an object's programs, with the edits that each declaration needs.
func (r *run) searchPrograms(o *object) error {
	for _, p := range o.programs {
		text, earlier := p.Text, len(o.source.found)
		if !o.changes {
			text = p.old
			for _, plan := range p.Plans {
				offset := o.lineIn(p, 1) - 1
				for _, f := range plan.Listings(p.what, offset) {
					f.File, f.Line = o.source.Path, o.lineIn(p, f.Line-offset)
					o.source.found = append(o.source.found, f)
				}
			}
			if lister, ok := p.parsed.(interface{ Reads() finding.List }); ok {
				for _, f := range lister.Reads() {
					f.File, f.Line = o.source.Path, o.lineIn(p, f.Line)
					o.source.found = append(o.source.found, f)
				}
			}
		}
		old := p.old
		if template, ok := p.parsed.(*gotemplating.Program); ok {
			old, text = template.WithBraces(old), template.WithBraces(text)
		}
		if err := r.searchRewritten(o.source, old, text, o.lineIn(p, 1)); err != nil {
			return err
		}
		if err := r.settleKCL(o, p); err != nil {
			return err
		}
		for i := earlier; i < len(o.source.found); i++ {
			f := &o.source.found[i]
			f.Line = min(f.Line, o.lineIn(p, strings.Count(p.old, "\n")+1))
		}
	}
	return nil
}

// isListed reports whether a line has a finding of an old version already.
func (s *source) isListed(line int) bool {
	return slices.ContainsFunc(s.found, func(f finding.Finding) bool {
		return f.Line == line && f.Code == finding.OldMention
	})
}
