package conversion

import (
	"slices"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// This file has the move of a list of blocks, which merges by index.

func (m *moved) listUp(p *pass, source, dest *jsontree.Node, overruled bool) (_, _ *jsontree.Node, arrived bool) {
	if !allObjects(source) || dest != nil && !allObjects(dest) {
		return source, dest, false
	}
	merged, made := dest, dest.Len() == 0 && !overruled
	if made {
		merged = jsontree.NewArray()
		merged.Grow(source.Len())
		for _, item := range source.Items() {
			merged.Push(m.keysOf(item, true))
		}
	}
	entries, beforeLast := p.outgoing.Len(), p.outgoing.Len()
	for i, item := range source.Items() {
		beforeLast = p.outgoing.Len()
		outer := p.enterItem(i)
		if counterpart := merged.Item(i); counterpart == nil && m.whole {
			p.save(record.Lost, item)
			source.SetItem(i, jsontree.NewObject())
		} else {
			inner := site{source: item, dest: counterpart, overruled: counterpart == nil}
			arrived = m.items.membersUp(p, inner) || arrived
		}
		p.leave(outer)
	}
	bare, endsBare := p.outgoing.Len() == entries, p.outgoing.Len() == beforeLast
	arrived = arrived || made && (m.whole || p.takeNote(record.Pruned) && source.Len() > 0)
	if made && arrived {
		p.note(record.Made)
		if dest != nil {
			p.save(record.Displaced, dest)
		}
		dest = merged
	}
	if m.whole && allItems(source, onlyNulls) {
		p.saveRemains(source, bare)
		return nil, dest, arrived
	}
	if dest.Len() > 0 || overruled { // else this list alone makes the merged one
		source = m.shorten(p, source, dest, endsBare)
	}
	return source, dest, arrived
}

// shorten takes off the items that the way back added, if they are empty again.
func (m *moved) shorten(p *pass, source, dest *jsontree.Node, endsBare bool) *jsontree.Node {
	before, remade := p.take(record.Remade).Int(32)
	if !remade {
		return source
	}
	length := source.Len()
	for length > max(int(before), 0) && m.isPlaceholder(source.Item(length-1), dest.Item(length-1)) {
		length--
	}
	gone := before < 0 && length == 0
	if length == source.Len() && !gone {
		return source
	}
	blanks := jsontree.NewArray()
	for range source.Len() {
		blanks.Push(jsontree.NewObject())
	}
	p.save(record.Unmade, blanks)
	if endsBare {
		p.save(record.Bare, blanks)
	}
	source.Truncate(length)
	if gone {
		return nil
	}
	return source
}

func (m *moved) listDown(p *pass, source, dest *jsontree.Node, at site) (_, _ *jsontree.Node, result outcome) {
	if source != nil && (m.whole || !allObjects(source)) || dest != nil && !allObjects(dest) {
		return source, dest, result
	}
	made := p.takeNote(record.Made)
	remains, bare := m.remains(p, at)
	// The first alive items were not deleted, and needed ones must come back.
	alive, needed := max(source.Len(), p.take(record.Unmade).Len()), source.Len()
	switch {
	case m.whole:
		needed = remains.Len()
		if p.mirror || made && needed > dest.Len() || dest.Len() == 0 {
			needed = dest.Len()
		}
		alive = needed
	case bare && (dest.Len() > 0 || at.overruled):
		needed = max(needed, remains.Len())
	default:
		bare = false
	}
	items := make([]*jsontree.Node, max(alive, needed, dest.Len()))
	for i := range items {
		inner := site{source: source.Item(i), dest: dest.Item(i), deleted: at.deleted || i >= alive}
		inner.overruled = at.overruled || i >= dest.Len() && dest.Len() > 0
		switch {
		case m.whole:
			inner.source = m.items.nullsOf(remains.Item(i))
		case inner.source == nil:
			inner.source = m.keysOf(inner.dest, true)
		}
		item, done := m.itemDown(p, i, inner)
		items[i] = item
		if done.gave {
			needed = max(needed, i+1)
		}
		result.add(done)
	}
	result.gave = result.gave || bare
	if result.gave {
		if !m.whole && source == nil {
			p.save(record.Remade, jsontree.NewInt(-1))
		} else if !m.whole && needed > source.Len() {
			p.save(record.Remade, jsontree.NewInt(source.Len()))
		}
		source = jsontree.NewArray(items[:needed]...)
	}
	if made && dest != nil {
		dest = m.unmakeList(p, source, dest, &result)
	}
	return source, dest, result
}

func (m *moved) itemDown(p *pass, index int, at site) (*jsontree.Node, outcome) {
	defer p.leave(p.enterItem(index))
	switch {
	case at.dest == nil && !at.overruled:
		return at.source, outcome{}
	case at.dest != nil || !m.whole:
		return at.source, m.items.membersDown(p, at)
	}
	lost := m.items.sourceType.Trim(p.take(record.Lost))
	if lost.Kind() == jsontree.Object && !at.deleted {
		return lost, outcome{gave: true}
	}
	return at.source, outcome{}
}

// unmakeList removes a list that the move made, if the source's alone merges to the same.
func (m *moved) unmakeList(p *pass, source, dest *jsontree.Node, result *outcome) *jsontree.Node {
	empty := source != nil && source.Len() == dest.Len() && (m.whole || dest.Len() > 0)
	for i, item := range dest.Items() {
		empty = empty && m.isPlaceholder(item, source.Item(i))
	}
	if empty {
		m.notePruned(p, result)
		return m.displaced(p)
	}
	// The list stays, so its items need the keys that went back.
	for i, item := range dest.Items() {
		for key, value := range m.keysOf(source.Item(i), false).Members() {
			if item.Get(key) == nil && m.items.moves(key) {
				item.Set(key, value)
			}
		}
	}
	return dest
}

// keysOf returns an item with only the list's keys, perhaps without those that move.
func (m *moved) keysOf(item *jsontree.Node, skipMoving bool) *jsontree.Node {
	placeholder := jsontree.NewObject()
	for _, key := range m.keys {
		if !skipMoving || !m.items.moves(key) {
			placeholder.Set(key, item.Get(key).Clone())
		}
	}
	return placeholder
}

// isPlaceholder reports whether an item is just what keysOf makes from its counterpart.
func (m *moved) isPlaceholder(item, counterpart *jsontree.Node) bool {
	return item.Len() <= len(m.keys) && jsontree.Equal(item, m.keysOf(counterpart, true))
}

func (m *moved) moves(name string) bool {
	return slices.ContainsFunc(m.fields, func(field *moved) bool {
		return slices.ContainsFunc(field.unit, func(member *moved) bool { return member.from == name })
	})
}

// asList takes a block that has the newer shape already as a list of one.
func (m *moved) asList(value *jsontree.Node) *jsontree.Node {
	if m.single && value.Kind() == jsontree.Object {
		return jsontree.NewArray(value)
	}
	return value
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
