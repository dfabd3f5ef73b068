package composite

import (
	"cmp"
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// Full returns a value with every field set, and with one item in each list. Its text says which field it is in.
func Full(n *schema.Node) *jsontree.Node { return maker{}.value(n, "", 0) }

// maker makes values that take a program through its branches.
type maker struct {
	onlyRequired bool
	// isOther takes false for true, and an enum's last value for its first.
	isOther bool
}

// mostDepth cuts off the schemas that spell out a recursion.
const mostDepth = 16

func (m maker) value(n *schema.Node, name string, depth int) *jsontree.Node {
	switch {
	case n == nil || depth > mostDepth:
		return nil
	case n.IsList():
		if item := m.value(n.Items, name, depth+1); item != nil {
			return jsontree.NewArray(item)
		}
		return jsontree.NewArray()
	case n.IsObject() || n.Type == shape.Any:
		return m.block(n, name, depth)
	case n.Type == shape.Bool:
		return jsontree.NewBool(!m.isOther)
	case n.Props == nil:
		return scalar(n, name)
	}
	given := cmp.Or(n.Props.Default, n.Props.Example)
	if values := n.Props.Enum; len(values) > 0 && m.isOther {
		given = &values[len(values)-1]
	} else if len(values) > 0 {
		given = &values[0]
	}
	if given != nil {
		value, _ := jsontree.Parse(string(given.Raw)) // nil, for null
		return value
	}
	return scalar(n, name)
}

func (m maker) block(n *schema.Node, name string, depth int) *jsontree.Node {
	block := jsontree.NewObject()
	for _, field := range n.Names() {
		if !m.onlyRequired || slices.Contains(n.Props.Required, field) || depth == 0 && field == "spec" {
			block.Set(field, m.value(n.Field(field), field, depth+1))
		}
	}
	if n.IsMap() && n.Others != schema.Anything && !m.onlyRequired {
		block.Set("key", m.value(n.Others, name, depth+1))
	}
	return block
}

func scalar(n *schema.Node, name string) *jsontree.Node {
	switch n.Type {
	case shape.Int, shape.Int32, shape.Number, shape.IntOrString:
		if n.Props != nil && n.Props.Minimum != nil {
			return jsontree.NewInt(max(int(*n.Props.Minimum), 1))
		}
		return jsontree.NewInt(1)
	case shape.Time:
		return jsontree.NewString("2020-01-01T00:00:00Z")
	case shape.Bytes:
		return jsontree.NewString("c29tZQ==")
	}
	return jsontree.NewString("some-" + name)
}
