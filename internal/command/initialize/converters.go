package initialize

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
)

// converters are those that a provider has registered with upjet.
type converters struct {
	// root is the provider's import path, and crds the folder of its CRDs.
	root, crds string
	// files are those that may register some.
	files []string
}

// findConverters reads only text and CRDs, so that a provider without converters pays for no build.
func (p *provider) findConverters(steps *pipeline) {
	signs := []string{".Conversions", "RegisterAutoConversions(", upjetModule + `/pkg/config/conversion"`}
	files := xslices.SortedSet(xslices.FlatMap(signs, p.filesWith))
	if len(files) == 0 {
		return
	}
	// If the CRDs cannot be read, the proof says so.
	crds, err := crd.Load(steps.crds)
	if err == nil && !slices.ContainsFunc(crds, func(c *crd.CRD) bool { return len(c.Versions) > 1 }) {
		return
	}
	if p.created[immutableFolder+"/main.go"] == nil && !p.load(immutableFolder).declares("configs") {
		p.record(finding.ConverterKept.At(finding.Place{File: files[0], Line: 1},
			"init cannot run the provider's converters, since "+immutableFolder+" has no function configs",
			"add it as docs/converters.md shows").AsWarning())
		return
	}
	p.converters = &converters{p.module.root, steps.crds, files}
}

// HasConverters reports whether RestateConverters has anything to do.
func (a *Adoption) HasConverters() bool { return a.converters != nil }

// RestateConverters adds the rules that it can prove to the config, and says in log which converters can go.
// The findings are those that stay. The provider must build.
func (a *Adoption) RestateConverters(ctx context.Context, log io.Writer) (finding.List, error) {
	if a.converters == nil {
		return nil, nil
	}
	fmt.Fprintln(log, "Comparing upjet's converters with convgen on random objects.")
	verdicts, err := a.converters.prove(ctx, log)
	if err != nil {
		return nil, fmt.Errorf("cannot run upjet's converters, so do not rely on convgen for their kinds yet: %w; "+
			"mend that, and run convgen init --write again", err)
	}
	file := cmp.Or(config.Find(), config.DefaultFile)
	if err := addRules(file, verdicts); err != nil {
		return nil, err
	}
	summarize(log, file, verdicts)
	return xslices.FlatMap(verdicts, a.converters.findings), nil
}

// onlyCallOf finds where one of upjet's constructors is called, if all its calls are on adjacent lines.
func (c *converters) onlyCallOf(constructor string) (first finding.Place) {
	var last finding.Place
	for _, file := range c.files {
		content, _ := os.ReadFile(file) // then no place is known
		for i, line := range strings.Split(string(content), "\n") {
			if !strings.Contains(line, "."+constructor+"(") {
				continue
			}
			if last.File != "" && (last.File != file || last.Line != i) {
				return finding.Place{}
			}
			last = finding.Place{File: file, Line: i + 1}
			first = cmp.Or(first, last)
		}
	}
	return first
}
