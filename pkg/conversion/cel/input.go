package cel

import (
	"encoding/base64"
	"strconv"
	"time"

	celgo "github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

var anyShape = &shape.Shape{Type: shape.Any}

// input is what one evaluation reads.
type input struct {
	self ref.Val
	// large has the values that are slow to read. Reading one costs 1, and a loop may do it every time.
	large map[*jsontree.Node]ref.Val
}

// largeSize counts items, members or bytes.
const largeSize = 128

func (in *input) ResolveName(name string) (any, bool) { return in.self, name == "self" }

func (in *input) Parent() celgo.Activation { return nil }

// read returns a value as CEL sees it, or an error value if it is not of its shape's type.
func (in *input) read(node *jsontree.Node, s *shape.Shape) ref.Val {
	if known := in.large[node]; known != nil {
		return known
	}
	if s == nil {
		s = anyShape
	}
	value := in.convert(node, s)
	if value == nil {
		value = types.NewErr("a value is not of its type, %s", describe(s))
	}
	if node.Len() > largeSize || node.Kind() < jsontree.Array && len(node.String()) > largeSize {
		if in.large == nil {
			in.large = map[*jsontree.Node]ref.Val{}
		}
		in.large[node] = value
	}
	return value
}

func (in *input) convert(node *jsontree.Node, s *shape.Shape) ref.Val {
	switch kind := node.Kind(); {
	case kind <= jsontree.Null:
		return types.NullValue
	case kind == jsontree.String:
		return readString(node.Text(), s.Type)
	case kind == jsontree.Number:
		return readNumber(node, s.Type)
	case !s.Admits(node):
		return nil
	case kind == jsontree.Bool:
		return types.Bool(node.String() == "true")
	case kind == jsontree.Object:
		return &object{in: in, node: node, shape: s}
	}
	items := make([]ref.Val, node.Len())
	for i := range items {
		items[i] = in.read(node.Item(i), s.Items)
		if types.IsError(items[i]) {
			return items[i]
		}
	}
	return &list{types.NewRefValList(types.DefaultTypeAdapter, items), node}
}

func readString(text string, t shape.Type) ref.Val {
	switch t {
	case shape.String, shape.IntOrString, shape.Any:
		return types.String(text)
	case shape.Time:
		// time.Parse would take the machine's zone where the offset is the same.
		if moment, err := time.ParseInLocation(time.RFC3339, text, time.UTC); err == nil {
			return types.Timestamp{Time: moment}
		}
	case shape.Bytes:
		if data, err := base64.StdEncoding.DecodeString(text); err == nil {
			return types.Bytes(data)
		}
	}
	return nil
}

// readNumber reads what the API server would store, so that 1.0 and 1 give the same result.
func readNumber(node *jsontree.Node, t shape.Type) ref.Val {
	if t == shape.Int || t == shape.Int32 || t == shape.IntOrString || t == shape.Any {
		if whole, ok := node.Int(64); ok {
			return types.Int(whole)
		}
	}
	digits, _ := node.Stored()
	number, err := strconv.ParseFloat(digits, 64)
	if err != nil || t != shape.Number && t != shape.Any {
		return nil
	}
	return types.Double(number)
}

// list is a list of self. It keeps its node, so that it can go into the result as it is.
type list struct {
	traits.Lister
	node *jsontree.Node
}

func (l *list) IsZeroValue() bool { return l.node.Len() == 0 }

func (l *list) String() string { return l.node.Content() }
