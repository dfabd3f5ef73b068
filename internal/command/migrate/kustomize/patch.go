package kustomize

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Patch is one use that an overlay makes of the objects that it selects: a strategic merge
// or JSON patch, a replacement's source or target, a variable or a transformer's field.
type Patch struct {
	// At is where it selects its objects.
	At document.Position
	// Writes says that it may change them.
	Writes bool
	// ByName says that it has no target, so that kustomize fails unless an object has its apiVersion and name.
	ByName bool
	// Unreadable says that what it does is not known.
	Unreadable bool
	// Body is a strategic merge or JSON patch, as JSON, since a tree is not safe for concurrent use.
	Body string
	// Fields are the paths that it reads or sets, if it has no body. AnyList says that they pass through lists.
	Fields  []fieldpath.Path
	AnyList bool

	target  selector
	rejects []selector
	renames bool
	// creates says that a transformer adds the field where it is missing.
	creates bool
}

// Kind returns the pattern of the kinds that it selects.
func (p *Patch) Kind() string { return p.target.kind }

// addPatch reads an entry of patches, a path, or a patch's text.
func (x *Index) addPatch(o *overlay, entry node) {
	text, path := entry.get("patch"), entry.Get("path").Text()
	switch {
	case entry.isInline():
		text = entry
	case entry.Text() != "":
		path = entry.Text()
	case entry.Get("jsonOp") != nil:
		text = entry.get("jsonOp")
	}
	var bodies []node
	var err error
	switch {
	case entry.Get("apiVersion") != nil && text.Node == nil && path == "": // Flux's older forms are not strings
		bodies = []node{entry}
	case text.Kind() == jsontree.Array:
		bodies = []node{text}
	case path != "":
		bodies, err = load(entry.beside(path))
	default:
		bodies, err = text.inline()
	}
	before, target := len(o.patches), entry.get("target")
	if err != nil {
		o.patches = append(o.patches,
			&Patch{At: target.at(), Writes: true, Unreadable: true, target: selectorOf(target.Node)})
	}
	for _, body := range bodies {
		x.addBody(o, body, target)
	}
	for _, p := range o.patches[before:] {
		p.renames = p.renames || entry.get("options", "allowNameChange").String() == "true"
	}
	if path != "" {
		file := document.RealPath(entry.beside(path))
		x.named[file], x.byFile[file] = true, append(x.byFile[file], o.patches[before:]...)
	}
}

func (x *Index) addBody(o *overlay, body, target node) {
	p := &Patch{Writes: true, Body: strings.Clone(body.String())}
	p.renames = strings.Contains(p.Body, `"/metadata/name"`)
	if target.Node != nil {
		p.At, p.target = target.at(), selectorOf(target.Node)
	} else {
		t := resource.TypeOf(body.Node)
		if t.Kind == "" || t.Group == "" && t.Version != "" {
			return // it selects no custom resource
		}
		p.At, p.ByName = body.at(), true
		p.target = selector{
			group: literal(t.Group), version: literal(t.Version), kind: literal(t.Kind),
			name: literal(body.Get("metadata").Get("name").Text()),
		}
	}
	o.patches = append(o.patches, p)
	if body.Get("kind").Text() == "Kustomization" { // it gives patches to Flux's, whose paths it does not say
		inner := &overlay{at: body.at(), open: true}
		x.addSettings(inner, body.get("spec"))
		x.inRun = append(x.inRun, inner)
	}
}

// addReplacements takes one, a list, or the path of either.
func (x *Index) addReplacements(o *overlay, value node) {
	for _, item := range value.items() {
		if path := item.Get("path").Text(); path == "" {
			o.addReplacement(item)
			continue
		}
		loaded, _ := load(item.beside(item.Get("path").Text())) // kustomize builds nothing with a broken one
		for _, each := range loaded {
			for _, replacement := range append(each.items(), each) {
				o.addReplacement(replacement)
			}
		}
	}
}

func (o *overlay) addReplacement(replacement node) {
	source := replacement.get("source")
	o.addFields(source, false, source.Get("fieldPath").Text())
	for _, target := range replacement.get("targets").items() {
		paths := target.Get("fieldPaths").Texts()
		if len(paths) == 0 {
			paths = []string{""}
		}
		if p := o.addFields(target.get("select"), true, paths...); p != nil {
			for _, reject := range target.Get("reject").Items() {
				p.rejects = append(p.rejects, selectorOf(reject))
			}
		}
	}
}

var fieldSegment = regexp.MustCompile(`\[[^\]]*\]|(?:\\.|[^.])+`)

// addFields takes paths such as a.0.b, a.*.b, a.[name=x].b and a.[b.c]. The default is the name.
func (o *overlay) addFields(selects node, writes bool, paths ...string) *Patch {
	if selects.Node == nil {
		return nil
	}
	p := &Patch{At: selects.at(), Writes: writes, target: selectorOf(selects.Node)}
	for _, text := range paths {
		var path fieldpath.Path
		for _, segment := range fieldSegment.FindAllString(cmp.Or(text, "metadata.name"), -1) {
			switch index, err := strconv.Atoi(segment); {
			case err == nil && index >= 0:
				path = path.Item(index)
			case segment == "*" || segment[0] == '[' && strings.Contains(segment, "="):
				path = path.With(fieldpath.EveryItem)
			default:
				path = path.Child(strings.Clone(strings.ReplaceAll(strings.Trim(segment, "[]"), `\.`, ".")))
			}
		}
		p.Fields, p.renames = append(p.Fields, path), p.renames || writes && path.String() == "metadata.name"
	}
	o.patches = append(o.patches, p)
	return p
}

// addFieldSpecs reads the fields that a transformer is told of, such as a nameReference's.
func (o *overlay) addFieldSpecs(list node) {
	for _, spec := range list.items() {
		path := strings.ReplaceAll(strings.Trim(spec.Get("path").Text(), "/"), "[]", "")
		if spec.Get("fieldSpecs") == nil && path == "" {
			continue
		}
		p := &Patch{At: spec.at(), AnyList: true, target: selectorOf(spec.Node)}
		if path != "" {
			p.creates = spec.Get("create").String() == "true"
			p.Fields = []fieldpath.Path{fieldpath.Of(strings.Split(strings.Clone(path), "/")...)}
		}
		o.patches = append(o.patches, p)
		o.addFieldSpecs(spec.get("fieldSpecs"))
	}
}
