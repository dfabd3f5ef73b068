package manifest

import (
	"errors"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/composite"
	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/command/migrate/kcl"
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

func inlineKCL(input *jsontree.Node) []fieldpath.Path {
	isKCL := isA(input, "KCLInput", "krm.kcl.dev") || isA(input, "KCLRun", "krm.kcl.dev")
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
