package kustomize

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/file/rewrite"
)

// MayHaveOverlay reports whether [Index.AddText] could find anything in a text.
func MayHaveOverlay(text string) bool {
	signs := []string{"Kustomization", "kustomize", "Transformer", "argoproj.io/", "$patch", kuttl, chainsaw}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) })
}

// AddText adds the objects of a file that patch others: Flux's, Argo CD's, and patches and
// transformers that no kustomization names. A document over a size is not parsed.
func (x *Index) AddText(text *rewrite.Text, inRun bool, size int) {
	parts := document.Split(text.Content)
	for i, whole := 0, len(parts); i < len(parts); i++ {
		part, in := parts[i], place{part: i}
		if i >= whole {
			in.part = inLargeList
		}
		if !MayHaveOverlay(text.Content[part.Start:part.End]) {
			continue
		}
		if part.End-part.Start > size {
			if list := text.List(part, size); list != nil && len(list.Items) > 1 {
				parts = append(parts, list.Items...)
			}
			continue
		}
		documents, _ := text.DocumentsIn(part) // a broken one is reported if it is the run's
		for j, d := range documents {
			in.document = j
			x.addObject(node{Node: d.Value, file: text.Name, document: d, in: in}, inRun)
		}
	}
}

func (x *Index) addObject(object node, inRun bool) {
	if items, path := rewrite.ListItems(object.Node, object.path); items != nil {
		object.Node, object.path = items, path
		for _, item := range object.items() {
			x.addObject(item, inRun)
		}
		return
	}
	add := func(read func(o *overlay)) {
		o := &overlay{at: object.at()}
		read(o)
		x.register(o)
		if inRun {
			x.inRun = append(x.inRun, o)
		}
	}
	spec, kind := object.get("spec"), object.Get("kind").Text()
	switch {
	case kind == "Kustomization" && spec.Node != nil: // Flux's
		add(func(o *overlay) { x.addDeployment(o, spec.get("path"), spec) })
	case isTest(object):
		x.addTest(object)
	case kind == "HelmRelease":
		for _, renderer := range spec.get("postRenderers").items() {
			add(func(o *overlay) { o.charts = true; x.addSettings(o, renderer.get("kustomize")) })
		}
	case kind == "Application" || kind == "ApplicationSet":
		if kind == "ApplicationSet" {
			spec = spec.get("template", "spec")
		}
		for _, source := range append(spec.get("sources").items(), spec.get("source")) {
			if source.Get("kustomize") != nil {
				add(func(o *overlay) { x.addDeployment(o, source.get("path"), source.get("kustomize")) })
			}
		}
	case !inRun:
	case strings.HasSuffix(kind, "Transformer") && object.Get("apiVersion").Text() == "builtin":
		add(func(o *overlay) { x.loose[o] = document.RealPath(object.file); x.addTransformer(o, object) })
	case kind != "Composition" && strings.Contains(object.String(), `"$patch":`):
		add(func(o *overlay) { x.loose[o] = document.RealPath(object.file); x.addBody(o, object, object) })
	}
}

// addDeployment reads an overlay whose path starts at the root of a repository, which may be another one.
func (x *Index) addDeployment(o *overlay, path, settings node) {
	x.addSettings(o, settings)
	o.settings = new(settings.place())
	for _, folder := range FoldersAbove(document.RealPath(path.file)) {
		folder = filepath.Join(folder, path.Text())
		if _, err := os.Stat(folder); err != nil || filepath.Clean("./"+path.Text()) == "." {
			continue
		}
		o.resources = append(o.resources, document.RealPath(folder))
		for _, component := range settings.Get("components").Texts() {
			o.components = append(o.components, document.RealPath(filepath.Join(folder, component)))
		}
	}
	if root := Repository(path.file); root != "" && filepath.Clean("./"+path.Text()) == "." {
		o.resources = []string{root}
	}
	o.open = o.resources == nil || strings.Contains(path.Text(), "{")
}

// FoldersAbove returns those of a real path, up to the root of its Git repository.
func FoldersAbove(path string) (folders []string) {
	for folder := filepath.Dir(path); ; folder = filepath.Dir(folder) {
		folders = append(folders, folder)
		if IsRepository(folder) || folder == filepath.Dir(folder) {
			return folders
		}
	}
}

// IsRepository reports whether a folder is the root of a Git repository.
func IsRepository(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, ".git"))
	return err == nil
}

// Repository returns the root of the Git repository that a path is in, or "".
func Repository(path string) string {
	folders := FoldersAbove(filepath.Join(document.RealPath(path), "any"))
	if root := folders[len(folders)-1]; IsRepository(root) {
		return root
	}
	return ""
}
