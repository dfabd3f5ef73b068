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

// Settled returns the lines whose paths are all known to be in a certain resource, so that no search need guess.
func (p *Package) Settled() (lines []int) {
	isKnown, types := map[*expr]bool{}, map[string]bool{}
	for _, declared := range p.builder.roots {
		if _, isTyped := declared.node.Type(); isTyped && declared.isResource() {
			types[p.NameOf(declared.node)] = true
			declared.node.Walk(func(n *node) bool {
				isKnown[p.builder.sites[n].entry] = true
				return true
			})
		}
	}
	for _, c := range p.observed {
		types[c.Name] = types[c.Name] || c.Upgrade != nil
	}
	for at, all := range xslices.GroupBy(p.flow.reads, func(s sighting) *expr { return s.at }) {
		isKnown[at] = !slices.ContainsFunc(all, func(s sighting) bool {
			isNested := slices.Contains(s.path, fieldpath.Segment{Name: "manifest"})
			return isNested || s.root == nil && (s.name == "" || !types[s.name]) ||
				s.root != nil && p.planned[s.root.node] == nil && p.isBehind(s.root)
		})
	}
	isSettled := map[int]bool{}
	for _, f := range p.files {
		f.body.walk(func(e *expr) {
			if !namesProviderBlock(e) {
				return
			}
			key := e
			for key.parent.is(selectorExpr) {
				key = key.parent
			}
			line := p.line(max(e.start, e.name.start))
			known := isKnown[e] || isKnown[e.parent] && !e.parent.is(entryExpr) || key.parent.head == key && isKnown[key.parent]
			earlier, isSeen := isSettled[line]
			isSettled[line] = known && (earlier || !isSeen)
		})
	}
	for line, is := range isSettled {
		if is {
			lines = append(lines, line)
		}
	}
	return lines
}

// namesProviderBlock looks for forProvider, initProvider and atProvider, by which a search finds paths.
func namesProviderBlock(e *expr) bool {
	if e.is(stringExpr) {
		pieces, _ := e.pieces()
		return strings.Contains(strings.Join(pieces, ""), "Provider")
	}
	return (e.is(selectorExpr) || e.is(nameExpr)) && strings.HasSuffix(e.text, "Provider")
}

// isBehind is true for a root whose type is not known, too.
func (p *Package) isBehind(declared *root) bool {
	t, isTyped := declared.node.Type()
	return !isTyped || slices.ContainsFunc(p.observed, func(c declaration.Composed) bool {
		return c.Upgrade.IsBehind() && c.Upgrade.From == t
	})
}
