// Package kcl rewrites the resources that KCL programs declare, and their reads of observed ones. It runs nothing:
// it follows values through variables and lambdas, and where it loses sight of one that changes, it says so.
package kcl

import (
	"path"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/command/migrate/mention"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
)

// File is one of a package.
type File struct {
	// Path has slashes, and starts at the package's root.
	Path, Text string
}

// Package is files that can use each other's names. As a [declaration.Program] it is one text, which has each
// file on lines of its own.
type Package struct {
	text  string
	files []*file
	// lineStarts has the offset of each line.
	lineStarts []int
	// folder has its files and any models that are kept with them. It is "" for an inline program.
	folder string

	folders    map[string]*scope
	attributes *scope
	getters    map[*expr]bool

	builder *builder
	flow    *flow
	// rewritten has each file's new text.
	rewritten []string
	// observed is what the rewrite was for, planned its plans, and reads lists its edits of reads.
	observed declaration.Observed
	planned  map[*declaration.Node]*declaration.Plan
	reads    finding.List
}

type file struct {
	span
	path string
	// body is empty if err is set.
	body     *expr
	err      *syntaxError
	comments []span
	imports  []*imported
	// types are the names in its annotations.
	types []*expr
}

// Read parses files. The catalog says which imports are those of typed models.
func Read(files []File, folder string, catalog *mention.Catalog) *Package {
	p := &Package{
		folder: folder, folders: map[string]*scope{}, attributes: newScope(nil), getters: map[*expr]bool{},
		text: strings.Join(xslices.Map(files, func(f File) string { return f.Text }), "\n"), lineStarts: []int{0},
	}
	for at := range len(p.text) {
		if p.text[at] == '\n' {
			p.lineStarts = append(p.lineStarts, at+1)
		}
	}
	start := 0
	for _, given := range files {
		f := &file{span: span{start, start + len(given.Text)}, path: given.Path, body: &expr{kind: blockExpr}}
		f.err, p.files, start = f.parse(p.text), append(p.files, f), f.end+1
		folder := path.Dir(f.path)
		if p.folders[folder] == nil {
			p.folders[folder] = newScope(nil)
		}
		p.folders[f.path] = p.folders[folder] // a file can be imported too
		for _, name := range assigned(f.body) {
			p.folders[folder].declare(name, global)
		}
	}
	p.findImports(catalog)
	for _, f := range p.files {
		r := resolver{p, f}
		r.resolve(f.body, p.folders[f.path])
		for _, name := range f.types {
			r.takesFromImport(name, nil)
		}
	}
	return p
}

// Err returns why a file does not parse, or nil if all do.
func (p *Package) Err() error {
	if at := slices.IndexFunc(p.files, func(f *file) bool { return f.err != nil }); at >= 0 {
		return p.files[at].err
	}
	return nil
}

// Declarations returns the resources that it spells, each with all that is merged into it.
func (p *Package) Declarations() (nodes []*declaration.Node) {
	if p.builder == nil {
		p.builder, p.flow = newBuilder(p), newFlow(p)
		p.flow.followObserved()
		p.builder.buildRoots()
	}
	for _, r := range p.builder.roots {
		if r.isResource() {
			nodes = append(nodes, r.node)
		}
	}
	return nodes
}

// NameOf returns the name that function-kcl gives a resource, or "" if that is computed.
func (p *Package) NameOf(n *declaration.Node) string {
	blocks := []*declaration.Node{n}
	for _, name := range []string{"metadata", "annotations"} {
		blocks = append(blocks, xslices.FlatMap(blocks, func(b *declaration.Node) []*declaration.Node {
			return b.Named(name)
		})...)
	}
	const annotation = "krm.kcl.dev/composition-resource-name"
	if slices.ContainsFunc(blocks, func(b *declaration.Node) bool { return b.Named(annotation) != nil }) {
		return n.Text("metadata", "annotations", annotation)
	}
	mayHide := func(b *declaration.Node) bool { return b.Form != declaration.Object || b.Named("") != nil }
	if slices.ContainsFunc(blocks, mayHide) {
		return ""
	}
	return n.Text("metadata", "name")
}

// Texts returns each file's after a rewrite.
func (p *Package) Texts() []string { return p.rewritten }

// Locate returns the index of the file that has a line of the package, and its line in there.
func (p *Package) Locate(line int) (index, lineInFile int) {
	index = p.indexAt(p.lineStarts[min(max(line, 1), len(p.lineStarts))-1])
	return index, line - p.line(p.files[index].start) + 1
}

func (p *Package) indexAt(offset int) int {
	index, _ := slices.BinarySearchFunc(p.files, offset, func(f *file, offset int) int { return f.end - offset })
	return index
}

func (p *Package) fileAt(offset int) *file { return p.files[p.indexAt(offset)] }

// line counts from 1.
func (p *Package) line(offset int) int {
	line, _ := slices.BinarySearch(p.lineStarts, offset+1)
	return line
}

// lineAt returns the one that has an offset, without its end.
func (p *Package) lineAt(offset int) span {
	start := p.lineStarts[p.line(offset)-1]
	text, _, _ := strings.Cut(p.text[start:], "\n")
	return span{start, start + len(strings.TrimSuffix(text, "\r"))}
}

func (p *Package) source(s span) string { return p.text[s.start:s.end] }

func (p *Package) isIgnored(offset int) bool {
	return strings.Contains(p.source(p.lineAt(offset)), mention.IgnoreMark)
}
