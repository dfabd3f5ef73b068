package storage

import (
	"cmp"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"
	smdpath "sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/shape"
	"github.com/convgen/convgen/pkg/conversion"
)

type schemaProps = apiextensionsv1.JSONSchemaProps

// view is an object's content at one version: all but its type and metadata.
type view struct {
	nodes  []*node
	byPath map[string]*node
}

// node is a value of an object, at any depth.
type node struct {
	path   fieldpath.Path
	value  any
	schema *schemaProps // nil in free-form content
	parent *node
	// field is how managedFields names it, or the atomic value that it is part of.
	field smdpath.Path
	// atomic says that it is such a value, or part of one.
	atomic bool
	// declared says that it is a property of its parent's schema, and not a map's value or a list's item.
	declared bool
}

func (v *view) at(path fieldpath.Path) *node { return v.byPath[path.String()] }

// convert returns an object as the webhook would show it at a version.
func (k *kind) convert(o *object, version string) (*object, error) {
	if versionOf(o.GetAPIVersion()) == version {
		return o, nil
	}
	text, err := o.MarshalJSON()
	if err != nil {
		return nil, err
	}
	text, err = k.planned.Converter.Convert(text, version, conversion.ForAPIServer())
	if err != nil {
		return nil, err
	}
	converted := &object{}
	return converted, converted.UnmarshalJSON(text)
}

// schemaOf returns the schema of an object's version, or nil.
func (k *kind) schemaOf(o *object) *schemaProps {
	name := versionOf(o.GetAPIVersion())
	// The installed one decides how the API server merges.
	version := cmp.Or(crd.Version(k.installed, name), crd.Version(k.release, name))
	if version == nil || version.Schema == nil {
		return nil
	}
	return version.Schema.OpenAPIV3Schema
}

func (k *kind) view(o *object) *view {
	content := maps.Clone(o.Object)
	for _, name := range shape.MetaFields {
		delete(content, name)
	}
	v := &view{byPath: map[string]*node{}}
	v.addChildren(&node{value: content, schema: k.schemaOf(o)})
	return v
}

func (v *view) addChildren(parent *node) {
	switch content := parent.value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(content)) {
			child := &node{path: parent.path.Child(name), value: content[name]}
			child.schema, child.declared = memberSchema(parent.schema, name)
			v.add(parent, child, smdpath.PathElement{FieldName: &name})
		}
	case []any:
		for i, item := range content {
			child := &node{path: parent.path.Item(i), value: item}
			if parent.schema != nil && parent.schema.Items != nil {
				child.schema = parent.schema.Items.Schema
			}
			v.add(parent, child, itemElement(parent.schema, child))
		}
	}
}

func (v *view) add(parent, child *node, element smdpath.PathElement) {
	child.parent, child.field, child.atomic = parent, parent.field, true
	if !parent.atomic {
		child.field = append(slices.Clip(parent.field), element)
		switch child.value.(type) {
		case map[string]any:
			child.atomic = child.schema != nil && ptr.Deref(child.schema.XMapType, "") == "atomic"
		case []any:
			child.atomic = listType(child.schema) == "atomic"
		}
		child.atomic = child.atomic || element.Value != nil
	}
	v.nodes, v.byPath[child.path.String()] = append(v.nodes, child), child
	v.addChildren(child)
}

func listType(list *schemaProps) string {
	if list == nil {
		return "atomic"
	}
	return ptr.Deref(list.XListType, "atomic")
}

func memberSchema(parent *schemaProps, name string) (member *schemaProps, declared bool) {
	if parent == nil {
		return nil, false
	}
	if property, ok := parent.Properties[name]; ok {
		return &property, true
	}
	if parent.AdditionalProperties != nil {
		return parent.AdditionalProperties.Schema, false
	}
	return nil, false
}

// itemElement names a list's item as the API server does: by its keys, or else by its value.
func itemElement(list *schemaProps, item *node) smdpath.PathElement {
	members, isObject := item.value.(map[string]any)
	if listType(list) != "map" || !isObject {
		return smdpath.PathElement{Value: new(value.NewValueInterface(item.value))}
	}
	var keys value.FieldList
	for _, name := range list.XListMapKeys {
		key, present := members[name]
		if property, _ := memberSchema(item.schema, name); !present && property != nil && property.Default != nil {
			if fallback, err := value.FromJSON(property.Default.Raw); err == nil {
				key, present = fallback.Unstructured(), true
			}
		}
		if present {
			keys = append(keys, value.Field{Name: name, Value: value.NewValueInterface(key)})
		}
	}
	keys.Sort()
	return smdpath.PathElement{Key: &keys}
}
