package kustomize

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/convgen/convgen/internal/file/document"
)

// layer is a kustomization, or what Flux or Argo CD add to one.
type layer struct {
	*overlay
	types.Kustomization
}

// prepare returns a kustomization that builds the same objects, but names only what is
// on this disk, and has none of the deprecated fields that kustomize prints warnings for.
//
//nolint:staticcheck // users' kustomizations have the deprecated fields
func (b *builder) prepare(folder string, content []byte, isGenerated bool) ([]byte, error) {
	own := layer{overlay: cmp.Or(b.index.byFolder[folder], &overlay{})}
	if isGenerated {
		own.Resources = b.manifestsIn(folder)
	} else if err := own.Unmarshal(content); err != nil {
		return nil, fmt.Errorf("%s: %w", fileIn(folder), err)
	}
	own.FixKustomization()
	if b.resources += len(own.Resources); b.resources > mostResources {
		return nil, errTooLarge
	}
	k, layers := own.Kustomization, []layer{own}
	if b.root.folder == "" && folder == b.folder {
		added, err := b.deploy(&k)
		if err != nil {
			return nil, err
		}
		layers = append(layers, added)
	}
	for _, l := range layers {
		b.overlays = append(b.overlays, l.overlay)
	}
	if k.CommonLabels != nil {
		k.Labels = append(k.Labels, types.Label{Pairs: k.CommonLabels, IncludeSelectors: true})
	}
	b.isOpen = b.isOpen || len(k.HelmCharts)+len(k.Generators) > 0
	k.CommonLabels, k.HelmCharts, k.HelmGlobals, k.Generators, k.Validators = nil, nil, nil, nil, nil
	k.Vars, k.BuildMetadata, k.SortOptions, k.MetaData = nil, nil, nil, &types.ObjectMeta{} // it may not be empty
	k.PatchesStrategicMerge, k.PatchesJson6902, k.Replacements = nil, nil, nil
	var errPatches, errTransformers error
	k.Patches, errPatches = b.patches(folder, layers)
	k.Transformers, errTransformers = b.transformers(folder, layers)
	if err := cmp.Or(errPatches, errTransformers, b.keepLocal(folder, &k)); err != nil {
		return nil, err
	}
	return json.Marshal(k)
}

// local spells a path so that kustomize cannot take it for a URL or a repository.
func local(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return "./" + path
}

func within(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

// keepLocal leaves out the resources and generators' files that are not here. Any other such path fails the build.
func (b *builder) keepLocal(folder string, k *types.Kustomization) error {
	isMissing := func(path string) bool { return !exists(within(folder, path)) }
	b.isOpen = b.isOpen || slices.ContainsFunc(k.Resources, isMissing)
	k.Resources = slices.DeleteFunc(k.Resources, isMissing)
	if slices.ContainsFunc(k.Components, isMissing) {
		return errors.New("it has a component that is not in this repository")
	}
	if b.trace != nil {
		for _, path := range k.Resources {
			b.trace.resources[document.RealPath(within(folder, path))] = true
		}
	}
	lists := [][]string{k.Resources, k.Components, k.Crds, k.Configurations}
	var generators []*types.GeneratorArgs
	for i := range k.ConfigMapGenerator {
		generators = append(generators, &k.ConfigMapGenerator[i].GeneratorArgs)
	}
	for i := range k.SecretGenerator {
		generators = append(generators, &k.SecretGenerator[i].GeneratorArgs)
	}
	for _, g := range generators {
		var files []string
		for _, source := range g.FileSources {
			at := strings.Index(source, "=") + 1
			if path := source[at:]; !isMissing(path) {
				files = append(files, source[:at]+local(path))
			}
		}
		g.FileSources, g.EnvSources = files, slices.DeleteFunc(g.EnvSources, isMissing)
		lists = append(lists, g.EnvSources)
	}
	for _, paths := range lists {
		for i, path := range paths {
			paths[i] = local(path)
		}
	}
	if path, ok := k.OpenAPI["path"]; ok {
		k.OpenAPI["path"] = local(path)
	}
	b.hasSchema = b.hasSchema || k.OpenAPI != nil
	return nil
}

// patches returns the entries of patchesStrategicMerge and of patches, each with one document.
//
//nolint:staticcheck // users' kustomizations have the deprecated fields
func (b *builder) patches(folder string, layers []layer) (all []types.Patch, err error) {
	add := func(l layer, at stage, entry types.Patch) {
		entries, failure := b.documentsOf(folder, entry)
		all, err = slices.Concat(all, b.trace.patchMarks(l.overlay, at), entries), cmp.Or(err, failure)
	}
	for _, l := range layers {
		for i, text := range l.PatchesStrategicMerge {
			entry := types.Patch{Patch: string(text)}
			if isFile(within(folder, entry.Patch)) {
				entry = types.Patch{Path: string(text)}
			}
			add(l, stage{inMergePatches, i}, entry)
		}
	}
	for _, l := range layers {
		for i, entry := range l.Patches {
			add(l, stage{inPatches, i}, entry)
		}
	}
	return all, err
}

func (b *builder) documentsOf(folder string, entry types.Patch) (entries []types.Patch, err error) {
	content := []byte(entry.Patch)
	if entry.Path != "" {
		if content, err = b.read(within(folder, entry.Path)); err != nil {
			return nil, err
		}
	}
	text, err := document.Text(entry.Path, content)
	if err != nil {
		return nil, err
	}
	bodies, err := parse(cmp.Or(entry.Path, "a patch"), []byte(text), 0, nil)
	for _, body := range bodies {
		each := types.Patch{
			Patch: text[body.document.Start:body.document.End], Target: entry.Target, Options: entry.Options,
		}
		isTracedDeletion := b.trace != nil && body.Get("$patch").Text() == "delete"
		if each.Target == nil && (b.lenient || isTracedDeletion) {
			each.Target = selectorByName(body).typed()
		}
		if isTracedDeletion {
			each.Patch = b.trace.deletion()
		}
		entries = append(entries, each)
	}
	return entries, err
}
