package conversion

import (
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
			arrived = m.items.membersUp(p, site{source: item, dest: counterpart, overruled: counterpart == nil}) || arrived
		}
		p.leave(outer)
	}
	bare, endsBare := p.outgoing.Len() == entries, p.outgoing.Len() == beforeLast
	if made {
		if arrived = arrived || m.whole || p.noted(record.Hollow) && source.Len() > 0; arrived {
			if p.note(record.Made); dest != nil {
				p.save(record.Displaced, dest)
			}
			dest = merged
		}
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
	before, remade := p.saved(record.Remade).Int(32)
	if !remade {
		return source
	}
	length := source.Len()
	for length > max(int(before), 0) && m.isFiller(source.Item(length-1), dest.Item(length-1)) {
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
	if p.save(record.Unmade, blanks); endsBare {
		p.save(record.Bare, blanks)
	}
	if source.Truncate(length); gone {
		return nil
	}
	return source
}

func (m *moved) listDown(p *pass, source, dest *jsontree.Node, at site) (_, _ *jsontree.Node, result outcome) {
	if source != nil && (m.whole || !allObjects(source)) || dest != nil && !allObjects(dest) {
		return source, dest, result
	}
	made := p.noted(record.Made)
	remains, bare := m.remains(p, at)
	// The first alive items were not deleted, and needed ones must come back.
	alive, needed := max(source.Len(), p.saved(record.Unmade).Len()), source.Len()
	switch {
	case m.whole:
		if needed = remains.Len(); p.mirror || made && needed > dest.Len() || dest.Len() == 0 {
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
		inner := site{source: source.Item(i), dest: dest.Item(i), overruled: at.overruled || i >= dest.Len() && dest.Len() > 0, deleted: at.deleted || i >= alive}
		switch {
		case m.whole:
			inner.source = m.items.nullsOf(remains.Item(i))
		case inner.source == nil:
			inner.source = m.keysOf(inner.dest, true)
		}
		var done outcome
		if items[i], done = m.itemDown(p, i, inner); done.gave {
			needed = max(needed, i+1)
		}
		result.add(done)
	}
	if result.gave = result.gave || bare; result.gave {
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
	if lost := m.items.sourceType.Trim(p.saved(record.Lost)); lost.Kind() == jsontree.Object && !at.deleted {
		return lost, outcome{gave: true}
	}
	return at.source, outcome{}
}

// unmakeList removes a list that the move made, if the source's alone merges to the same.
func (m *moved) unmakeList(p *pass, source, dest *jsontree.Node, result *outcome) *jsontree.Node {
	empty := source != nil && source.Len() == dest.Len() && (m.whole || dest.Len() > 0)
	for i, item := range dest.Items() {
		empty = empty && m.isFiller(item, source.Item(i))
	}
	if empty {
		m.noteHollow(p, result)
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
