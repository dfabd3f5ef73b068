package kustomize

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// AddFolder adds a folder's kustomization, if it has one, and those that it names.
func (x *Index) AddFolder(folder string, inRun bool) {
	if o := x.kustomization(document.RealPath(folder)); o != nil && inRun {
		x.inRun = append(x.inRun, o)
	}
}

func fileIn(folder string) string {
	for _, name := range FileNames {
		if info, err := os.Stat(filepath.Join(folder, name)); err == nil && !info.IsDir() {
			return shown(filepath.Join(folder, name))
		}
	}
	return ""
}

var listItem = regexp.MustCompile(`(?m)^\s*-\s+["']?([\w./-]+)["']?\s*(?:#.*)?$`)

// kustomization reads the one in a folder, once.
func (x *Index) kustomization(folder string) *overlay {
	if o, seen := x.byFolder[folder]; seen {
		return o
	}
	file := fileIn(folder)
	if file == "" {
		return nil
	}
	o := &overlay{at: document.Position{File: file, Line: 1}, folder: folder}
	x.byFolder[folder] = o
	roots, err := load(file)
	if err != nil { // a template, or broken: it may do anything to what it seems to name
		content, _ := document.ReadFile(file)
		for _, match := range listItem.FindAllSubmatch(content, -1) {
			x.addPath(o, &o.resources, string(match[1]))
		}
		o.patches = []*Patch{{At: o.at, Writes: true, Unreadable: true}}
	}
	for _, root := range roots {
		for _, path := range slices.Concat(root.Get("resources").Texts(), root.Get("bases").Texts()) {
			x.addPath(o, &o.resources, path)
		}
		for _, path := range root.Get("components").Texts() {
			x.addPath(o, &o.components, path)
		}
		o.opaque = len(o.components) < root.Get("components").Len()
		o.charts = root.Get("helmCharts") != nil
		x.addSettings(o, root)
		x.addFiles(o, root)
	}
	x.addReplacedPaths(o)
	x.register(o)
	return o
}

// addPath takes a path that leads nowhere for a remote one, which may be this repository's address.
func (x *Index) addPath(o *overlay, list *[]string, path string) {
	if here := within(o.folder, path); exists(here) {
		*list = append(*list, document.RealPath(here))
		return
	}
	o.open = o.open || !document.IsManifestName(path)
	if isVariable(path) || mayBeInRepository(path, o.folder) {
		x.inRun = append(x.inRun, o)
	}
}

// remoteFolder finds the folder in a repository's address.
var remoteFolder = regexp.MustCompile(`(?:[^:/]//|\.git/|github\.com[/:][^/]+/[^/]+/)/?([^?]+)`)

func mayBeInRepository(address, folder string) bool {
	match := remoteFolder.FindStringSubmatch(address)
	if match == nil {
		return false
	}
	top := Repository(folder)
	return top != "" && exists(filepath.Join(top, match[1]))
}

// addSettings reads the fields that Flux and Argo CD have too.
func (x *Index) addSettings(o *overlay, root node) {
	for _, name := range []string{"namespace", "targetNamespace"} {
		if namespace := root.get(name); namespace.Text() != "" {
			o.namespace, o.at = namespace.Text(), namespace.at()
		}
	}
	o.prefixes = append(o.prefixes, root.Get("namePrefix").Text())
	o.suffixes = append(o.suffixes, root.Get("nameSuffix").Text())
	o.addKeys(root.Get("commonLabels"), root.Get("commonAnnotations"))
	for _, label := range root.get("labels").items() {
		o.addKeys(label.Get("pairs"))
		o.addFieldSpecs(label.get("fields"))
	}
	if images := root.get("images"); images.Len() > 0 {
		o.addImages(images)
	}
	o.assign(stage{})
	for i, name := range []string{"patchesStrategicMerge", "patches", "patchesJson6902"} {
		for index, entry := range root.get(name).items() {
			x.addPatch(o, entry)
			o.assign(stage{inMergePatches + list(i), index})
		}
	}
	for index, entry := range root.get("replacements").items() {
		o.addReplacements(entry)
		o.assign(stage{inReplacements, index})
	}
	for _, variable := range root.get("vars").items() {
		path := variable.get("fieldRef", "fieldPath").Text()
		path = strings.NewReplacer("[", ".", "]", "").Replace(path)
		o.addFields(aVariable, variable, variable.get("objref"), path)
	}
	o.assign(stage{})
}

func (o *overlay) addKeys(maps ...*jsontree.Node) {
	for _, pairs := range maps {
		for key := range pairs.Members() {
			o.keys = append(o.keys, key)
		}
	}
}

// addFiles reads the transformers and configurations of a kustomization.
func (x *Index) addFiles(o *overlay, root node) {
	seen := map[string]bool{}
	var add func(entry node)
	add = func(entry node) {
		path := entry.beside(entry.Text())
		configs, err := o.load(path)
		switch file := fileIn(document.RealPath(path)); {
		case entry.isInline():
			configs, _ = entry.inline()
		case file != "" && !seen[file]:
			seen[file] = true
			inner, _ := load(file)
			for _, each := range inner {
				for _, resource := range each.get("resources").items() {
					add(resource)
				}
			}
		default:
			x.named[document.RealPath(path)] = true
			o.opaque = o.opaque || err != nil && file == "" // it may be remote
		}
		for _, config := range configs {
			x.addTransformer(o, config)
		}
	}
	for index, entry := range root.get("transformers").items() {
		add(entry)
		o.assign(stage{inTransformers, index})
	}
	for _, entry := range root.get("configurations").items() {
		add(entry)
	}
}

func (x *Index) addTransformer(o *overlay, config node) {
	version := config.Get("apiVersion").Text()
	o.opaque = o.opaque || version != "" && version != "builtin"
	switch config.Get("kind").Text() {
	case "PatchTransformer", "PatchJson6902Transformer":
		x.addPatch(o, config)
	case "PatchStrategicMergeTransformer":
		for _, entry := range append(config.get("paths").items(), config.get("patches")) {
			x.addPatch(o, entry)
		}
	case "ReplacementTransformer":
		for _, entry := range config.get("replacements").items() {
			o.addReplacements(entry)
		}
	case "ValueAddTransformer":
		for _, target := range config.get("targets").items() {
			o.addValueTarget(target)
		}
	case "ImageTagTransformer":
		o.addImages(config)
	case "NamespaceTransformer":
		namespace := config.get("metadata", "namespace")
		if namespace.Text() != "" && config.Get("unsetOnly").String() != "true" {
			o.namespace, o.at = namespace.Text(), namespace.at()
		}
	}
	o.prefixes = append(o.prefixes, config.Get("prefix").Text())
	o.suffixes = append(o.suffixes, config.Get("suffix").Text())
	o.addKeys(config.Get("labels"), config.Get("annotations"))
	for name := range config.Members() {
		if !slices.Contains([]string{"replacements", "paths"}, strings.ToLower(name)) {
			o.addFieldSpecs(config.get(name))
		}
	}
}
