package manifest

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/convgen/convgen/internal/document"
	"github.com/convgen/convgen/internal/jsontree"
)

var kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// kustomizePatches returns the identities of the files that are patches. One
// looks like a manifest, so only a kustomization beside or above it can tell.
func kustomizePatches(sources []*source) map[string]bool {
	patches, searched := map[string]bool{}, map[string]bool{}
	for _, s := range sources {
		if s.copyPaths == nil {
			continue // standard input
		}
		for folder := filepath.Dir(identity(s.Path)); !searched[folder]; folder = filepath.Dir(folder) {
			searched[folder] = true
			for _, name := range kustomizationNames {
				for _, patch := range patchesOf(filepath.Join(folder, name)) {
					patches[identity(filepath.Join(folder, patch))] = true
				}
			}
			if _, err := os.Stat(filepath.Join(folder, ".git")); err == nil {
				break
			}
		}
	}
	return patches
}

func patchesOf(kustomization string) (paths []string) {
	documents, _ := document.Load(kustomization) // most folders have none, and a broken one is reported if it is among the files
	for _, d := range documents {
		root, _ := jsontree.Parse(d.JSON) // documents hold only valid JSON
		for _, list := range []string{"patches", "patchesStrategicMerge", "patchesJson6902"} {
			for _, patch := range root.Get(list).Items() {
				paths = append(paths, cmp.Or(patch.Get("path").Text(), patch.Text()))
			}
		}
	}
	return paths
}
