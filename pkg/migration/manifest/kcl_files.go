package manifest

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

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
			members[root], r.kclRoots = map[string]bool{}, append(r.kclRoots, root)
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

// isFunctionIn reports whether a step without an input calls the function in a folder, as Upbound's projects name it.
func isFunctionIn(function, folder string) bool {
	return strings.HasSuffix(function, filepath.Base(folder))
}

// kclOf reads the function that a step calls, and returns what says how that uses another step's resource.
func (r *run) kclOf(step *jsontree.Node) func(moved) string {
	var packages []*kcl.Package
	for i := 0; i < len(r.kclRoots) && step.Get("input") == nil; i++ {
		if root := r.kclRoots[i]; isFunctionIn(step.Get("functionRef").Get("name").Text(), root) {
			packages = append(packages, kcl.Read(readKCL(root), root, r.mentions))
		}
	}
	return func(m moved) (use string) {
		for _, p := range packages {
			u, _ := migrator{run: r}.Upgrade(resource.Type{Group: m.Group, Version: m.from, Kind: m.ShortName}) // it was upgraded
			use = cmp.Or(use, p.UseOf(declaration.Composed{Name: m.name, Upgrade: u}))
		}
		return use
	}
}
