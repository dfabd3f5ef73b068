package goapi

import (
	"go/build"
	"go/token"
	"slices"
)

// Packages are those under a folder, by their import paths.
type Packages map[string]Package

// Package has what a folder's files import, whatever their build constraints.
type Package struct {
	IsMain bool
	// TestImports are those of the tests that are in the package itself.
	Imports, TestImports []string
}

// ReadPackages leaves out the imports of the files that skip names. The tree need not compile.
func ReadPackages(root string, skip func(file string) bool) (Packages, error) {
	paths := func(imports map[string][]token.Position) (kept []string) {
		for imported, places := range imports {
			if slices.ContainsFunc(places, func(at token.Position) bool { return !skip(at.Filename) }) {
				kept = append(kept, imported)
			}
		}
		return kept
	}
	packages, context := Packages{}, build.Context{Compiler: "gc", CgoEnabled: true, UseAllFiles: true}
	err := WalkPackages(root, func(folder string) error {
		found, _ := context.ImportDir(folder, 0) // it has what could be read
		if found.Name == "" {
			return nil
		}
		path, err := ImportPath(folder)
		packages[path] = Package{found.IsCommand(), paths(found.ImportPos), paths(found.TestImportPos)}
		return err
	})
	return packages, err
}

// Reach returns some packages, and all that they import, directly or through one of p.
func (p Packages) Reach(paths ...string) map[string]bool {
	reached := map[string]bool{}
	var visit func(paths []string)
	visit = func(paths []string) {
		for _, path := range paths {
			if !reached[path] {
				reached[path] = true
				visit(p[path].Imports)
			}
		}
	}
	visit(paths)
	return reached
}
