package schema

import (
	"maps"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/shape"
)

// Whole is FromVersion with all that the API server validates and keeps, where a conversion needs less:
// the object's name, fields that are declared in free-form content, and the depth to which it is preserved.
func Whole(version *apiextensionsv1.CustomResourceDefinitionVersion) (*Node, error) {
	root, err := FromVersion(version)
	if err != nil {
		return nil, err
	}
	err = root.complete(false)
	return root.WithHead(), err
}

// WithHead returns a root that has apiVersion, kind, and the part of metadata that a schema can restrict.
func (n *Node) WithHead() *Node {
	root, metadata := *n, n.Props.Properties["metadata"]
	root.Props, root.Fields = new(*n.Props), map[string]*Node{}
	maps.Copy(root.Fields, n.Fields)
	root.Props.Type, metadata.Type = "object", "object"
	root.Fields["apiVersion"] = asString(n.Props.Properties["apiVersion"])
	root.Fields["kind"] = asString(n.Props.Properties["kind"])
	root.Fields["metadata"] = &Node{Type: shape.Object, Props: &metadata, Fields: map[string]*Node{
		"name": asString(metadata.Properties["name"]), "generateName": asString(metadata.Properties["generateName"]),
	}}
	return &root
}

func asString(props apiextensionsv1.JSONSchemaProps) *Node {
	props.Type = "string"
	return &Node{Type: shape.String, Props: &props}
}

// hollow is a value of additionalProperties: true. It has any type, and an object in it loses all its fields.
var hollow = &Node{Type: shape.Any, Props: &apiextensionsv1.JSONSchemaProps{Nullable: true}}

func (n *Node) complete(inPreservedList bool) (err error) {
	preserves := inPreservedList || n.Props.XPreserveUnknownFields != nil && *n.Props.XPreserveUnknownFields
	if n.IsList() {
		return n.Items.complete(preserves)
	}
	if n.Type != shape.Any && !n.IsObject() {
		return nil
	}
	if n.Fields == nil {
		kept := n.Type
		err, n.Type = n.readObject(preserves, nil), kept
	}
	if items := n.Props.Items; n.Type == shape.Any && items != nil && items.Schema != nil && err == nil {
		if n.Items, err = fromProps(items.Schema, nil); err == nil {
			err = n.Items.complete(preserves)
		}
	}
	for name, field := range n.Fields {
		if declared, ok := n.Props.Properties[name]; ok && field == Anything && err == nil {
			// An embedded resource's own fields are validated, and never pruned.
			field, err = fromProps(&declared, fieldpath.Of(name))
			n.Fields[name] = field
			preserveAll(field)
		} else if field != Anything && err == nil {
			err = field.complete(false)
		}
	}
	switch others := n.Props.AdditionalProperties; {
	case err != nil:
	case others != nil && others.Schema != nil:
		err = n.Others.complete(false)
	case others != nil && others.Allows:
		n.Others = hollow
	case others != nil: // any other field is refused
		n.Others = nil
	case preserves:
		n.Others = Anything
	}
	return err
}

func preserveAll(n *Node) {
	if n.IsObject() && n.Others == nil {
		n.Others = Anything
	}
}

// Inner returns the schema of what the API server keeps at one segment, or nil if it prunes that.
func (n *Node) Inner(segment fieldpath.Segment) *Node {
	switch {
	case n == nil || n == Anything:
		return n
	case segment.IsItem() && n == hollow:
		return hollow
	case segment.IsItem() && (n.Type != shape.Any || n.Items != nil):
		return n.Items
	case segment.Kind == fieldpath.Field && n.Fields[segment.Name] != nil:
		return n.Fields[segment.Name]
	case n.Type == shape.Any && n != hollow && (n.Fields == nil || segment.IsItem()):
		return Anything
	}
	return n.Others
}

// Kept is Inner for a whole path.
func (n *Node) Kept(path fieldpath.Path) *Node {
	for _, segment := range path {
		n = n.Inner(segment)
	}
	return n
}

// DefaultAt returns what a missing field gets, or nil. The default of an item or a map's value is only for a null.
func (n *Node) DefaultAt(path fieldpath.Path) *apiextensionsv1.JSON {
	if len(path) == 0 || path[len(path)-1].Kind != fieldpath.Field {
		return nil
	}
	if field := n.Kept(path[:len(path)-1]).Field(path[len(path)-1].Name); field != nil {
		return field.Props.Default
	}
	return nil
}
