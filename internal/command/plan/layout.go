package plan

import (
	"cmp"
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crossplane/immutability"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// compareLayout finds the changes that leave each leaf with the same values: an
// empty block that comes or goes, and values that trade places between items.
func (c *comparison) compareLayout() {
	parameters := c.kind.Schema.At(immutability.ForProvider)
	older, newer := immutability.ForProvider.In(c.older), immutability.ForProvider.In(c.newer)
	for _, unit := range parameters.Units() {
		name, field := unit.Value, parameters.Field(unit.Value)
		if !c.explained[name] && !immutability.IsLeaf(name, field) {
			c.compareBlocks(fieldpath.Of(name), field, older.Get(name), newer.Get(name))
		}
	}
}

func (c *comparison) compareBlocks(path fieldpath.Path, of *schema.Node, older, newer *jsontree.Node) {
	switch {
	case older == nil && newer == nil:
	case of.IsList():
		before, after := inOrder(older, of), inOrder(newer, of)
		for i := range max(before.Len(), after.Len()) {
			c.compareBlocks(path.With(fieldpath.EveryItem), of.Items, before.Item(i), after.Item(i))
		}
	case older == nil || newer == nil:
		inside := func(leaf immutability.Leaf) bool { return leaf.Path.StartsWith(path) }
		c.changes(immutability.Leaf{Path: path}.Name(), xslices.Filter(c.kind.Leaves, inside)...)
	default:
		for _, unit := range of.Units() {
			name, field := unit.Value, of.Field(unit.Value)
			leaf, at := immutability.Leaf{Path: path.Child(name), Unordered: true}, fieldpath.Of(name)
			if !immutability.IsLeaf(name, field) {
				c.compareBlocks(leaf.Path, field, older.Get(name), newer.Get(name))
			} else if !same(leaf, immutability.Read(older, at), immutability.Read(newer, at)) {
				c.changes(leaf.Name(), leaf)
			}
		}
	}
}

// inOrder sorts a list that has keys by them.
func inOrder(list *jsontree.Node, of *schema.Node) *jsontree.Node {
	items := list.Slice()
	slices.SortStableFunc(items, func(a, b *jsontree.Node) (order int) {
		for _, key := range of.Props.XListMapKeys {
			order = cmp.Or(order, cmp.Compare(a.Get(key).Canonical(), b.Get(key).Canonical()))
		}
		return order
	})
	return jsontree.NewArray(items...)
}

// unknownFields lists what the API server would prune or refuse.
func unknownFields(path fieldpath.Path, value *jsontree.Node, of *schema.Node) (paths []string) {
	if of.IsList() {
		for _, item := range value.Items() {
			paths = append(paths, unknownFields(path.With(fieldpath.EveryItem), item, of.Items)...)
		}
	} else if of.IsObject() {
		for name, member := range value.Members() {
			if field := of.Member(name); field == nil {
				paths = append(paths, path.Child(name).String())
			} else {
				paths = append(paths, unknownFields(path.Child(name), member, field)...)
			}
		}
	}
	return paths
}
