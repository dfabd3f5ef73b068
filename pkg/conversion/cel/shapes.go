package cel

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"
	kubecel "k8s.io/apiserver/pkg/cel"

	"github.com/convgen/convgen/internal/tree/shape"
)

var scalarShapes = map[string]shape.Type{
	"string": shape.String, "bytes": shape.Bytes, "bool": shape.Bool,
	"int": shape.Int, "uint": shape.Int, "double": shape.Number,
	types.TimestampType.TypeName(): shape.Time, types.DurationType.TypeName(): shape.String,
	kubecel.QuantityType.TypeName(): shape.String, kubecel.URLType.TypeName(): shape.String,
	kubecel.IPType.TypeName(): shape.String, kubecel.CIDRType.TypeName(): shape.String,
	kubecel.SemverType.TypeName(): shape.String,
}

// shapeOf returns the shape of a type's JSON, or nil if it has none.
func (o objectTypes) shapeOf(t *types.Type) *shape.Shape {
	if scalar, ok := scalarShapes[t.TypeName()]; ok {
		return &shape.Shape{Type: scalar}
	}
	switch kind, inner := t.Kind(), t.Parameters(); {
	case kind == types.DynKind || kind == types.AnyKind || kind == types.NullTypeKind:
		return anyShape
	case t.TypeName() == types.OptionalType.TypeName():
		return o.shapeOf(inner[0])
	case kind == types.ListKind:
		if items := o.shapeOf(inner[0]); items != nil {
			return &shape.Shape{Type: shape.List, Items: items}
		}
	case kind == types.MapKind && mayBeString(inner[0]):
		if values := o.shapeOf(inner[1]); values != nil {
			return &shape.Shape{Type: shape.Object, Others: values}
		}
	}
	return o[t.TypeName()]
}

func mayBeString(t *types.Type) bool {
	return t.Kind() == types.StringKind || t.Kind() == types.DynKind
}

// family gives one name to the types that share their form in JSON.
func family(t shape.Type) shape.Type {
	switch t {
	case shape.Time, shape.Bytes:
		return shape.String
	case shape.Int32:
		return shape.Int
	}
	return t
}

// mismatch says why a value of one shape is never of the other, or returns "".
// An object may have fields that the other lacks: the engine saves those.
func mismatch(got, want *shape.Shape, path string) string {
	if got == nil || want == nil {
		return ""
	}
	switch g, w := family(got.Type), family(want.Type); {
	case g == shape.Any || w == shape.Any,
		w == shape.Number && (g == shape.Int || g == shape.IntOrString),
		w == shape.IntOrString && (g == shape.Int || g == shape.String),
		g == shape.IntOrString && (w == shape.Int || w == shape.String):
		return ""
	case g != w:
		return fmt.Sprintf("%s is %s, but %s is wanted", subject(path), describe(got), describe(want))
	case g == shape.List:
		return mismatch(got.Items, want.Items, path+"[*]")
	}
	isShared := len(got.Fields) == 0 || len(want.Fields) == 0
	for _, name := range slices.Sorted(maps.Keys(got.Fields)) {
		isShared = isShared || want.Member(name) != nil
		if problem := mismatch(got.Fields[name], want.Member(name), path+"."+name); problem != "" {
			return problem
		}
	}
	if !isShared && got.Others == nil {
		return fmt.Sprintf("%s has none of the wanted fields: %s", subject(path), fieldNames(want))
	}
	return mismatch(got.MapValues(), want.MapValues(), path+"[*]")
}

func subject(path string) string {
	if path == "" {
		return "the result"
	}
	return "the result's " + strings.TrimPrefix(path, ".")
}

// describe names a shape in CEL's words.
func describe(s *shape.Shape) string {
	switch {
	case s.Type == shape.IntOrString:
		return "int or string"
	case s.Type == shape.List:
		return "list(" + describe(s.Items) + ")"
	case s.Type != shape.Object:
		return scalarTypes[s.Type].TypeName()
	case s.MapValues() != nil:
		return "map(string, " + describe(s.Others) + ")"
	}
	return "object"
}

// join returns a shape that holds the values of both. nil holds none.
func join(a, b *shape.Shape) *shape.Shape {
	switch {
	case a == nil:
		return b
	case b == nil || a == b:
		return a
	case a.Type != b.Type:
		return anyShape
	}
	joined := &shape.Shape{Type: a.Type, Nullable: a.Nullable || b.Nullable,
		Items: join(a.Items, b.Items), Others: join(a.Others, b.Others), Fields: map[string]*shape.Shape{}}
	for _, fields := range []map[string]*shape.Shape{a.Fields, b.Fields} {
		for name := range fields {
			joined.Fields[name] = join(a.Member(name), b.Member(name))
		}
	}
	return joined
}

// orAny fills in what an empty list or a null left open.
func orAny(s *shape.Shape) *shape.Shape {
	if s == nil {
		return anyShape
	}
	filled := *s
	if s.Type == shape.List {
		filled.Items = orAny(s.Items)
	}
	filled.Fields = maps.Clone(s.Fields)
	for name, field := range s.Fields {
		filled.Fields[name] = orAny(field)
	}
	return &filled
}
