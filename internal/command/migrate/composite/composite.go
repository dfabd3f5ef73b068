package composite

import (
	"cmp"
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	kjson "sigs.k8s.io/json"

	"github.com/convgen/convgen/internal/crd/validator"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Composite is one as a function observes it.
type Composite struct {
	Value *jsontree.Node
	// File has the example or its claim. It is "" for one that is made, whose values may mean nothing.
	File string
}

// example is a Composite as text, which goroutines can share.
type example struct{ json, file string }

// For returns a type's examples, and then those that are made. There is at least one, and the caller owns them.
func (x *Index) For(t resource.Type) []Composite {
	find, _ := x.composites.LoadOrStore(t, sync.OnceValue(func() []example { return x.contents().examples(t) }))
	return xslices.Map(find.(func() []example)(), func(e example) Composite {
		value, _ := jsontree.Parse(e.json) // it was a tree
		return Composite{value, e.file}
	})
}

func (c *contents) examples(t resource.Type) (all []example) {
	xrd := c.xrds[t.Name()].Read().Get("spec")
	props := schemaOf(xrd, t.Version)
	server, _ := validator.New(props) // without a schema that it accepts, there are no defaults
	add := func(object *jsontree.Node, file string) {
		text := stored(asComposite(object, t), server).String()
		if !slices.ContainsFunc(all, func(e example) bool { return e.json == text }) {
			all = append(all, example{text, file})
		}
	}
	claim := xrd.Get("claimNames").Get("kind").Text() + "." + t.Group
	for _, at := range slices.Concat(c.objects[t.Name()], c.objects[claim]) {
		if object := at.Read(); object != nil {
			add(object, at.File)
		}
	}
	if root := nodeOf(props); root != nil && server != nil {
		for _, m := range []maker{{onlyRequired: true}, {}, {isOther: true}} {
			object := m.value(root, "", 0)
			object.Set("kind", xrd.Get("claimNames").Get("kind")) // programs count on a claim where there can be one
			add(object, "")
		}
	}
	if all == nil {
		add(jsontree.NewObject(), "")
	}
	return all
}

// schemaOf returns nil if an XRD's spec has none for a version.
func schemaOf(xrd *jsontree.Node, version string) *apiextensionsv1.JSONSchemaProps {
	isOwn := func(v *jsontree.Node) bool { return v.Get("name").Text() == version }
	own := xslices.Find(xrd.Get("versions").Slice(), isOwn)
	text, props := own.Get("schema").Get("openAPIV3Schema").String(), &apiextensionsv1.JSONSchemaProps{}
	if kjson.UnmarshalCaseSensitivePreserveInts([]byte(text), props) != nil || props.Properties == nil {
		return nil
	}
	props.Type = "object"
	for _, name := range []string{"spec", "status"} { // Crossplane adds fields to both
		block := props.Properties[name]
		block.Type, block.XPreserveUnknownFields = "object", new(true)
		props.Properties[name] = block
	}
	return props
}

// asComposite gives an object what Crossplane and the API server would, and makes a claim's composite.
func asComposite(object *jsontree.Node, t resource.Type) *jsontree.Node {
	text := jsontree.NewString
	metadata, spec := object.Block("metadata"), object.Block("spec")
	name, labels := cmp.Or(metadata.Get("name").Text(), "example"), metadata.Block("labels")
	if kind := object.Get("kind").Text(); kind != "" && kind != t.Kind {
		namespace, ref := cmp.Or(metadata.Get("namespace").Text(), "default"), spec.Block("claimRef")
		ref.Set("apiVersion", text(t.Group+"/"+t.Version))
		ref.Set("kind", text(kind))
		ref.Set("name", text(name))
		ref.Set("namespace", text(namespace))
		labels.Set("crossplane.io/claim-name", text(name))
		labels.Set("crossplane.io/claim-namespace", text(namespace))
		metadata.Set("namespace", nil)
		name += "-x7k2p"
	}
	object.Set("apiVersion", text(t.Group+"/"+t.Version))
	object.Set("kind", text(t.Kind))
	metadata.Set("name", text(name))
	metadata.Set("uid", text("c0a7f1e2-5b3d-4e8a-9c64-d1f0b2a3e4c5"))
	labels.Set("crossplane.io/composite", text(name))
	return object
}

// stored returns an object pruned and with its defaults.
func stored(object *jsontree.Node, server *validator.Validator) *jsontree.Node {
	var decoded validator.Object
	if server == nil || kjson.UnmarshalCaseSensitivePreserveInts(object.Append(nil), &decoded) != nil {
		return object
	}
	result, _ := jsontree.Marshal(server.Read(decoded).Object) // it was JSON
	return result
}
