// Package shape is the type of a value without the rest of its schema: enough
// to tell what a version can hold. Plans carry shapes as JSON. A scalar is its
// type's name, a list is [item], and an object maps names to shapes, with "*"
// for every other member. A shape that is nullable is [shape, null].
package shape

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"time"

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

// Admits reports whether a value has this outermost type. It does not look inside.
func (s *Shape) Admits(value *jsontree.Node) bool {
	kind := value.Kind()
	switch s.Type {
	case String:
		return kind == jsontree.String
	case Time:
		_, err := time.Parse(time.RFC3339, value.Text())
		return err == nil
	case Bytes:
		_, err := base64.StdEncoding.DecodeString(value.Text())
		return kind == jsontree.String && err == nil
	case Number:
		_, ok := value.Stored()
		return ok
	case Int:
		_, ok := value.Int(64)
		return ok
	case Int32:
		_, ok := value.Int(32)
		return ok
	case IntOrString:
		_, ok := value.Int(32)
		return ok || kind == jsontree.String
	case Bool:
		return kind == jsontree.Bool
	case List:
		return kind == jsontree.Array
	case Object:
		return kind == jsontree.Object
	default:
		return kind != jsontree.Absent
	}
}

// Holds reports whether the whole value fits, with nothing to prune.
func (s *Shape) Holds(value *jsontree.Node) bool {
	if value.Kind() == jsontree.Null {
		return true
	}
	if s == nil || !s.Admits(value) {
		return false
	}
	items := s.Items
	if s.Type == Any {
		// The API server cannot read back a number beyond float64.
		if _, ok := value.Stored(); !ok && value.Kind() == jsontree.Number {
			return false
		}
		items = s
	}
	for _, item := range value.Items() {
		if !items.Holds(item) {
			return false
		}
	}
	for name, member := range value.Members() {
		if !s.Member(name).Holds(member) {
			return false
		}
	}
	return true
}

// Trim removes from a value the members that do not fit, and returns it. It
// returns nil if the value itself does not fit, or an item of it.
func (s *Shape) Trim(value *jsontree.Node) *jsontree.Node {
	if s.KeepsNull(value) {
		return value
	}
	if s == nil || value.Kind() == jsontree.Null || !s.Admits(value) || s.Type == Any && !s.Holds(value) {
		return nil
	}
	switch s.Type {
	case Int, Int32, IntOrString:
		if digits, ok := value.Stored(); ok {
			return jsontree.NewNumber(digits) // Go cannot decode 1.0 into an integer
		}
	case List:
		for i, item := range value.Items() {
			if item.Kind() == jsontree.Null && s.Items.Type == Any {
				continue
			}
			if item = s.Items.Trim(item); item == nil {
				return nil
			}
			value.SetItem(i, item)
		}
	case Object:
		for name, member := range value.Members() {
			if field := s.Member(name); field == nil || field.Type != Any || member.Kind() != jsontree.Null {
				value.Set(name, field.Trim(member))
			}
		}
	default:
	}
	return value
}
