package constraint

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// These keep a value small.
const (
	MostItems   = 1100
	MostLetters = 1 << 16
	mostValues  = 3000
)

// builder makes the value that a search has settled on, as sigs.k8s.io/json would decode it.
type builder struct{ values int }

// build returns nil for a value that is too large.
func build(root *place) any {
	b := new(builder)
	if value := b.build(root); b.values < mostValues {
		return value
	}
	return nil
}

func (b *builder) build(at *place) any {
	b.values++
	at.findValue(new(int))
	switch size := int(min(at.value.number, MostItems)); at.value.kind {
	case list:
		return b.list(at, size)
	case object:
		return b.object(at, size)
	}
	return at.value.scalar()
}

func (s sample) scalar() any {
	switch s.kind {
	case text:
		return s.text
	case whole:
		return int64(s.number)
	case fraction:
		return s.number
	case boolean:
		return s.text == "true"
	}
	return nil
}

func (b *builder) object(at *place, size int) map[string]any {
	built, other := map[string]any{}, func() any { return "a" }
	if at.node.Props.XEmbeddedResource {
		built["apiVersion"], built["kind"] = "example.org/v1", "Example"
	}
	for _, child := range at.children {
		switch segment := child.path[len(child.path)-1]; {
		case child.present.atom.truth != yes || segment.IsItem():
		case segment.Kind == fieldpath.Field:
			built[segment.Name] = b.build(child)
		case at.key != nil:
			built[fmt.Sprint(b.build(at.key))], other = b.build(child), func() any { return b.build(child) }
		default:
			built["a"], other = b.build(child), func() any { return b.build(child) }
		}
	}
	for i := 0; len(built) < size && b.values < mostValues; i++ {
		built[fmt.Sprint("a", i)] = other()
	}
	return built
}

func (b *builder) list(at *place, size int) []any {
	items, item := make([]any, 0, size), at.child(fieldpath.EveryItem)
	for len(items) < size && b.values < mostValues {
		if item == nil {
			items = append(items, "a")
			continue
		}
		if keys := at.node.Keys; len(items) > 0 && len(keys) > 0 {
			item.child(fieldpath.Segment{Name: keys[len(keys)-1]}).vary(len(items))
		} else if len(items) > 0 && ptr.Deref(at.node.Props.XListType, "") == "set" {
			item.vary(len(items))
		}
		items = append(items, Distinct(at.node, items, b.build(item)))
	}
	return items
}

func (at *place) child(segment fieldpath.Segment) *place {
	return xslices.Find(at.children, func(child *place) bool { return child.path[len(child.path)-1] == segment })
}

// vary tries the next number, or a text that counts in letters. That is far quicker than a search for each item.
func (at *place) vary(count int) {
	if at == nil {
		return
	}
	letters := strings.Map(func(digit rune) rune { return digit - '0' + 'a' }, strconv.Itoa(count))
	for _, next := range []sample{
		{kind: whole, number: at.value.number + 1}, {kind: text, text: "a" + letters},
		{kind: text, text: strings.TrimRight(at.value.text, "0123456789") + strconv.Itoa(count)},
	} {
		if next.kind == at.value.kind && at.fits(next) {
			at.value = next
			return
		}
	}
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
