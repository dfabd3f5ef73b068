package kustomize

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/tree/jsontree"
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
		documents, err := text.DocumentsIn(part) // a broken one is reported if it is the run's
		if err != nil {
			x.addTemplate(text, part, inRun)
		}
		for j, d := range documents {
			in.document = j
			x.addObject(node{Node: d.Value, file: text.Name, document: d, in: in}, inRun)
		}
	}
}

var (
	action     = regexp.MustCompile(`(?s){{.*?}}`)
	onlyAction = regexp.MustCompile(`(?m)^[ \t]*(\$\{}[ \t]*)+\r?$`)
)

// addTemplate reads the literal text of a Go template, as in a chart of Applications. Each action is a placeholder.
func (x *Index) addTemplate(text *rewrite.Text, part document.Part, inRun bool) {
	literal := action.ReplaceAllStringFunc(text.Content[part.Start:part.End], func(each string) string {
		return "${}" + strings.Repeat("\n", strings.Count(each, "\n"))
	})
	objects, _ := parse(text.Name, []byte(onlyAction.ReplaceAllString(literal, "")), part.Line-1, nil)
	for _, object := range objects {
		if slices.Contains(deployers, object.Get("kind").Text()) {
			object.in = place{part: inTemplate, document: part.Line}
			x.addObject(object, inRun)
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
		x.addOverlay(o, inRun)
	}
	spec, kind := object.get("spec"), object.Get("kind").Text()
	switch {
	case kind == "Kustomization" && spec.Node != nil: // Flux's
		x.addDeployer(object, spec.Get("path").Text(), spec, inRun)
	case strings.HasPrefix(filepath.Base(object.file), ".argocd-source") && object.Get("kustomize") != nil:
		d := x.newDeployer(object, object.get("kustomize"), inRun)
		x.deployIn(d, document.RealPath(filepath.Dir(object.file)), d.components)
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
		dry := spec.get("sourceHydrator", "drySource")
		for _, source := range append(spec.get("sources").items(), spec.get("source"), dry) {
			if source.Get("kustomize") != nil {
				x.addDeployer(object, source.Get("path").Text(), source.get("kustomize"), inRun)
			}
		}
	case x.addNested(spec, inRun) || !inRun:
	case strings.HasSuffix(kind, "Transformer") && object.Get("apiVersion").Text() == "builtin":
		add(func(o *overlay) { x.loose[o] = document.RealPath(object.file); x.addTransformer(o, object) })
	case kind != "Composition" && strings.Contains(object.String(), `"$patch":`):
		add(func(o *overlay) { x.loose[o] = document.RealPath(object.file); x.addBody(o, object, object) })
	}
}

// addNested adds the deployers that another object creates, and reports whether it has any.
func (x *Index) addNested(value node, inRun bool) (found bool) {
	version, kind := value.Get("apiVersion").Text(), value.Get("kind").Text()
	if strings.HasPrefix(version, "argoproj.io/") && slices.Contains(deployers, kind) ||
		kind == "Kustomization" && value.get("spec", "path").Node != nil {
		x.addObject(value, inRun)
		return true
	}
	inner := value.items()
	for name, member := range value.Members() {
		if member.Kind() >= jsontree.Array {
			inner = append(inner, value.member(name))
		}
	}
	for _, each := range inner {
		found = x.addNested(each, inRun) || found
	}
	return found
}
