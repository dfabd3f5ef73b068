package manifest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/composite"
	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/command/migrate/kcl"
	"github.com/convgen/convgen/internal/command/migrate/kustomize"
	"github.com/convgen/convgen/internal/command/migrate/mention"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// joinKCL makes a unit of each KCL module, and of each other folder with KCL in it.
func (r *run) joinKCL(sources []*source) {
	roots, members, units := map[string]string{}, map[string]map[string]bool{}, map[string]*unit{}
	for _, s := range sources {
		if filepath.Ext(s.Path) != ".k" || s.role != primary || s.isStream || s.unit != nil || r.Namespace != "" {
			continue
		}
		folder := filepath.Dir(s.realPath)
		if roots[folder] == "" {
			roots[folder] = kclRoot(folder)
		}
		root := roots[folder]
		if slices.ContainsFunc(namesBelow(".", s.Path), isOthersFolder) {
			continue
		}
		if units[root] == nil {
			members[root] = map[string]bool{}
			units[root] = &unit{work: func() (map[string]*outcome, error) { return r.migrateKCL(root, members[root]) }}
		}
		s.unit, members[root][s.realPath] = units[root], true
	}
}

func isOthersFolder(name string) bool { return slices.Contains(vendorFolders, name) }

func isKCLModule(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, "kcl.mod"))
	return err == nil
}

// kclRoot returns the module that a folder is in, or else the folder.
func kclRoot(folder string) string {
	for at := folder; ; at = filepath.Dir(at) {
		if isKCLModule(at) {
			return at
		}
		if at == filepath.Dir(at) || kustomize.IsRepository(at) {
			return folder
		}
	}
}

// readKCL returns a package's own files, also those that the run does not name. One that cannot be read is left out,
// and is a fault if it is in the run.
func readKCL(root string) (files []kcl.File) {
	isModule := isKCLModule(root)
	_ = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		whole := filepath.Join(root, filepath.FromSlash(path))
		switch {
		case err != nil || path == ".":
		case entry.IsDir() && (!isModule || isHidden(entry.Name()) || isOthersFolder(entry.Name()) || isKCLModule(whole)):
			return fs.SkipDir
		case entry.Type().IsRegular() && filepath.Ext(path) == ".k":
			content, err := document.ReadFile(whole)
			if err != nil || len(content) > mostSearchedSize {
				break
			}
			if text, err := rewrite.Decode(whole, content); err == nil && !mention.LanguageOf(path).IsGenerated(text.Content) {
				files = append(files, kcl.File{Path: path, Text: text.Content})
			}
		}
		return nil
	})
	return files
}

func (r *run) migrateKCL(root string, members map[string]bool) (map[string]*outcome, error) {
	files := readKCL(root)
	if !slices.ContainsFunc(files, func(f kcl.File) bool { return mention.MayName(f.Text) }) {
		return nil, nil //nolint:nilnil // each file is then searched like any other
	}
	p, m := kcl.Read(files, root, r.mentions), migrator{r, root}
	results, observed, err := declaration.Rewrite([]declaration.Program{p}, nil, m)
	if err != nil || !observed.IsBehind() && results[0].Plans == nil {
		return nil, err
	}
	paths := xslices.Map(files, func(f kcl.File) string { return filepath.Join(root, filepath.FromSlash(f.Path)) })
	result, outcomes := results[0], map[string]*outcome{}
	for i, path := range paths {
		outcomes[path] = &outcome{what: inKCL, text: p.Texts()[i]}
		if p.Texts()[i] != files[i].Text && !members[path] {
			result.Found = append(result.Found, finding.HeldBack.Atf(finding.Place{},
				"the program stays as it is, since %s must change with it; name that file too", files[i].Path))
		}
	}
	var shown []*jsontree.Node
	if !result.IsRefused() {
		var found finding.List
		shown, found, err = kcl.Proof{
			Migration: m, Convert: r.asObserved, Observed: observed,
			Composites: func() []composite.Composite { return r.compositesOfFunction(root) },
		}.Run(p)
		result.Found = append(result.Found, found...)
	}
	if result.IsRefused() { // the warnings are of a change that is not made
		result.Found = append(xslices.Filter(result.Found, finding.Finding.IsError), xslices.Map(result.Plans, p.Listing)...)
		for i, path := range paths {
			outcomes[path].text = files[i].Text
		}
		result.Plans = nil
	}
	for _, plan := range result.Plans {
		index, _ := p.Locate(plan.Root.Line)
		outcomes[paths[index]].count(plan, plan.IsShownBy(shown))
	}
	firstMember := max(slices.IndexFunc(paths, func(path string) bool { return members[path] }), 0)
	for _, f := range result.Found {
		index, line := p.Locate(f.Line)
		if f.Line != 0 && !members[paths[index]] {
			f.Problem = fmt.Sprintf("%s:%d: %s", files[index].Path, line, f.Problem)
		}
		if f.Line == 0 || !members[paths[index]] {
			index, line = firstMember, 1
		}
		f.Line = line
		outcomes[paths[index]].found = append(outcomes[paths[index]].found, f)
	}
	return outcomes, err
}
