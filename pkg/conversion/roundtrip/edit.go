package roundtrip

import (
	"maps"
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/tree/shape"
)

// edited returns an object as a client might change it: values set, changed and
// deleted, and items added, removed and reordered. convgen's annotation stays.
func (g *generator) edited(o object, v *version) object {
	o, g.budget = clone(o), valuesPerObject
	envelope := object{}
	for name, value := range o {
		if slices.Contains(shape.MetaFields, name) {
			envelope[name] = value
			delete(o, name)
		}
	}
	g.editBlock(o, v.schema, g.focus, pick(g, 0.05, 0.15, 0.3))
	maps.Copy(o, envelope)
	g.steer(o, v.schema, 0.25)
	return v.fitted(o)
}

func (g *generator) editBlock(block object, n *schema.Node, f focus, rate float64) {
	for _, name := range sortedKeys(block) {
		inner := f[name]
		if n.IsMap() {
			inner = f
		}
		switch field := n.Member(name); {
		case field == nil:
		case g.chance(rate / 2):
			delete(block, name)
		case g.nulls(field, rate/2):
			block[name] = nil
		default:
			block[name] = g.editValue(block[name], field, inner, rate)
		}
	}
	if g.chance(2 * rate) {
		larger := g.block(n, f)
		maps.Copy(larger, block) // what is there stays
		maps.Copy(block, larger)
	}
}

func (g *generator) editValue(value any, n *schema.Node, f focus, rate float64) any {
	block, isBlock := value.(object)
	list, isList := value.([]any)
	switch {
	case isBlock && n.IsObject():
		g.editBlock(block, n, f, rate)
	case isBlock && g.chance(0.7): // free-form
		g.editBlock(block, &schema.Node{Type: shape.Object, Others: schema.Anything}, nil, rate)
	case isList && n.IsList():
		return g.editList(list, n.Items, f, rate)
	case g.chance(rate):
		return g.value(n, f)
	}
	return value
}

func (g *generator) editList(list []any, items *schema.Node, f focus, rate float64) []any {
	for i := range list {
		list[i] = g.editValue(list[i], items, f, rate)
	}
	if g.chance(rate) {
		g.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	}
	if len(list) > 0 && g.chance(rate) {
		at := g.IntN(len(list))
		list = slices.Delete(list, at, at+1)
	}
	if g.chance(rate) {
		list = slices.Insert(list, g.IntN(len(list)+1), g.value(items, f))
	}
	return list
}

// mistyped returns an object with some values of the wrong type, nulls, lists
// for their items and the reverse, and unknown fields.
func (g *generator) mistyped(o object) object {
	o = clone(o)
	for _, name := range sortedKeys(o) {
		if !slices.Contains(shape.MetaFields, name) {
			o[name] = g.corrupt(o[name], 0.1)
		}
	}
	return o
}

func (g *generator) corrupt(value any, rate float64) any {
	switch value := value.(type) {
	case object:
		for _, name := range sortedKeys(value) {
			value[name] = g.corrupt(value[name], rate)
		}
		if g.chance(rate / 2) {
			value["unknown"] = g.anything(1)
		}
	case []any:
		for i := range value {
			value[i] = g.corrupt(value[i], rate)
		}
	}
	if g.chance(rate) {
		return pick(g, nil, g.anything(2), any([]any{value}), firstItem(value))
	}
	return value
}

// forged returns an object whose annotation has the right paths, and any values.
func (g *generator) forged(o object) object {
	o = clone(o)
	preserved, err := decode([]byte(annotationOf(o, record.Key)))
	if err != nil {
		return o
	}
	for _, pair := range sortedKeys(preserved) {
		for _, mark := range sortedKeys(objectAt(preserved, pair)) {
			entries := objectAt(preserved, pair, mark)
			for _, path := range sortedKeys(entries) {
				entries[path] = g.corrupt(entries[path], 0.3)
			}
		}
	}
	objectAt(o, "metadata", "annotations")[record.Key] = string(encode(preserved))
	return o
}
