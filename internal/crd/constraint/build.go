package constraint

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// mostItems keeps a value small. One that needs more comes out too short, and the validator says so.
const mostItems = 1100

// build makes the value that a search has settled on, as sigs.k8s.io/json would decode it.
func (at *place) build() any {
	at.findValue(new(int))
	switch value := at.value; value.kind {
	case text:
		return value.text
	case whole:
		return int64(value.number)
	case fraction:
		return value.number
	case boolean:
		return value.text == "true"
	case list:
		return at.buildList(int(min(value.number, mostItems)))
	case object:
		return at.buildObject(int(min(value.number, mostItems)))
	}
	return nil
}

func (at *place) buildObject(size int) map[string]any {
	built, other := map[string]any{}, any("a")
	if at.node.Props.XEmbeddedResource {
		built["apiVersion"], built["kind"] = "example.org/v1", "Example"
	}
	for _, child := range at.children {
		switch segment := child.path[len(child.path)-1]; {
		case child.present.atom.truth != yes:
		case segment.Kind == fieldpath.Field:
			built[segment.Name] = child.build()
		default:
			other = child.build()
			key := any("a")
			if at.key != nil {
				key = at.key.build()
			}
			built[fmt.Sprint(key)] = other
		}
	}
	for i := 0; len(built) < size; i++ {
		built[fmt.Sprint("a", i)] = runtime.DeepCopyJSONValue(other)
	}
	return built
}

func (at *place) buildList(size int) []any {
	items := make([]any, 0, size)
	for len(items) < size {
		var item any = "a"
		if len(at.children) > 0 {
			item = at.children[0].build()
		}
		items = append(items, Distinct(at.node, items, item))
	}
	return items
}

// Distinct returns an item, or one much like it, that a list of type set or map can have beside the others.
func Distinct(list *schema.Node, others []any, item any) any {
	listType := list.Props.XListType
	fields, isObject := item.(map[string]any)
	switch {
	case len(others) == 0 || listType == nil:
	case *listType == "set" && list.Items.IsScalar() && slices.Contains(scalars(others), item):
		return Example(list.Items, others...)
	case *listType == "map" && isObject && len(list.Keys) > 0:
		key := list.Keys[len(list.Keys)-1]
		var taken []any
		for _, other := range others {
			other, _ := other.(map[string]any)
			taken = append(taken, other[key])
		}
		if n := list.Items.Field(key); n != nil && slices.Contains(scalars(taken), fields[key]) {
			if n.Props.Default != nil {
				taken = append(taken, decode(n.Props.Default.Raw))
			}
			fields[key] = Example(n, taken...)
		}
	}
	return item
}

// scalars keeps the values that Go can compare.
func scalars(values []any) []any {
	return slices.DeleteFunc(slices.Clone(values), func(value any) bool {
		_, isObject := value.(map[string]any)
		_, isList := value.([]any)
		return isObject || isList
	})
}
