package composite

import (
	"maps"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/model/resource"
)

// Schema has all that any XRD of a type allows. It is nil without one, and if one cannot be read.
func (x *Index) Schema(t resource.Type) *schema.Node {
	find, _ := x.schemas.LoadOrStore(t, sync.OnceValue(func() (all *schema.Node) {
		for _, at := range x.contents().variants[t.Name()] {
			root := nodeOf(schemaOf(at.Read().Get("spec"), t.Version))
			if root == nil {
				return nil
			}
			all = union(all, root)
		}
		return all
	}))
	return find.(func() *schema.Node)()
}

// union keeps only the structure of what both have.
func union(a, b *schema.Node) *schema.Node {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	case a.Type != b.Type:
		return schema.Anything
	}
	n := &schema.Node{
		Type: a.Type, Items: union(a.Items, b.Items), Others: union(a.Others, b.Others), Fields: maps.Clone(a.Fields),
		Props: &apiextensionsv1.JSONSchemaProps{},
	}
	for name := range a.Fields {
		n.Fields[name] = union(a.Fields[name], b.Member(name))
	}
	for name := range b.Fields {
		n.Fields[name] = union(a.Member(name), b.Fields[name])
	}
	return n
}

// nodeOf returns nil for no schema, and for one that is wrong.
func nodeOf(props *apiextensionsv1.JSONSchemaProps) (root *schema.Node) {
	if props != nil {
		root, _ = schema.FromVersion(&apiextensionsv1.CustomResourceDefinitionVersion{
			Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: props},
		})
	}
	return root
}
