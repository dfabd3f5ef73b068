package kustomize

import (
	"cmp"
	"regexp"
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
	// renames says that it may set the name, and clearsKeys that it may remove any label or annotation.
	renames, clearsKeys bool
	// creates says that a transformer adds the field where it is missing.
	creates bool
	// ofImages says that it sets images, which it finds in any list of containers.
	ofImages bool

	form    form
	overlay *overlay
	stage   stage
	// entry is the block that has its selector and its paths. spelled are those paths as it has them.
	entry, body place
	spelled     []string
	// narrowed is its target's new kind, if its family has given it one.
	narrowed string
}

// form says which of kustomize's settings a patch is.
type form int

const (
	aBody form = iota
	aTarget
	aSource
	aReject
	aFieldSpec
	// aVariable also stands for the target of a ValueAddTransformer, which is not rewritten either.
	aVariable
)

// list is one of a kustomization's. They apply in this order.
type list int

const (
	inMergePatches list = iota + 1
	inPatches
	inJSONPatches
	inReplacements
	inTransformers
)

// stage is the item of a kustomization that brings a patch.
type stage struct {
	list  list
	index int
}

// assign takes the patches that have been added since its last call.
func (o *overlay) assign(s stage) {
	for i := len(o.patches) - 1; i >= 0 && o.patches[i].overlay == nil; i-- {
		o.patches[i].overlay, o.patches[i].stage = o, s
	}
}

// text is the same for all uses of one patch or replacement.
func (p *Patch) text() string {
	if p.Body != "" {
		return p.body.key()
	}
	return p.entry.key()
}

// Kind returns the pattern of the kinds that it selects.
func (p *Patch) Kind() string { return cmp.Or(p.narrowed, p.target.kind) }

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
		bodies, err = o.load(o.beside(entry, path))
	default:
		bodies, err = text.inline()
	}
	before, target := len(o.patches), entry.get("target")
	if err != nil {
		o.patches = append(o.patches,
			&Patch{At: target.at(), Writes: true, Unreadable: true, target: selectorOf(target.Node)})
	}
	for _, body := range bodies {
		x.addBody(o, body, entry)
	}
	for _, p := range o.patches[before:] {
		p.renames = p.renames || entry.get("options", "allowNameChange").String() == "true"
	}
	if path != "" {
		file := document.RealPath(o.beside(entry, path))
		x.named[file], x.byFile[file] = true, append(x.byFile[file], o.patches[before:]...)
	}
}

var (
	renaming = regexp.MustCompile(`"/metadata(/name)?"`)
	clearing = regexp.MustCompile(`"/metadata(/labels|/annotations)?"|"(labels|annotations)":null`)
)

func (x *Index) addBody(o *overlay, body, entry node) {
	p := &Patch{Writes: true, Body: strings.Clone(body.String()), entry: entry.place(), body: body.place()}
	p.renames, p.clearsKeys = renaming.MatchString(p.Body), clearing.MatchString(p.Body)
	p.clearsKeys = p.clearsKeys || strings.Contains(body.Get("metadata").String(), `"`+directive+`"`)
	if target := entry.get("target"); target.Node != nil {
		p.At, p.target = target.at(), selectorOf(target.Node)
	} else {
		t := resource.TypeOf(body.Node)
		if t.Kind == "" || t.Group == "" && t.Version != "" {
			return // it selects no custom resource
		}
		p.At, p.ByName, p.target = body.at(), true, selectorByName(body)
	}
	o.patches = append(o.patches, p)
	x.addRedeployment(p, body)
}
