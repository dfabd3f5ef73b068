package initialize

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	gomodule "golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/convgen/convgen/internal/file/goapi"
	"github.com/convgen/convgen/internal/model/finding"
)

const leastUpjet = "v2.5.1"

// module is the go.mod in the provider's root, or above it.
type module struct {
	*modfile.File
	source *source
	// root is the import path of the provider's root.
	root string
}

func readModule() (*module, error) {
	root, err := goapi.ImportPath(".")
	if err != nil {
		return nil, fmt.Errorf("run init in the root of a provider's checkout, which has its go.mod: %w", err)
	}
	name := "go.mod"
	for !exists(name) { // ImportPath has found one
		name = path.Join("..", name)
	}
	s, err := readSource(name)
	if err != nil {
		return nil, err
	}
	file, err := modfile.Parse(name, []byte(s.text), nil)
	return &module{file, s, root}, err
}

func (m *module) required(name string) *modfile.Require {
	if at := slices.IndexFunc(m.Require, func(r *modfile.Require) bool { return r.Mod.Path == name }); at >= 0 {
		return m.Require[at]
	}
	return nil
}

func (m *module) replaced(name string) *modfile.Replace {
	if at := slices.IndexFunc(m.Replace, func(r *modfile.Replace) bool { return r.Old.Path == name }); at >= 0 {
		return m.Replace[at]
	}
	return nil
}

func (m *module) place(line *modfile.Line) finding.Place {
	return finding.Place{File: m.source.path, Line: line.Start.Line}
}

// checkUpjet lists what an upgrade takes. It returns false if the code cannot be that of upjet v2.
func (p *provider) checkUpjet() bool {
	const upgrade = "upgrade to " + upjetModule + "@" + leastUpjet + " as docs/bumping.md says, and run make generate"
	m := p.module
	v1, v2 := m.required(path.Dir(upjetModule)), m.required(upjetModule)
	switch {
	case (v2 == nil || v2.Indirect) && v1 != nil:
		p.byHand(m.place(v1.Syntax), "upjet is "+v1.Mod.Version+", and convgen needs "+leastUpjet,
			"follow upjet's docs/upjet-v2-upgrade.md, then "+upgrade)
		p.listUses("pipeline.Run(", "upjet v2 takes a config for each scope", "pass the namespaced one, or nil")
		p.listUses(`"github.com/crossplane/crossplane-runtime/apis/common/`, movedTypes, importMovedTypes)
		return false
	case v2 == nil:
		p.byHand(finding.Place{File: m.source.path, Line: 1}, "this module does not require upjet",
			"run init in an upjet provider, or see docs/generated-code.md for any other")
		return false
	}
	version, line := v2.Mod.Version, v2.Syntax
	if r := m.replaced(upjetModule); r != nil && r.New.Path == upjetModule { // a fork's versions say nothing
		version, line = r.New.Version, r.Syntax
	}
	if semver.Compare(version, leastUpjet) < 0 {
		p.byHand(m.place(line), "upjet is "+version+", and convgen needs "+leastUpjet, upgrade)
		p.listUses(`"github.com/crossplane/crossplane-runtime/v2/apis/common/`, movedTypes, importMovedTypes)
	}
	return true
}

const (
	movedTypes       = "Crossplane's common types have moved"
	importMovedTypes = "import github.com/crossplane/crossplane/apis/v2/core/v2"
)

func (p *provider) listUses(text, problem, remedy string) {
	for _, name := range p.filesWith(text) {
		if s, err := readSource(name); err == nil {
			p.byHand(s.placeAt(strings.Index(s.text, text)), problem, remedy)
		}
	}
}

// requireConvgen leaves a version that Go cannot fetch, such as a local build's, to go mod tidy.
func (p *provider) requireConvgen(version string, withResolver bool) {
	m, changed := p.module, false
	tools := []string{convgenModule + "/cmd/convgen"}
	if withResolver {
		tools = append(tools, resolverTool)
	}
	for _, tool := range tools {
		if !slices.ContainsFunc(m.Tool, func(t *modfile.Tool) bool { return t.Path == tool }) {
			p.errs, changed = append(p.errs, m.AddTool(tool)), true
		}
	}
	current, replaced := m.required(convgenModule), m.replaced(convgenModule)
	if replaced != nil {
		version = max(replaced.Old.Version, "v0.0.0")
	}
	hasEdits := len(p.created) > 0 || slices.ContainsFunc(p.sources, func(s *source) bool { return len(s.edits) > 0 })
	switch {
	case version == "" || semver.Canonical(version) != version:
	case current == nil:
		wanted := []*modfile.Require{{Mod: gomodule.Version{Path: convgenModule, Version: version}}}
		for _, r := range m.Require {
			wanted = append(wanted, &modfile.Require{Mod: r.Mod, Indirect: r.Indirect})
		}
		m.SetRequireSeparateIndirect(wanted)
		changed = true
	case replaced == nil && hasEdits && semver.Compare(current.Mod.Version, version) < 0: // the edits may need it
		p.errs, changed = append(p.errs, m.AddRequire(convgenModule, version)), true
	}
	if changed {
		m.Cleanup()
		m.source.edits = []edit{{0, len(m.source.text), string(modfile.Format(m.Syntax))}}
	}
}
