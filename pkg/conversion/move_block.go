package conversion

import (
	"cmp"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

func (m *moved) isValue() bool {
	return m.fields == nil && m.items == nil && m.values == nil
}

// against returns the field as it acts on these values.
func (m *moved) against(p *pass, source, dest *jsontree.Node) *moved {
	if p.plain && source.Kind() == jsontree.Array {
		return m
	}
	return m.freeForm(source, dest)
}

// isWhole reports whether the field wins or loses as one value.
func (m *moved) isWhole(p *pass, at site) bool {
	return m.isValue() || m.whole && at.overruled || p.plain && m.items != nil
}

// freeForm returns the block that a value without a schema acts as when both
// sides have content of one kind: upjet merges those, too. Else it returns m.
func (m *moved) freeForm(source, dest *jsontree.Node) *moved {
	free := cmp.Or(m.sourceType.Items, m.sourceType)
	if free.Type != shape.Any || !m.isValue() || len(m.unit)+len(m.destOnly) > 1 ||
		dest.Len() == 0 || source.Kind() != dest.Kind() {
		return m
	}
	values := &moved{sourceType: free, destType: free}
	block := moved{from: m.from, to: m.to, sourceType: free, destType: free, whole: true, values: values}
	if dest.Kind() == jsontree.Object && m.sourceType == free {
		return &block
	}
	if !allObjects(source) || !allObjects(dest) {
		return m
	}
	return &moved{from: m.from, to: m.to, sourceType: m.sourceType, destType: m.destType, whole: true, items: &block}
}

// up moves a field of the site. It reports whether anything reached the destination.
func (m *moved) up(p *pass, at site) (arrived bool) {
	if p.plain && m.takeManagedNote(p) {
		p.plain = false
		defer func() { p.plain = true }()
	}
	source, dest := at.source.Get(m.from), at.dest.Get(m.to)
	m = m.against(p, source, dest)
	if m.isWhole(p, at) {
		return m.valueUp(p, at)
	}
	if source == nil {
		return false
	}
	outer := p.enter(m.from)
	shared := p.expectsPruning && m.mayBeShared(at, dest)
	if m.items != nil {
		source, dest, arrived = m.listUp(p, m.asList(source), m.asList(dest), at.overruled)
	} else {
		source, dest, arrived = m.blockUp(p, source, dest, at.overruled)
	}
	if shared && arrived {
		p.note(record.Shared)
	}
	if before := at.dest.Member(m.to); dest != nil && m.destType.KeepsNull(before) {
		p.save(record.Displaced, before)
	}
	if source == nil && !m.whole && m.sourceType.IsNullable() && p.takeNote(record.Displaced) {
		source = jsontree.NewNull()
	}
	p.leave(outer)
	at.source.Set(m.from, source)
	if dest != nil {
		at.dest.Set(m.to, dest)
	}
	return arrived
}

// down undoes up for a field of the site.
func (m *moved) down(p *pass, at site) (result outcome) {
	if p.plain && m.displacedEmpty(p) {
		return m.downAsManaged(p, at)
	}
	source, dest := at.source.Get(m.from), at.dest.Get(m.to)
	if m.isWhole(p, at) {
		result = m.valueDown(p, at)
		if result.gave || at.overruled || source != nil {
			return result
		}
		if p.plain && dest.Kind() == jsontree.Array {
			return m.downAsManaged(p, at) // plans without Plain have recorded its items one by one
		}
		m = m.freeForm(dest, dest)
		if m.isValue() {
			return result
		}
	}
	if dest == nil && !at.overruled {
		return result // deleted, with all that had moved into it
	}
	outer := p.enter(m.from)
	if m.items != nil {
		source, dest, result = m.listDown(p, source, dest, at)
	} else {
		source, dest, result = m.blockDown(p, source, dest, at)
	}
	if p.takeApplyNote(record.Shared) && result.took && m.hasLeft(source, dest) {
		dest = nil
	}
	if before := at.source.Member(m.from); source != nil && m.sourceType.KeepsNull(before) {
		p.save(record.Displaced, before)
	}
	if dest == nil && m.destType.IsNullable() && p.take(record.Displaced).Kind() == jsontree.Null {
		dest = jsontree.NewNull()
	}
	p.leave(outer)
	if source != nil {
		at.source.Set(m.from, source)
	}
	if !at.overruled {
		at.dest.Set(m.to, dest)
	}
	return result
}

func (m *moved) membersUp(p *pass, at site) (arrived bool) {
	for _, field := range m.fields {
		arrived = field.up(p, at) || arrived
	}
	if m.values != nil {
		for key := range at.source.Members() {
			arrived = m.values.named(key).up(p, at) || arrived
		}
	}
	return arrived
}

func (m *moved) membersDown(p *pass, at site) (result outcome) {
	for _, field := range m.fields {
		result.add(field.down(p, at))
	}
	if m.values != nil {
		keys := at.dest
		if at.overruled {
			keys = at.source
		}
		for key := range keys.Members() {
			result.add(m.values.named(key).down(p, at))
		}
	}
	return result
}

func (m *moved) blockUp(p *pass, source, dest *jsontree.Node, overruled bool) (_, _ *jsontree.Node, arrived bool) {
	if source.Kind() != jsontree.Object || dest != nil && dest.Kind() != jsontree.Object {
		return source, dest, false
	}
	made := dest == nil && !overruled
	if made {
		dest = jsontree.NewObject()
	}
	entries := p.outgoing.Len()
	arrived = m.membersUp(p, site{source: source, dest: dest, overruled: overruled})
	bare := p.outgoing.Len() == entries
	arrived = arrived || made && (m.whole || p.takeNote(record.Pruned))
	if made && arrived {
		p.note(record.Made)
	} else if made {
		dest = nil
	}
	switch {
	case m.whole && onlyNulls(source):
		if bare || source.Len() > 0 {
			p.saveRemains(source, bare)
		}
		source = nil
	case p.takeNote(record.Remade) && source.Len() == 0 && (dest != nil || overruled):
		p.note(record.Unmade)
		if bare {
			p.save(record.Bare, source)
		}
		source = nil
	}
	return source, dest, arrived
}

func (m *moved) blockDown(p *pass, source, dest *jsontree.Node, at site) (_, _ *jsontree.Node, result outcome) {
	if source != nil && source.Kind() != jsontree.Object || dest != nil && dest.Kind() != jsontree.Object {
		return source, dest, result
	}
	unmade := p.takeNote(record.Unmade)
	inner := site{source: source, dest: dest, overruled: at.overruled}
	inner.deleted = at.deleted || source == nil && !m.whole && !unmade
	bare := false
	if source == nil {
		var remains *jsontree.Node
		remains, bare = m.remains(p, at)
		inner.source = m.nullsOf(remains)
	}
	result = m.membersDown(p, inner)
	if source == nil && (result.gave || bare) {
		source, result.gave = inner.source, true
		if !m.whole {
			p.note(record.Remade)
		}
	}
	if p.takeNote(record.Made) && source != nil && dest != nil && dest.Len() == 0 {
		m.notePruned(p, &result)
		dest = nil
	}
	return source, dest, result
}

// notePruned makes sure that the way up makes a removed block again.
func (m *moved) notePruned(p *pass, result *outcome) {
	if !result.took && !m.whole {
		p.note(record.Pruned)
	}
	result.took = true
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
	block = p.take(record.Bare)
	if block != nil {
		return block, !at.deleted || m.whole && at.dest.Get(m.to).Len() == 0
	}
	return p.take(record.Emptied), m.whole && p.mirror
}

// nullsOf starts a block from its remains. Nulls count only in free-form content.
func (m *moved) nullsOf(remains *jsontree.Node) *jsontree.Node {
	block := jsontree.NewObject()
	for name, value := range remains.Members() {
		member := m.sourceType.Member(name)
		if value.Kind() == jsontree.Null && member != nil && member.Type == shape.Any {
			block.Set(name, value)
		}
	}
	return block
}

func onlyNulls(object *jsontree.Node) bool {
	for _, value := range object.Members() {
		if value.Kind() != jsontree.Null {
			return false
		}
	}
	return true
}
