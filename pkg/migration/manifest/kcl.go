package manifest

import (
	"errors"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/composite"
	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/command/migrate/kcl"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

const inKCL = "KCL"

var kclSource = fieldpath.Of("spec", "source")

func (r *run) functionKCL() *function {
	read := func(input *jsontree.Node, text string) (declaration.Program, error) {
		if strings.HasPrefix(input.Get("spec").Get("target").Text(), "Patch") {
			return nil, errors.New("its objects are parts of resources that are declared elsewhere")
		}
		p := kcl.Read([]kcl.File{{Path: "main.k", Text: text}}, "", r.mentions)
		return p, p.Err()
	}
	return &function{what: inKCL, inline: inlineKCL, read: read, prove: proveInlineKCL}
}

// inlineKCL takes an input of any group.
func inlineKCL(input *jsontree.Node) []fieldpath.Path {
	isKCL := slices.Contains([]string{"KCLInput", "KCLRun"}, input.Get("kind").Text())
	if !isKCL || !strings.ContainsAny(kclSource.In(input).Text(), " \n") { // else it is an address
		return nil
	}
	return []fieldpath.Path{kclSource}
}

func proveInlineKCL(e *editor, composition *jsontree.Node, programs []*program) (all []*jsontree.Node, _ error) {
	for _, p := range programs {
		shown, found, err := kcl.Proof{
			Migration: migrator{e.run, e.source.Path}, Convert: e.asObserved, Observed: p.observed,
			Composites: func() []composite.Composite { return e.compositesOf(composition) },
			Params:     p.input.Get("spec").Get("params"),
		}.Run(p.parsed.(*kcl.Package))
		if err != nil {
			return nil, err
		}
		all, p.Found = append(all, shown...), append(p.Found, found...)
	}
	return all, nil
}

// settleKCL corrects what the search has guessed about a program, if that is KCL.
func (r *run) settleKCL(o *object, p *program) error {
	parsed, isKCL := p.parsed.(*kcl.Package)
	if !isKCL {
		return nil
	}
	s, inFile := o.source, func(line int) int { return o.lineIn(p, line) }
	if o.document.IsLiteral(o.at.With(p.at...)) {
		s.dropPaths(xslices.Map(parsed.SettledPaths(), inFile))
		if settled := xslices.Map(parsed.SettledVersions(), inFile); o.changes || p.Plans == nil {
			s.found = slices.DeleteFunc(s.found, func(f finding.Finding) bool {
				return f.Code == finding.OldMention && slices.Contains(settled, f.Line)
			})
		}
	}
	found, err := r.leftInKCL(parsed, s.Path)
	for _, f := range found {
		if f.File, f.Line = s.Path, inFile(f.Line); !s.isListed(f.Line) {
			s.found = append(s.found, f)
		}
	}
	return err
}

// leftInKCL lists what has no plan: computed types, and old fields of resources that have the target's apiVersion.
func (r *run) leftInKCL(p *kcl.Package, file string) (finding.List, error) {
	found, err := p.ComputedTypes(migrator{r, file})
	if err != nil || r.Namespace != "" {
		return found, err
	}
	listed := map[int]bool{}
	for _, each := range p.Paths() {
		k, err := r.kinds.Find(each.Type.Name())
		if err != nil {
			return nil, err
		}
		if path := each.Path; k != nil && k.target == each.Type.Version && !listed[each.Line] &&
			k.hadOnlyBefore(path) && !k.hadOnlyBefore(path[:len(path)-1]) && !slices.Equal(path, singlePath) {
			at := finding.Place{Line: each.Line, Kind: k.Name(), Path: path.String()}
			found, listed[each.Line] = append(found, oldPath(at, path, k, inKCL, true)), true
		}
	}
	return found, nil
}
