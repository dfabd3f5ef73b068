package manifest

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/convgen/convgen/internal/command/migrate/composite"
	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/command/migrate/kcl"
	"github.com/convgen/convgen/internal/command/migrate/kustomize"
	"github.com/convgen/convgen/internal/command/migrate/mention"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// joinKCL makes a unit of each KCL module, and of each other folder with KCL in it.
func (r *run) joinKCL(sources []*source) {
	roots, members, units := map[string]string{}, map[string]map[string]bool{}, map[string]*unit{}
	r.kclFunctions = kclFunctions{map[string][]string{}, sync.OnceValue(r.usersOfKCL)}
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
			name := filepath.Base(root)
			members[root], r.kclFunctions.roots[name] = map[string]bool{}, append(r.kclFunctions.roots[name], root)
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
		case entry.IsDir() && (!isModule || isHidden(entry.Name()) || isOthersFolder(entry.Name()) ||
			isKCLModule(whole)):
			return fs.SkipDir
		case entry.Type().IsRegular() && filepath.Ext(path) == ".k":
			content, err := document.ReadFile(whole)
			if err != nil || len(content) > mostSearchedSize {
				break
			}
			if text, err := rewrite.Decode(whole, content); err == nil &&
				!mention.LanguageOf(path).IsGenerated(text.Content) {
				files = append(files, kcl.File{Path: path, Text: text.Content})
			}
		}
		return nil //nolint:nilerr // the run reports what it cannot read
	})
	return files
}

// kclFunctions are the packages that a step may call.
type kclFunctions struct {
	// roots has their folders by name, and users the steps that call each folder.
	roots map[string][]string
	users func() map[string][]composite.Step
}

// calledAs returns the folders whose name ends a function's, as it does in Upbound's projects.
func (f kclFunctions) calledAs(function string) (roots []string) {
	for i := range function {
		roots = append(roots, f.roots[function[i:]]...)
	}
	return roots
}

func (r *run) usersOfKCL() map[string][]composite.Step {
	users := map[string][]composite.Step{}
	for _, step := range r.composites.Steps() {
		for _, root := range r.kclFunctions.calledAs(step.Function) {
			if step.Folder == "" {
				users[root] = append(users[root], step)
			}
		}
	}
	return users
}

// kclOf reads the function that a step calls, and returns what says how that uses another step's resource.
func (r *run) kclOf(step *jsontree.Node) func(moved) string {
	var packages []*kcl.Package
	for _, root := range r.kclFunctions.calledAs(step.Get("functionRef").Get("name").Text()) {
		if step.Get("input") == nil {
			packages = append(packages, kcl.Read(readKCL(root), root, r.mentions))
		}
	}
	return func(m moved) (use string) {
		for _, p := range packages {
			// it was upgraded
			u, _ := migrator{run: r}.Upgrade(resource.Type{Group: m.Group, Version: m.from, Kind: m.ShortName})
			use = cmp.Or(use, p.UseOf(declaration.Composed{Name: m.name, Upgrade: u}))
		}
		return use
	}
}
