// Package initialize works out the edits that make an upjet provider use convgen. It reads syntax only, so the
// provider need not build. The provider's root is the working folder.
package initialize

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/file/fileset"
	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/model/finding"
)

const (
	convgenModule  = "github.com/convgen/convgen"
	adapterPackage = convgenModule + "/pkg/upjet"
	upjetModule    = "github.com/crossplane/upjet/v2"
)

// upjet fixes the first two folders, and convgen's commands look for the rest.
const (
	apisFolder        = "apis"
	controllersFolder = "internal/controller"
	configFolder      = "config"
	conversionsFolder = "internal/conversions"
	immutableFolder   = "cmd/immutable"
	lockFile          = "config/convgen.lock"
	immutableFile     = "config/immutable.yaml"
)

// Adoption is what init has to do in a provider.
type Adoption struct {
	// Files are those that change. There are none if a finding is an error.
	Files fileset.Set
	// Findings are the steps to take by hand.
	Findings finding.List

	module *module
	// steps is nil if a finding says that there are none.
	steps      *pipeline
	converters *converters
}

// provider is a checkout, with the edits so far.
type provider struct {
	module   *module
	steps    *pipeline
	packages map[string]*goPackage
	sources  []*source
	created  fileset.Set
	found    finding.List
	errs     []error
	// converters is nil if the provider has none.
	converters *converters
}

// Plan reads the provider, and writes nothing. version is that of convgen to require.
func Plan(version string) (*Adoption, error) {
	m, err := readModule()
	if err != nil {
		return nil, err
	}
	p := &provider{module: m, packages: map[string]*goPackage{}, created: fileset.Set{}}
	if p.checkUpjet() {
		p.edit(version)
	}
	files := p.render()
	if err := errors.Join(p.errs...); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(p.found, finding.Finding.IsError) {
		files = nil
	}
	p.warnOfIgnored(files)
	return &Adoption{files, p.found, m, p.steps, p.converters}, nil
}

func (p *provider) edit(version string) {
	steps := p.findPipeline()
	if steps == nil {
		return
	}
	p.steps = steps
	configs := p.findConfigs(steps.generator)
	if configs == nil {
		return
	}
	lock := p.applyLock(configs)
	p.keepOldVersions(steps)
	// What a maintainer may leave out is not put back into a provider that has convgen.
	var resolver resolver
	if !steps.runs("generate") {
		resolver = p.addResolver(steps)
		p.addWorkflow(steps)
	}
	mains := p.findMains(configs)
	for _, m := range mains {
		m.serveConversions(lock)
		m.giveSchemeTo(resolver)
	}
	if !steps.runs("prune") {
		p.addImmutableCommand(steps, configs, mains)
	}
	steps.addConvgen()
	p.addConversions(steps)
	p.completeControllers()
	p.findConverters(steps)
	p.requireConvgen(version, resolver.isNewTool)
}

func (p *provider) render() fileset.Set {
	files := maps.Clone(p.created)
	if p.module.source.crlf {
		for path, content := range files {
			files[path] = bytes.ReplaceAll(content, []byte("\n"), []byte("\r\n"))
		}
	}
	for _, s := range append(p.sources, p.module.source) {
		if len(s.edits) > 0 {
			content, err := s.edited()
			files[s.path], p.errs = content, append(p.errs, err)
		}
	}
	return files
}

// byHand records an edit that init cannot make, so that it makes none.
func (p *provider) byHand(place finding.Place, problem, remedy string) {
	p.record(finding.ManualStep.At(place, problem, remedy))
}

// warn records a step that init's edits do not depend on.
func (p *provider) warn(place finding.Place, problem, remedy string) {
	p.record(finding.ManualStep.At(place, problem, remedy).AsWarning())
}

func (p *provider) record(f finding.Finding) {
	if !slices.Contains(p.found, f) {
		p.found = append(p.found, f)
	}
}

// create adds a file, and never replaces one.
func (p *provider) create(path, content string) {
	if exists(path) {
		p.byHand(finding.Place{File: path, Line: 1}, "init has to write a file of this name", "rename this one")
	}
	p.created[path] = []byte(content)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Diff returns the edits as a patch for git apply. Call it before they are written.
func (a *Adoption) Diff() string {
	var out strings.Builder
	for _, path := range slices.Sorted(maps.Keys(a.Files)) {
		before, err := os.ReadFile(path)
		from := ""
		if err == nil {
			from = "a/" + path
		}
		fmt.Fprintf(&out, "--- %s\n+++ b/%s\n", cmp.Or(from, "/dev/null"), path)
		rewrite.Hunks(&out, before, rewrite.LineEdits(before, a.Files[path], nil))
	}
	return out.String()
}
