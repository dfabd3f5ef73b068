package kustomize

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// addReplacements takes one, or the path of one or of a list.
func (o *overlay) addReplacements(entry node) {
	path := entry.Get("path").Text()
	if path == "" {
		o.addReplacement(entry)
		return
	}
	loaded, _ := o.load(o.beside(entry, path)) // kustomize builds nothing with a broken one
	for _, each := range loaded {
		for _, replacement := range append(each.items(), each) {
			o.addReplacement(replacement)
		}
	}
}

func (o *overlay) addReplacement(replacement node) {
	source := replacement.get("source")
	o.addFields(aSource, source, source, source.Get("fieldPath").Text())
	for _, target := range replacement.get("targets").items() {
		paths := target.Get("fieldPaths").Texts()
		if len(paths) == 0 {
			paths = []string{""}
		}
		p := o.addFields(aTarget, target, target.get("select"), paths...)
		if p == nil {
			continue
		}
		for _, reject := range target.get("reject").items() {
			p.rejects = append(p.rejects, selectorOf(reject.Node))
			if reject.Get("version") != nil {
				o.addFields(aReject, reject, reject)
			}
		}
	}
}

var fieldSegment = regexp.MustCompile(`\[[^\]]*\]|(?:\\.|[^.])+`)

// addFields takes paths such as a.0.b, a.*.b, a.[name=x].b and a.[b.c]. The default is the name.
func (o *overlay) addFields(f form, entry, selects node, paths ...string) *Patch {
	if selects.Node == nil {
		return nil
	}
	p := &Patch{
		At: selects.at(), Writes: f == aTarget, target: selectorOf(selects.Node),
		form: f, entry: entry.place(), spelled: paths,
	}
	for _, text := range paths {
		var path fieldpath.Path
		for _, segment := range fieldSegment.FindAllString(cmp.Or(text, "metadata.name"), -1) {
			path = path.With(segmentOf(segment))
		}
		p.Fields, p.renames = append(p.Fields, path), p.renames || p.Writes && path.String() == "metadata.name"
	}
	o.patches = append(o.patches, p)
	return p
}

func segmentOf(text string) fieldpath.Segment {
	switch index, err := strconv.Atoi(text); {
	case err == nil && index >= 0:
		return fieldpath.Segment{Kind: fieldpath.Index, Index: index}
	case text == "*" || text[0] == '[' && strings.Contains(text, "="):
		return fieldpath.EveryItem
	}
	return fieldpath.Segment{Name: strings.Clone(strings.ReplaceAll(strings.Trim(text, "[]"), `\.`, "."))}
}

// addFieldSpecs reads the fields that a transformer is told of, such as a nameReference's.
func (o *overlay) addFieldSpecs(specs node) {
	for _, spec := range specs.items() {
		path := strings.ReplaceAll(strings.Trim(spec.Get("path").Text(), "/"), "[]", "")
		if spec.Get("fieldSpecs") == nil && path == "" {
			continue
		}
		p := &Patch{At: spec.at(), AnyList: true, target: selectorOf(spec.Node), form: aFieldSpec, entry: spec.place()}
		if path != "" {
			p.creates, p.spelled = spec.Get("create").String() == "true", []string{spec.Get("path").Text()}
			p.Fields = []fieldpath.Path{fieldpath.Of(strings.Split(strings.Clone(path), "/")...)}
		}
		o.patches = append(o.patches, p)
		o.addFieldSpecs(spec.get("fieldSpecs"))
	}
}

func (o *overlay) addValueTarget(target node) {
	path := strings.Clone(cmp.Or(target.Get("fieldPath").Text(), "metadata/namespace"))
	o.patches = append(o.patches, &Patch{
		At: target.at(), AnyList: true, creates: true, target: selectorOf(target.Get("selector")),
		Fields: []fieldpath.Path{fieldpath.Of(strings.Split(path, "/")...)}, form: aVariable, entry: target.place(),
	})
}

func (o *overlay) addImages(entry node) {
	o.patches = append(o.patches, &Patch{At: entry.at(), ofImages: true, form: aFieldSpec, entry: entry.place()})
}

// hasContainers reports whether kustomize would look for images in a value.
func hasContainers(value *jsontree.Node) (found bool) {
	fieldpath.Path{}.Walk(value, func(path fieldpath.Path, inner *jsontree.Node) bool {
		name := path[len(path)-1].Name
		found = found || (name == "containers" || name == "initContainers") && inner.Kind() == jsontree.Array
		return !found
	})
	return found
}
