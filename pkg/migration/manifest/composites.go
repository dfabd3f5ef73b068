package manifest

import (
	"path/filepath"
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/composite"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// compositesOf returns what a Composition can be rendered with, which is at least one composite.
func (r *run) compositesOf(composition *jsontree.Node) []composite.Composite {
	return r.composites.For(resource.TypeOf(compositeTypeRef.In(composition)))
}

// findComposites looks among the files of a run and in their repository, once something asks for one.
func findComposites(roots []string, sources []*source) *composite.Index {
	return composite.NewIndex(func() (files []string) {
		seen := map[string]bool{}
		add := func(s *source) {
			if !s.isStream && s.size <= mostSearchedSize && document.IsManifestName(s.Path) && !seen[s.realPath] {
				seen[s.realPath], files = true, append(files, s.Path)
			}
		}
		for _, s := range sources {
			add(s)
		}
		for _, top := range repositoriesOf(roots, false) {
			// What cannot be read there is no part of the run.
			paths, _, _ := document.Walk([]string{top}, func(path string, isFolder bool) bool {
				return isFolder && !slices.Contains(vendorFolders, filepath.Base(path)) && isWanted(top, path, true) ||
					!isFolder && document.IsManifestName(path)
			})
			for _, path := range paths {
				add(newSource(path, path))
			}
		}
		return files
	})
}
