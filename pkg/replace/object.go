package replace

import (
	"cmp"
	"encoding/json"
	"reflect"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

func clone[M resource.Managed](object M) M { return object.DeepCopyObject().(M) }

func atProvider(tree *jsontree.Node) *jsontree.Node { return tree.Get("status").Get("atProvider") }

// providerConfigOf stands for the account in which the external name is looked up.
func providerConfigOf(object resource.Managed) string {
	switch object := object.(type) {
	case resource.ProviderConfigReferencer:
		if reference := object.GetProviderConfigReference(); reference != nil {
			return reference.Name
		}
	case resource.TypedProviderConfigReferencer:
		if reference := object.GetProviderConfigReference(); reference != nil {
			return reference.Kind + "/" + reference.Name
		}
	}
	return ""
}

// overwrite makes an object what a tree says, or leaves it as it is.
func overwrite(object resource.Managed, tree *jsontree.Node) error {
	target := reflect.ValueOf(object).Elem()
	fresh := reflect.New(target.Type())
	if err := json.Unmarshal(tree.Append(nil), fresh.Interface()); err != nil {
		return err
	}
	target.Set(fresh.Elem())
	return nil
}

func setAtProvider(object resource.Managed, observed *jsontree.Node) error {
	tree, err := jsontree.Marshal(object)
	if err != nil || tree.Get("status") == nil {
		return err
	}
	tree.Get("status").Set("atProvider", observed)
	return overwrite(object, tree)
}

// schemaOf reads the fields of a Go type, since a provider may have no right to read its CRDs.
func schemaOf(t reflect.Type, around map[reflect.Type]bool) *schema.Node {
	node := &schema.Node{Type: shape.Object, Props: &apiextensionsv1.JSONSchemaProps{}}
	switch {
	case t.Kind() == reflect.Pointer:
		return schemaOf(t.Elem(), around)
	case around[t] || reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]()):
		return schema.Anything
	case t.Kind() == reflect.Slice && t.Elem().Kind() != reflect.Uint8:
		node.Type, node.Items = shape.List, schemaOf(t.Elem(), around)
	case t.Kind() == reflect.Map:
		node.Others = schemaOf(t.Elem(), around)
	case t.Kind() == reflect.Struct:
		around[t], node.Fields = true, map[string]*schema.Node{}
		addFields(node, t, around)
		delete(around, t)
	default:
		return schema.Anything
	}
	return node
}

func addFields(node *schema.Node, t reflect.Type, around map[reflect.Type]bool) {
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "-" || !field.IsExported() && !field.Anonymous {
			continue
		}
		inner := schemaOf(field.Type, around)
		if name != "" || !field.Anonymous {
			node.Fields[cmp.Or(name, field.Name)] = inner
			continue
		}
		for name, promoted := range inner.Fields {
			node.Fields[name] = cmp.Or(node.Fields[name], promoted)
		}
	}
}
