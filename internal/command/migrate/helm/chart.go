// Package helm rewrites the templates of a chart, and proves that with the user's own helm.
package helm

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/command/migrate/gotemplate"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
)

// Root returns the outermost chart that a real path is in, through folders named charts, or "".
func Root(path string) (root string) {
	for folder := filepath.Dir(path); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "Chart.yaml")); err != nil {
			continue
		}
		if root = folder; filepath.Base(filepath.Dir(folder)) != "charts" {
			break
		}
	}
	return root
}

// Options say how to migrate a chart.
type Options struct {
	declaration.Migration
	// MayChange reports whether a file is one of those to migrate, by its real path.
	MayChange func(path string) bool
	// MayDeclare is false for a text that cannot have a known resource.
	MayDeclare func(text string) bool
	// Find returns the folder of another chart by its name, or "".
	Find func(name string) string
	// Users returns the folders of the charts that depend on one with a name.
	Users func(name string) []string
	// Values are more files to render it with.
	Values []string
}

// File is a template or a values file, and what becomes of it.
type File struct {
	// Path is its real path, and Text its new content.
	Path, Text string
	// Plans are those of the declarations that are to migrate. Proven are those whose edits were all rendered.
	Plans  []*declaration.Plan
	Proven map[*declaration.Plan]bool
	Found  finding.List

	// name is its path in the chart, with slashes.
	name, old string
	template  *gotemplate.Template
}

type chart struct {
	Options
	folder string
	// paths has where each of its files is, by its name in the chart, and replaced what is rendered in its place.
	paths    map[string]string
	replaced map[string][]byte
	// files are its templates and values.
	files []*File
	// fragments are the named templates that something adds to.
	fragments []string
	// versions are the computed apiVersions that change where they are set.
	versions []*version
	renderer *renderer
}

// Migrate returns the files of a chart that change, or that have something to say.
func Migrate(folder string, options Options) ([]*File, error) {
	c := readChart(folder, options)
	c.renderer = &renderer{chart: c}
	defer c.renderer.close()
	if err := c.plan(); err != nil {
		return nil, err
	}
	c.noteFragments()
	if err := c.prove(); err != nil {
		return nil, err
	}
	hasNews := func(f *File) bool { return f.Text != f.old || f.Plans != nil || f.Found != nil }
	return xslices.Filter(c.files, hasNews), nil
}

func isTemplate(name string) bool {
	return strings.HasPrefix(name, "templates/") ||
		strings.HasPrefix(name, "charts/") && strings.Contains(name, "/templates/")
}

// readChart leaves out what cannot be read or parsed, which the search for old versions reports.
func readChart(folder string, options Options) *chart {
	c := &chart{Options: options, folder: folder, paths: map[string]string{}, replaced: map[string][]byte{}}
	c.addFolder(c.folder, "")
	mayDeclare := false
	for _, name := range slices.Sorted(maps.Keys(c.paths)) {
		if !isTemplate(name) && !mayHaveValues(name) {
			continue
		}
		f := &File{Path: document.RealPath(c.paths[name]), name: name}
		content, err := document.ReadFile(f.Path)
		if err == nil {
			f.old, err = document.Text(f.Path, content)
		}
		if err == nil {
			f.Text, c.files, mayDeclare = f.old, append(c.files, f), mayDeclare || c.MayDeclare(f.old)
		}
	}
	if mayDeclare {
		c.readTemplates()
	}
	return c
}

func (c *chart) readTemplates() {
	options := gotemplate.Options{FromYAMLList: "fromYamlArray", Defines: c.defines()}
	for _, f := range c.files {
		if !isTemplate(f.name) || !strings.Contains(f.old, "{{") {
			continue
		}
		if t, err := gotemplate.Read(f.old, options); err == nil {
			if c.fragments = append(c.fragments, t.AllFragments()...); c.MayChange(f.Path) {
				f.template = t
			}
		}
	}
}

// noteFragments tells the templates which named ones are added to, here or in a chart that depends on this one.
func (c *chart) noteFragments() {
	hasNamed := func(f *File) bool {
		return slices.ContainsFunc(f.Plans, func(p *declaration.Plan) bool { return f.template.DefineOf(p.Root) != "" })
	}
	if !slices.ContainsFunc(c.files, hasNamed) {
		return
	}
	for folders, i := []string{c.folder}, 0; i < len(folders); i++ {
		if i > 0 {
			c.fragments = append(c.fragments, readChart(folders[i], c.Options).fragments...)
		}
		folders = xslices.Unique(append(folders, c.Users(Name(folders[i]))...))
	}
	for _, f := range c.templates() {
		f.template.Options.Fragments = c.fragments
	}
}

// defines returns the named templates. The chart's own win over those of its dependencies.
func (c *chart) defines() map[string]gotemplate.Define {
	var texts []string
	for _, name := range slices.Sorted(maps.Keys(c.paths)) {
		if strings.HasPrefix(name, "charts/") && strings.HasSuffix(name, ".tgz") {
			archive, _ := os.ReadFile(c.paths[name]) // helm reports it
			texts = append(texts, templatesIn(archive)...)
		}
	}
	defines := map[string]gotemplate.Define{}
	for _, text := range append(texts, xslices.Map(c.files, func(f *File) string { return f.old })...) {
		if !strings.Contains(text, "define") {
			continue
		}
		if t, err := gotemplate.Read(text, gotemplate.Options{}); err == nil {
			maps.Copy(defines, t.Defines)
		}
	}
	return defines
}

func (c *chart) plan() error {
	for _, f := range c.templates() {
		for _, root := range f.template.Declarations() {
			v := c.resolve(f, root)
			plan, err := declaration.NewPlan(root, c.Migration)
			if err != nil {
				return err
			}
			v.take(plan)
			if plan.Edits != nil || plan.IsRefused() || v != nil && plan.Resources[root].IsBehind() {
				f.Plans = append(f.Plans, plan)
			}
		}
	}
	return nil
}

func (c *chart) templates() []*File {
	return xslices.Filter(c.files, func(f *File) bool { return f.template != nil })
}

// accepted returns the plans of some files that are not refused.
func accepted(files ...*File) []*declaration.Plan {
	plans := xslices.FlatMap(files, func(f *File) []*declaration.Plan { return f.Plans })
	return slices.DeleteFunc(plans, (*declaration.Plan).IsRefused)
}

// edit gives each file the text that the accepted plans make. Editing may refuse more of them.
func (c *chart) edit() {
	for count := -1; count != len(accepted(c.files...)); {
		count = len(accepted(c.files...))
		for _, v := range c.versions {
			v.keepTogether()
		}
		for _, f := range c.files {
			if f.Text = f.old; len(accepted(f)) > 0 {
				f.Text = f.template.Edit(f.Plans)
			}
		}
	}
	for _, v := range c.versions {
		c.setVersion(v)
	}
}
