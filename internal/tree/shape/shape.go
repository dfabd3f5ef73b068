// Package shape is the type of a value without the rest of its schema: enough
// to tell what a version can hold. Plans carry shapes as JSON. A scalar is its
// type's name, a list is [item], and an object maps names to shapes, with "*"
// for every other member. A shape that is nullable is [shape, null].
package shape

import (
	"fmt"
	"maps"
	"slices"

	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Type is a shape's outermost type.
type Type string

// The types. Time and Bytes are strings that Go clients would fail to decode
// in any other format.
const (
	String      Type = "str"
	Time        Type = "time"
	Bytes       Type = "bytes"
	Number      Type = "num"
	Int         Type = "int"
	Int32       Type = "int32"
	Bool        Type = "bool"
	IntOrString Type = "intstr"
	Any         Type = "any"
	List        Type = "list"
	Object      Type = "object"
)

const otherMembers = "*"

// MetaFields are those that every object has, and that no shape describes.
var MetaFields = []string{"apiVersion", "kind", "metadata"}

// Shape describes the values that a field can hold. It is never changed in place.
type Shape struct {
	Type   Type
	Items  *Shape            // of a list
	Fields map[string]*Shape // of an object
	Others *Shape            // of an object's other members; nil if it can have none
	// Nullable says that null is a value here. Anywhere else it counts as absent.
	Nullable bool
}

// Parse reads a shape's JSON.
func Parse(text []byte) (*Shape, error) {
	root, err := jsontree.Parse(string(text))
	if err != nil {
		return nil, fmt.Errorf("type: %w", err)
	}
	return shared{}.read(root)
}

// shared has one shape for each text. Scalars, references and most blocks stand
// many times in a version, and a provider keeps its shapes for as long as it runs.
type shared map[string]*Shape

func (s shared) read(n *jsontree.Node) (_ *Shape, err error) {
	text := n.String()
	if s[text] == nil {
		s[text], err = s.build(n)
	}
	return s[text], err
}

func (s shared) build(n *jsontree.Node) (*Shape, error) {
	if n.Len() == 2 && n.Item(1).Kind() == jsontree.Null {
		inner, err := s.read(n.Item(0))
		if err != nil {
			return nil, err
		}
		nullable := *inner
		nullable.Nullable = true
		return &nullable, nil
	}
	if n.Kind() == jsontree.Array && n.Len() == 1 {
		items, err := s.read(n.Item(0))
		return &Shape{Type: List, Items: items}, err
	}
	if n.Kind() != jsontree.Object {
		name := Type(n.Text())
		if !slices.Contains([]Type{String, Time, Bytes, Number, Int, Int32, Bool, IntOrString, Any}, name) {
			return nil, fmt.Errorf("unknown type %s", n)
		}
		return &Shape{Type: name}, nil
	}
	object := &Shape{Type: Object, Fields: make(map[string]*Shape, n.Len())}
	for name, member := range n.Members() {
		field, err := s.read(member)
		if err != nil {
			return nil, err
		}
		if name == otherMembers {
			object.Others = field
		} else {
			object.Fields[name] = field
		}
	}
	return object, nil
}

// JSON writes what Parse reads.
func (s *Shape) JSON() []byte {
	return s.node().Append(nil)
}

func (s *Shape) node() *jsontree.Node {
	if s.Nullable {
		inner := *s
		inner.Nullable = false
		return jsontree.NewArray(inner.node(), jsontree.NewNull())
	}
	if s.Type == List {
		return jsontree.NewArray(s.Items.node())
	}
	if s.Type != Object {
		return jsontree.NewString(string(s.Type))
	}
	object := jsontree.NewObject()
	for _, name := range slices.Sorted(maps.Keys(s.Fields)) {
		object.Set(name, s.Fields[name].node())
	}
	if s.Others != nil {
		object.Set(otherMembers, s.Others.node())
	}
	return object
}

// Member returns the shape of an object's member, or nil if it would be pruned.
func (s *Shape) Member(name string) *Shape {
	if s == nil || s.Type == Any {
		return s
	}
	if field := s.Fields[name]; field != nil {
		return field
	}
	return s.Others
}

// Child returns the shape one level down, or nil if there is none.
func (s *Shape) Child(segment fieldpath.Segment) *Shape {
	switch {
	case s == nil || s.Type == Any:
		return s
	case segment.Kind == fieldpath.Field:
		return s.Member(segment.Name)
	case segment.Kind == fieldpath.AnyKey:
		return s.Others
	}
	return s.Items
}

// At returns the shape at a path, or nil if there is none.
func (s *Shape) At(path fieldpath.Path) *Shape {
	for _, segment := range path {
		s = s.Child(segment)
	}
	return s
}

// With returns a shape that has value at a path, or lacks the field for nil. It leaves s as it is.
func (s *Shape) With(path fieldpath.Path, value *Shape) *Shape {
	if len(path) == 0 {
		return value
	}
	changed := Shape{Type: Object}
	if s != nil {
		changed = *s
	}
	inner := s.Child(path[0]).With(path[1:], value)
	switch path[0].Kind {
	case fieldpath.Field:
		fields := make(map[string]*Shape, len(changed.Fields)+1)
		maps.Copy(fields, changed.Fields)
		fields[path[0].Name], changed.Fields = inner, fields
		if inner == nil {
			delete(fields, path[0].Name)
		}
	case fieldpath.AnyKey:
		changed.Others = inner
	default:
		changed.Type, changed.Items = List, inner
	}
	return &changed
}

// MapValues returns the shape of a map's values, and nil for anything but a map.
func (s *Shape) MapValues() *Shape {
	if len(s.Fields) > 0 {
		return nil
	}
	return s.Others
}

// IsNullable reports whether null is a value here.
func (s *Shape) IsNullable() bool { return s != nil && s.Nullable }

// HasNullable reports whether anything in the shape is nullable.
func (s *Shape) HasNullable() bool {
	if s == nil {
		return false
	}
	for _, field := range s.Fields {
		if field.HasNullable() {
			return true
		}
	}
	return s.Nullable || s.Items.HasNullable() || s.Others.HasNullable()
}
