package kcl

import (
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// Listing is a plan's, with the lines and the names of the files that its edits are in.
func (p *Package) Listing(plan *declaration.Plan) finding.Finding {
	f := plan.Listing("KCL", 0)
	own, _ := p.Locate(f.Line)
	f.Remedy = strings.Join(xslices.Map(plan.Edits, func(e declaration.Edit) string {
		index, line := p.Locate(e.Node.Line)
		step := declaration.Steps([]declaration.Edit{e}, line-e.Node.Line)
		if index != own {
			return p.files[index].path + ", " + step
		}
		return step
	}), "; ")
	return f
}

// Reads lists the edits of reads, for a program that stays.
func (p *Package) Reads() finding.List { return p.reads }

// UseOf returns what the package reads of another step's resource and would have to read otherwise, or "".
func (p *Package) UseOf(other declaration.Composed) string {
	p.observed, p.planned, p.reads = declaration.Observed{other}, nil, nil
	for _, n := range p.Declarations() {
		p.observed = append(p.observed, declaration.Composed{Name: p.NameOf(n)})
	}
	r := &rewriter{editor: editor{Package: p, plain: map[span]string{}}}
	if r.editReads(); p.reads != nil {
		return p.reads[0].Path
	} else if r.found != nil {
		return "a part"
	}
	return ""
}

func (p *Package) listRead(offset int, path fieldpath.Path, read declaration.Read) {
	var steps []string
	if read.NewName != "" {
		steps = append(steps, "call it "+read.NewName)
	}
	if read.Unwraps {
		steps = append(steps, "read it as a block, without the index of its item")
	}
	f := finding.OldMention.At(finding.Place{Line: p.line(offset), Path: path.String()},
		"reads "+path.String()+", in KCL that convgen cannot rewrite", strings.Join(steps, ", and "))
	if !slices.Contains(p.reads, f) {
		p.reads = append(p.reads, f)
	}
}
