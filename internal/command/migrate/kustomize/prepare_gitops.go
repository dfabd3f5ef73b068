package kustomize

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/model/resource"
)

// deployment is the spec of a Flux Kustomization, or the kustomize settings of an Argo CD Application.
type deployment struct {
	Namespace, TargetNamespace, NamePrefix, NameSuffix string
	CommonLabels, CommonAnnotations                    map[string]string
	Patches                                            []types.Patch
	// Flux's older forms are not strings.
	PatchesStrategicMerge []json.RawMessage
	PatchesJSON6902       []struct {
		Patch  json.RawMessage
		Target *types.Selector
	}
}

// deploy edits the kustomization at the root's path, as Flux and Argo CD do, and returns the patches that they append.
//
//nolint:staticcheck // users' kustomizations have the deprecated fields
func (b *builder) deploy(k *types.Kustomization) (added layer, err error) {
	in, err := b.texts.documentAt(*b.root.settings)
	if err != nil {
		return added, err
	}
	var d deployment
	if err := json.Unmarshal(b.root.settings.path.In(in.Value).Append(nil), &d); err != nil {
		return added, err
	}
	k.Namespace = cmp.Or(d.TargetNamespace, d.Namespace, k.Namespace)
	k.NamePrefix, k.NameSuffix = cmp.Or(d.NamePrefix, k.NamePrefix), cmp.Or(d.NameSuffix, k.NameSuffix)
	k.CommonLabels = joined(k.CommonLabels, d.CommonLabels)
	k.CommonAnnotations = joined(k.CommonAnnotations, d.CommonAnnotations)
	for _, component := range b.root.components {
		relative, _ := filepath.Rel(b.folder, component) // both are absolute
		k.Components = append(k.Components, relative)
	}
	added.overlay, added.Patches = b.root, d.Patches
	for _, body := range d.PatchesStrategicMerge {
		added.PatchesStrategicMerge = append(added.PatchesStrategicMerge, types.PatchStrategicMerge(body))
	}
	for _, p := range d.PatchesJSON6902 {
		added.PatchesJson6902 = append(added.PatchesJson6902, types.Patch{Patch: string(p.Patch), Target: p.Target})
	}
	return added, nil
}

func joined(pairs, others map[string]string) map[string]string {
	if pairs == nil {
		return others
	}
	maps.Copy(pairs, others)
	return pairs
}

// manifestsIn returns the resources that Flux finds under a folder without a kustomization. It
// passes over what Flux would fail on, since a source's own rules may leave that out.
func (b *builder) manifestsIn(folder string) (paths []string) {
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error { // it returns no error
		relative, _ := filepath.Rel(folder, path)
		switch {
		case err != nil || path == folder:
		case entry.IsDir() && fileIn(path) != "":
			paths = append(paths, relative)
			return filepath.SkipDir
		case entry.IsDir() && strings.HasPrefix(entry.Name(), "."):
			return filepath.SkipDir
		case slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(path)) && b.hasOnlyObjects(path):
			paths = append(paths, relative)
		}
		return nil //nolint:nilerr // the run reports a folder that cannot be read
	})
	return paths
}

func (b *builder) hasOnlyObjects(path string) bool {
	content, errRead := b.read(path)
	objects, errParse := parse(path, content, 0, nil)
	return errRead == nil && errParse == nil && !slices.ContainsFunc(objects, func(object node) bool {
		isNamed := object.Get("metadata").Get("name") != nil || document.ListItems(object.Node) != nil
		return !isNamed || resource.TypeOf(object.Node).Kind == ""
	})
}
