// Package schema is a CRD version's schema in the form that convgen compares:
// a tree of types, which is never changed in place.
package schema

import (
	"fmt"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// Node is the schema of one value.
type Node struct {
	Type   shape.Type
	Fields map[string]*Node
	// Others is the schema of a map's values, or of unknown fields that are preserved.
	Others *Node
	Items  *Node
	// Keys identify the items of a list of type map.
	Keys []string
	// Populates is set for a reference whose value was renamed, so that its description is out of date.
	Populates string
	// Props is the source, for what is not structure: descriptions, defaults, enums.
	Props *apiextensionsv1.JSONSchemaProps
}

// Anything is the schema of free-form content.
var Anything = &Node{Type: shape.Any, Props: &apiextensionsv1.JSONSchemaProps{}}

// FromVersion returns a version's schema, without apiVersion, kind and metadata.
func FromVersion(version *apiextensionsv1.CustomResourceDefinitionVersion) (*Node, error) {
	root, err := fromProps(version.Schema.OpenAPIV3Schema, nil)
	if err != nil {
		return nil, fmt.Errorf("version %s: %w", version.Name, err)
	}
	if root.IsNullable() { // the API server refuses that, and a plan's types are an object
		return nil, fmt.Errorf("version %s: its schema cannot be nullable at the root", version.Name)
	}
	if root.Type == shape.Any {
		return &Node{Type: shape.Object, Others: Anything, Props: root.Props}, nil
	}
	if root.Type != shape.Object {
		return nil, fmt.Errorf("version %s: its schema's type must be object", version.Name)
	}
	for _, name := range shape.MetaFields {
		delete(root.Fields, name)
	}
	return root, nil
}

func fromProps(props *apiextensionsv1.JSONSchemaProps, path fieldpath.Path) (n *Node, err error) {
	n = &Node{Props: props}
	preserves := props.XPreserveUnknownFields != nil && *props.XPreserveUnknownFields
	switch {
	case props.XIntOrString:
		n.Type = shape.IntOrString
	case props.Type == "object":
		err = n.readObject(preserves, path)
	case props.Type == "array" && props.Items != nil && props.Items.Schema != nil:
		n.Type, n.Keys = shape.List, props.XListMapKeys
		n.Items, err = fromProps(props.Items.Schema, append(path, fieldpath.EveryItem))
	case props.Type == "" && preserves:
		n.Type = shape.Any
	default:
		n.Type = scalarType(props)
		if n.Type == "" {
			err = fmt.Errorf("%s has type %q; give it one that Kubernetes accepts, and items if it is an array",
				path, props.Type)
		}
	}
	return n, err
}

func (n *Node) readObject(preserves bool, path fieldpath.Path) (err error) {
	n.Type, n.Fields = shape.Object, make(map[string]*Node, len(n.Props.Properties))
	for _, name := range slices.Sorted(maps.Keys(n.Props.Properties)) {
		props := n.Props.Properties[name]
		n.Fields[name], err = fromProps(&props, append(path, fieldpath.Segment{Name: name}))
		if err != nil {
			return err
		}
	}
	if n.Props.XEmbeddedResource {
		for _, name := range shape.MetaFields {
			n.Fields[name] = Anything
		}
	}
	switch others := n.Props.AdditionalProperties; {
	case others != nil && others.Schema != nil:
		n.Others, err = fromProps(others.Schema, append(path, fieldpath.EveryKey))
	case preserves || others != nil && others.Allows:
		n.Others = Anything
	}
	return err
}

func scalarType(props *apiextensionsv1.JSONSchemaProps) shape.Type {
	switch {
	case props.Type == "string" && props.Format == "date-time":
		return shape.Time
	case props.Type == "string" && props.Format == "byte":
		return shape.Bytes
	case props.Type == "integer" && props.Format == "int32":
		return shape.Int32
	}
	return map[string]shape.Type{
		"string": shape.String, "integer": shape.Int, "number": shape.Number, "boolean": shape.Bool,
	}[props.Type]
}

// Shape returns the types alone.
func (n *Node) Shape() *shape.Shape {
	if n == nil {
		return nil
	}
	s := &shape.Shape{
		Type: n.Type, Items: n.Items.Shape(), Others: n.Others.Shape(), Nullable: n.IsNullable(),
		Fields: make(map[string]*shape.Shape, len(n.Fields)),
	}
	for name, field := range n.Fields {
		s.Fields[name] = field.Shape()
	}
	return s
}

// Field returns a declared field's schema, or nil.
func (n *Node) Field(name string) *Node {
	if n == nil {
		return nil
	}
	return n.Fields[name]
}

// Member is like Field, and also knows the members that are not declared.
func (n *Node) Member(name string) *Node {
	if field := n.Field(name); field != nil || n == nil {
		return field
	}
	return n.Others
}

// Names lists the declared fields in order.
func (n *Node) Names() []string {
	if n == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(n.Fields))
}

// EnumValues returns what an enum lists, as JSON that is the same for all spellings of a value.
func (n *Node) EnumValues() (values []string) {
	for _, value := range n.Props.Enum {
		parsed, _ := jsontree.Parse(string(value.Raw)) // nil, for null
		values = append(values, parsed.Content())
	}
	return values
}

// IsNullable reports whether the API server keeps a null here.
func (n *Node) IsNullable() bool { return n != nil && n.Props != nil && n.Props.Nullable }

// IsList reports whether n is a list.
func (n *Node) IsList() bool { return n != nil && n.Type == shape.List }

// IsObject reports whether n is a block or a map.
func (n *Node) IsObject() bool { return n != nil && n.Type == shape.Object }

// IsMap reports whether n is an object without declared fields that can have members.
func (n *Node) IsMap() bool { return n.IsObject() && len(n.Fields) == 0 && n.Others != nil }

// IsScalar reports whether n is neither a list nor an object. Free-form content counts.
func (n *Node) IsScalar() bool { return n != nil && !n.IsList() && !n.IsObject() }

// Item returns a list's item, and anything else as it is.
func (n *Node) Item() *Node {
	if n.IsList() {
		return n.Items
	}
	return n
}

// Element returns what is inside all the lists and maps that n consists of.
func (n *Node) Element() *Node {
	switch {
	case n.IsList():
		return n.Items.Element()
	case n.IsMap():
		return n.Others.Element()
	}
	return n
}

// Describe names the type for people.
func (n *Node) Describe() string {
	switch {
	case n.IsList():
		return "list of " + n.Items.Describe()
	case n.IsMap():
		return "map of " + n.Others.Describe()
	case n.Type == shape.IntOrString:
		return "integer or string"
	case n.Type == shape.Any:
		return "anything"
	case n.Type == shape.Time || n.Type == shape.Bytes || n.Type == shape.Int32:
		return n.Props.Type + " (" + n.Props.Format + ")"
	}
	return n.Props.Type
}

// Covers reports whether n can hold every value of other.
func (n *Node) Covers(other *Node) bool {
	if other == nil || n == nil || n.Type == shape.Any {
		return other == nil || n != nil
	}
	for name, field := range other.Fields {
		if !n.Member(name).Covers(field) {
			return false
		}
	}
	wider := n.Type == shape.Number && other.Type == shape.Int ||
		(n.Type == shape.Number || n.Type == shape.Int) && other.Type == shape.Int32
	return (n.Type == other.Type || wider) && n.Items.Covers(other.Items) && n.Others.Covers(other.Others)
}
