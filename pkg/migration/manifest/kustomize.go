package manifest

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

var kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

var patchLists = []string{"patches", "patchesStrategicMerge", "patchesJson6902"}

// kustomizePatches returns the identities of the files that are patches. One
// looks like a manifest, so only a kustomization beside or above it can tell.
func kustomizePatches(sources []*source) map[string]bool {
	patches := map[string]bool{}
	for _, path := range kustomizationsOf(sources) {
		for _, patch := range patchesOf(path) {
			patches[identity(filepath.Join(filepath.Dir(path), patch))] = true
		}
	}
	return patches
}

// kustomizationsOf returns the paths that one beside or above a file may have.
func kustomizationsOf(sources []*source) (paths []string) {
	searched := map[string]bool{}
	for _, s := range sources {
		if s.copyPaths == nil {
			continue // standard input
		}
		for folder := filepath.Dir(identity(s.Path)); !searched[folder]; folder = filepath.Dir(folder) {
			searched[folder] = true
			for _, name := range kustomizationNames {
				paths = append(paths, filepath.Join(folder, name))
			}
			if _, err := os.Stat(filepath.Join(folder, ".git")); err == nil {
				break
			}
		}
	}
	return paths
}

func patchesOf(kustomization string) (paths []string) {
	documents, _ := document.Load(kustomization) // most folders have none, and a broken one is reported if it is among the files
	for _, d := range documents {
		root, _ := jsontree.Parse(d.JSON) // documents hold only valid JSON
		for _, list := range patchLists {
			for _, patch := range root.Get(list).Items() {
				paths = append(paths, cmp.Or(patch.Get("path").Text(), patch.Text()))
			}
		}
	}
	return paths
}
