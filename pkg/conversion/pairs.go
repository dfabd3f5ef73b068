package conversion

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// Pairs turns a map into a list that is sorted by key, or the reverse. Of items with the same key, the last wins.
type Pairs struct {
	Fields
	// Key and Value are the fields of an item. Without Value, the map's values are blocks with the item's other fields.
	Key   string `json:"key"`
	Value string `json:"value,omitempty"`
}

func (p *Pairs) compile(h *hopCompiler) error { return h.compute(p.In, p) }

func (p *Pairs) effect(t *step.Trip) { p.follow(t) }

func (p *Pairs) gives(block *shape.Shape, newer []*shape.Shape) (*shape.Shape, error) {
	old, err := p.single(block)
	var result *shape.Shape
	switch {
	case err != nil:
	case p.Key == p.Value:
		err = errors.New("key and value name the same field")
	case old.MapValues() != nil && mayBe(newer[0], shape.List):
		result, err = p.listOf(old.Others, newer[0].Child(fieldpath.EveryItem))
	case old.Type == shape.List && mayBe(newer[0], shape.Object):
		result, err = p.mapOf(old.Items)
	default:
		err = errors.New("it needs a map in one version, and a list in the other")
	}
	if err != nil {
		return nil, err
	}
	return p.replaced(block, result), nil
}

func (p *Pairs) listOf(values, newer *shape.Shape) (*shape.Shape, error) {
	item := values
	switch {
	case newer != nil && (newer.Member(p.Key) == nil || p.Value != "" && newer.Member(p.Value) == nil):
		return nil, p.lacksFields()
	case p.Value != "":
		item = (&shape.Shape{Type: shape.Object}).With(fieldpath.Of(p.Value), values)
	case values.Type != shape.Object || values.Member(p.Key) != nil:
		return nil, fmt.Errorf("the map's values must be blocks without %s; or add value, to name their field", p.Key)
	}
	key := &anyText
	if isNumber(newer.Member(p.Key)) {
		key = scalarOrText(newer.Member(p.Key)) // a later cast would leave an item without its key
	}
	return &shape.Shape{Type: shape.List, Items: item.With(fieldpath.Of(p.Key), key)}, nil
}

func (p *Pairs) mapOf(item *shape.Shape) (*shape.Shape, error) {
	if item.Member(p.Key) == nil || p.Value != "" && item.Member(p.Value) == nil {
		return nil, p.lacksFields()
	}
	values := item.With(fieldpath.Of(p.Key), nil)
	if p.Value != "" {
		if len(item.Fields) > 2 {
			return nil, fmt.Errorf("the items have more than %s and %s; leave value out, or use cel", p.Key, p.Value)
		}
		values = item.Member(p.Value)
	}
	return &shape.Shape{Type: shape.Object, Others: values}, nil
}

func (p *Pairs) lacksFields() error {
	return fmt.Errorf("the list's items must have %s", strings.TrimSuffix(p.Key+" and "+p.Value, " and "))
}

func (p *Pairs) computation(types [2]*shape.Shape) (*computation, error) {
	c, err := p.computing(types, [2]int{1, 1}, p.convert)
	if err == nil {
		c.amend = func(was, results []*jsontree.Node) { results[0] = p.amend(was[0], results[0]) }
	}
	return c, err
}

func (p *Pairs) convert(c call, results []*jsontree.Node) (carried bool) {
	switch value := c.values[0]; value.Kind() {
	case jsontree.Absent:
		return true
	case jsontree.Object:
		results[0] = p.toList(value, cmp.Or(c.types[0].Child(fieldpath.EveryItem).Member(p.Key), &anyText))
		return results[0].Len() == value.Len()
	default:
		results[0], carried = p.toMap(value)
		return carried
	}
}

// amend keeps a saved list's order, and its items whose keys were not edited, also those that the map did not show.
func (p *Pairs) amend(was, list *jsontree.Node) *jsontree.Node {
	if was.Kind() != jsontree.Array || list.Kind() != jsontree.Array {
		return list
	}
	before, _ := p.valuesOf(was)
	now, _ := p.valuesOf(list)
	waiting := map[string]*jsontree.Node{}
	for _, item := range list.Items() {
		waiting[p.keyOf(item).Text()] = item
	}
	amended := jsontree.NewArray()
	for _, item := range was.Items() {
		key := p.keyOf(item)
		if name := key.Text(); key == nil || jsontree.Equal(before[name], now[name]) {
			amended.Push(item)
		} else if waiting[name] != nil {
			amended.Push(waiting[name])
		}
		if key != nil {
			delete(waiting, key.Text())
		}
	}
	for _, item := range list.Items() {
		if waiting[p.keyOf(item).Text()] != nil {
			amended.Push(item)
		}
	}
	return amended
}

func (p *Pairs) keyOf(item *jsontree.Node) *jsontree.Node { return anyText.Cast(item.Get(p.Key)) }

func (p *Pairs) toList(members *jsontree.Node, keys *shape.Shape) *jsontree.Node {
	list, values := jsontree.NewArray(), maps.Collect(members.Members())
	taken := map[string]bool{} // 9 and 09 are one number
	for _, name := range slices.Sorted(maps.Keys(values)) {
		item := jsontree.NewObject()
		if p.Value != "" {
			item.Set(p.Value, values[name])
		} else if values[name].Kind() == jsontree.Object {
			item = values[name].Clone()
		}
		if key := keys.Cast(jsontree.NewString(name)); key != nil && !taken[key.Content()] {
			taken[key.Content()] = true
			item.Set(p.Key, key)
			list.Push(item)
		}
	}
	return list
}

func (p *Pairs) toMap(list *jsontree.Node) (members *jsontree.Node, carried bool) {
	values, carried := p.valuesOf(list)
	members = jsontree.NewObject()
	for _, key := range slices.Sorted(maps.Keys(values)) {
		members.Set(key, values[key])
	}
	return members, carried
}

func (p *Pairs) valuesOf(list *jsontree.Node) (values map[string]*jsontree.Node, carried bool) {
	values, carried = map[string]*jsontree.Node{}, true
	for _, item := range list.Items() {
		key, value := p.keyOf(item), item.Member(p.Value)
		if p.Value == "" && key != nil {
			value = item.Clone()
			value.Set(p.Key, nil)
		}
		if key == nil || value == nil {
			carried = false
			continue
		}
		earlier := values[key.Text()]
		carried = carried && (earlier == nil || jsontree.Equal(earlier, value)) && (p.Value == "" || item.Len() == 2)
		values[key.Text()] = value
	}
	return values, carried
}
