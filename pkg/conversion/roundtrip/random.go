package roundtrip

import (
	"math"
	"math/rand/v2"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/tree/shape"
)

// generator makes values that fit a schema's types. They lean to the hard
// cases: both blocks set, empty values, and lists of 0, 1 and 2.
type generator struct {
	*rand.Rand
	bias  *bias
	focus focus
	// budget is how many more values may be made outside the focus.
	budget int
}

const valuesPerObject = 60

func newGenerator(random *rand.Rand, b *bias) *generator {
	g := &generator{Rand: random, bias: b, focus: focus{}}
	g.focus.add([]string{"spec", "forProvider"})
	if len(b.changed) == 0 {
		return g
	}
	// Neighbours in the list are often one unit, or in one block.
	for range 1 + g.IntN(3) {
		start := g.IntN(len(b.changed))
		for _, path := range b.changed[start:min(len(b.changed), start+1+g.IntN(3))] {
			g.focus.add(path)
		}
	}
	return g
}

func (g *generator) chance(probability float64) bool { return g.Float64() < probability }

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// root returns an object without apiVersion and kind. Some have no uid, or no
// metadata at all, like those that the API server prunes.
func (g *generator) root(n *schema.Node) object {
	g.budget = valuesPerObject
	root := g.block(n, g.focus)
	delete(root, "metadata")
	if g.chance(0.2) {
		return root
	}
	metadata := object{"name": "example"}
	if g.chance(0.75) {
		metadata["uid"] = "6f1b6f0c"
	}
	if g.chance(0.5) {
		metadata["annotations"] = object{"example.org/note": pick(g, texts...)}
	}
	if metadata["uid"] != nil && metadata["annotations"] != nil { // as in an apply
		metadata["resourceVersion"], metadata["managedFields"] = "1", []any{object{"operation": "Apply"}}
	}
	if g.chance(0.2) {
		metadata["labels"] = object{"team": "a"}
	}
	root["metadata"] = metadata
	return root
}

// steer sets, at some rate, what no schema describes well enough: the external name and the policies.
func (g *generator) steer(o object, n *schema.Node, rate float64) {
	if len(g.bias.templates) > 0 && g.chance(rate) {
		g.name(o, n, pick(g, g.bias.templates...))
	}
	if g.bias.changesPolicies && g.chance(rate) {
		g.setPolicies(o, n)
	}
}

// member returns the value of a field or a map's key, which may be null.
func (g *generator) member(n *schema.Node, f focus) any {
	if g.nulls(n, 0.25) {
		return nil
	}
	return g.value(n, f)
}

func (g *generator) nulls(n *schema.Node, rate float64) bool {
	return g.bias.nulls && n.IsNullable() && g.chance(rate)
}

func (g *generator) value(n *schema.Node, f focus) any {
	g.budget--
	switch sample := g.sample(n); {
	case sample != nil:
		return sample
	case n.IsObject():
		return g.block(n, f)
	case n.IsList():
		list := []any{}
		length := pick(g, 0, 1, 1, 1, 1, 2, 2, 3)
		if g.budget < 0 {
			length = min(length, 1)
		}
		for range length {
			list = append(list, g.value(n.Items, f))
		}
		return list
	case n.Type == shape.Any:
		return g.anything(2)
	}
	return g.scalar(n)
}

func (g *generator) block(n *schema.Node, f focus) object {
	block := object{}
	if g.chance(0.04) {
		return block
	}
	others := min(0.5, 2.5/float64(len(n.Fields)))
	for _, name := range n.Names() {
		inner := f[name]
		if inner != nil && g.chance(focusChance(inner)) || inner == nil && g.budget > 0 && g.chance(others) {
			block[name] = g.member(n.Fields[name], inner)
		}
	}
	if n.Others != nil {
		for range g.IntN(3) {
			if key := pick(g, keys...); n.Fields[key] == nil {
				block[key] = g.member(n.Others, f)
			}
		}
	}
	return block
}

// focusChance is high on the way to a field, so that deep ones are reached.
func focusChance(inner focus) float64 {
	if len(inner) > 0 {
		return 0.9
	}
	return 0.65
}

var (
	keys  = []string{"a", "b", "c", "example.org/b.c", `"q"[0]`, "*", ""}
	texts = []string{"", "", "a", "a", "b", "c", "0", "7", "007", "-1.50", "1e3", "true", "false",
		"9007199254740993", "a\"\\\n<é😀>\u2028"}
	numbers = []any{int64(0), int64(0), int64(1), int64(1), int64(7), int64(-3),
		int64(math.MaxInt32), int64(1<<53 + 1), 1.5, 1e21, -2.5e-9}
)

func (g *generator) scalar(n *schema.Node) any {
	var value any
	switch {
	case len(g.bias.tabled) > 0 && g.chance(0.5):
		value = pick(g, g.bias.tabled...)
	case len(n.Props.Enum) > 0:
		_ = unmarshal(pick(g, n.Props.Enum...).Raw, &value) // nil has no type, so another is picked
	case n.Props.Default != nil && g.chance(0.6):
		_ = unmarshal(n.Props.Default.Raw, &value)
	}
	for !hasType(value, n.Type) {
		switch {
		case n.Type == shape.Time:
			value = pick(g, "2024-02-29T12:00:00Z", "2031-12-31T23:59:59Z")
		case n.Type == shape.Bytes:
			value = pick(g, "YQ==", "AAEC")
		case n.Type == shape.Bool:
			value = g.chance(0.5)
		case n.Type == shape.String || n.Type == shape.IntOrString && g.chance(0.5):
			value = pick(g, texts...)
		default:
			value = pick(g, numbers...)
		}
	}
	return value
}

// anything returns free-form content, with nulls only inside it.
func (g *generator) anything(depth int) any {
	inner := func() any {
		if g.chance(0.1) {
			return nil
		}
		return g.anything(depth - 1)
	}
	switch choice := g.IntN(8); {
	case depth > 0 && choice < 3:
		block := object{}
		for range g.IntN(3) {
			block[pick(g, keys[:4]...)] = inner()
		}
		return block
	case depth > 0 && choice < 5:
		list := []any{}
		for range g.IntN(3) {
			list = append(list, inner())
		}
		return list
	}
	return pick(g, pick(g, numbers...), any(pick(g, texts...)), any(g.chance(0.5)))
}
