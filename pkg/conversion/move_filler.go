package conversion

import (
	"slices"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// This file has what stands in for a block once its values have moved.

// keysOf returns an item with only the list's keys, perhaps without those that move.
func (m *moved) keysOf(item *jsontree.Node, skipMoving bool) *jsontree.Node {
	filler := jsontree.NewObject()
	for _, key := range m.keys {
		if !skipMoving || !m.items.moves(key) {
			filler.Set(key, item.Get(key).Clone())
		}
	}
	return filler
}

// isFiller reports whether an item is just what keysOf makes from its counterpart.
func (m *moved) isFiller(item, counterpart *jsontree.Node) bool {
	return item.Len() <= len(m.keys) && jsontree.Equal(item, m.keysOf(counterpart, true))
}

func (m *moved) moves(name string) bool {
	return slices.ContainsFunc(m.fields, func(field *moved) bool {
		return slices.ContainsFunc(field.unit, func(member *moved) bool { return member.from == name })
	})
}

// saveRemains records what is left of a block that leaves whole. A bare one
// had no value to stand for it.
func (p *pass) saveRemains(block *jsontree.Node, bare bool) {
	if bare {
		p.save(record.Bare, block)
	} else {
		p.save(record.Emptied, block)
	}
}

// remains returns what saveRemains recorded, and whether the block comes back even if empty.
func (m *moved) remains(p *pass, at site) (block *jsontree.Node, bare bool) {
	if block = p.saved(record.Bare); block != nil {
		return block, !at.deleted || m.whole && at.dest.Get(m.to).Len() == 0
	}
	return p.saved(record.Emptied), m.whole && p.mirror
}

// nullsOf starts a block from its remains. Nulls count only in free-form content.
func (m *moved) nullsOf(remains *jsontree.Node) *jsontree.Node {
	block := jsontree.NewObject()
	for name, value := range remains.Members() {
		if member := m.sourceType.Member(name); value.Kind() == jsontree.Null && member != nil && member.Type == shape.Any {
			block.Set(name, value)
		}
	}
	return block
}

// asList takes a block that has the newer shape already as a list of one.
func (m *moved) asList(value *jsontree.Node) *jsontree.Node {
	if m.single && value.Kind() == jsontree.Object {
		return jsontree.NewArray(value)
	}
	return value
}

func onlyNulls(object *jsontree.Node) bool {
	for _, value := range object.Members() {
		if value.Kind() != jsontree.Null {
			return false
		}
	}
	return true
}

func allObjects(list *jsontree.Node) bool {
	return allItems(list, func(item *jsontree.Node) bool { return item.Kind() == jsontree.Object })
}

func allItems(list *jsontree.Node, test func(*jsontree.Node) bool) bool {
	for _, item := range list.Items() {
		if !test(item) {
			return false
		}
	}
	return list.Kind() == jsontree.Array
}
