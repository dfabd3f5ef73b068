package schema

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/tree/shape"
)

// FromShape returns a schema with these types, and no validation.
func FromShape(s *shape.Shape) *Node {
	switch {
	case s == nil:
		return nil
	case s.Type == shape.Any && !s.Nullable:
		return Anything
	}
	props := bareProps[s.Type]
	props.Nullable = s.Nullable
	n := &Node{Type: s.Type, Items: FromShape(s.Items), Others: FromShape(s.Others), Props: &props}
	if s.Type == shape.Object {
		n.Fields = make(map[string]*Node, len(s.Fields))
	}
	for name, field := range s.Fields {
		n.Fields[name] = FromShape(field)
	}
	return n
}

var bareProps = map[shape.Type]apiextensionsv1.JSONSchemaProps{
	shape.String: {Type: "string"}, shape.Time: {Type: "string", Format: "date-time"},
	shape.Bytes: {Type: "string", Format: "byte"}, shape.Number: {Type: "number"}, shape.Int: {Type: "integer"},
	shape.Int32: {Type: "integer", Format: "int32"}, shape.Bool: {Type: "boolean"},
	shape.IntOrString: {XIntOrString: true}, shape.List: {Type: "array"}, shape.Object: {Type: "object"},
}
