package manifest

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/kustomize"
	"github.com/convgen/convgen/internal/command/migrate/mention"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// findOverlays reads what may patch the files of a run. It is among, beside or above
// them, or elsewhere in their repository, as an overlay is when only its base is named.
func findOverlays(roots []string, sources, excluded []*source) *kustomize.Index {
	index, done := kustomize.NewIndex(), map[string]bool{}
	add := func(s source, inRun bool) { // a copy, so that the text does not stay
		if s.readOnly != "" && s.readOnly != mention.Template || done[s.realPath] {
			return
		}
		done[s.realPath] = true
		if slices.Contains(kustomize.FileNames, filepath.Base(s.Path)) && !s.isStream {
			index.AddFolder(filepath.Dir(s.Path), inRun)
		}
		if text, _ := s.read(); text != nil && kustomize.MayHaveOverlay(text.Content) { // the run reports an error
			index.AddText(text, inRun, mostDocumentSize)
		}
	}
	for _, s := range sources {
		if s.role != primary && s.hidden == "" {
			continue
		}
		add(*s, true)
		if s.isStream || done[filepath.Dir(s.realPath)] {
			continue
		}
		for _, folder := range kustomize.FoldersAbove(s.realPath) {
			if !done[folder] {
				done[folder] = true
				index.AddFolder(folder, true)
			}
		}
	}
	for _, s := range excluded {
		if s.size <= mostSearchedSize {
			add(*s, false)
		}
	}
	for _, top := range repositoriesOf(roots, index.HasKustomization()) {
		files, _, _ := document.Walk([]string{top}, func(path string, isFolder bool) bool { // it is no part of the run
			return isFolder && !slices.Contains(vendorFolders, filepath.Base(path)) && isWanted(top, path, true) ||
				!isFolder && isSourceName(path)
		})
		for _, path := range files {
			if s := newSource(path, path); s.size <= mostSearchedSize {
				add(*s, false)
			}
		}
	}
	index.Close()
	return index
}

// repositoriesOf returns the folders around the roots. Outside Git, the
// current folder stands in for a run that has a kustomization.
func repositoriesOf(roots []string, hasKustomization bool) (tops []string) {
	here := document.RealPath(".")
	home, _ := os.UserHomeDir()
	for _, root := range xslices.Filter(roots, func(root string) bool { return root != stdinPath }) {
		root = document.RealPath(root)
		top := kustomize.Repository(root)
		if top == "" && hasKustomization && document.IsWithin(root, here) && !document.IsWithin(home, here) {
			top = here
		}
		if relative, err := filepath.Rel(here, top); err == nil && top != root {
			tops = append(tops, relative)
		}
	}
	return xslices.Unique(tops)
}

// patchesOf returns what may select an object in some version, if it can be or hold a resource of the catalog.
func (r *run) patchesOf(o *object) []*kustomize.Patch {
	if !r.mayBeOfCatalog(o) {
		return nil
	}
	return o.source.reach.Patches(o.value)
}

func writes(p *kustomize.Patch) bool { return p.Writes }

func valuesOf(documents []document.Document, _ error) []*jsontree.Node {
	return xslices.Map(documents, document.Document.Value)
}
