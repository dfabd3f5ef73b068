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
func (m *moved) against(source, dest *jsontree.Node) *moved {
	if m.plain && source.Kind() == jsontree.Array {
		return m
	}
	return m.freeForm(source, dest)
}

// isWhole reports whether the field wins or loses as one value.
func (m *moved) isWhole(at site) bool {
	return m.isValue() || m.whole && at.overruled || m.plain && m.items != nil
}

// freeForm returns the block that a value without a schema acts as when both
// sides have content of one kind: upjet merges those, too. Else it returns m.
func (m *moved) freeForm(source, dest *jsontree.Node) *moved {
	free := cmp.Or(m.sourceType.Items, m.sourceType)
	if free.Type != shape.Any || !m.isValue() || len(m.unit)+len(m.rivals) > 1 || dest.Len() == 0 || source.Kind() != dest.Kind() {
		return m
	}
	values := &moved{sourceType: free, destType: free, plain: m.plain}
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
	if m.plain && m.cameDownAsManaged(p) {
		m = m.asManaged()
	}
	source, dest := at.source.Get(m.from), at.dest.Get(m.to)
	if m = m.against(source, dest); m.isWhole(at) {
		return m.valueUp(p, at)
	}
	if source == nil {
		return false
	}
	outer := p.enter(m.from)
	if m.items != nil {
		source, dest, arrived = m.listUp(p, m.asList(source), m.asList(dest), at.overruled)
	} else {
		source, dest, arrived = m.blockUp(p, source, dest, at.overruled)
	}
	if before := at.dest.Member(m.to); dest != nil && m.destType.KeepsNull(before) {
		p.save(record.Displaced, before)
	}
	if source == nil && !m.whole && m.sourceType.IsNullable() && p.noted(record.Displaced) {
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
	if m.plain && m.displacedEmpty(p) {
		return m.downAsManaged(p, at)
	}
	source, dest := at.source.Get(m.from), at.dest.Get(m.to)
	if m.isWhole(at) {
		if result = m.valueDown(p, at); result.gave || at.overruled || source != nil {
			return result
		}
		if m.plain && dest.Kind() == jsontree.Array {
			return m.downAsManaged(p, at) // plans without Plain have recorded its items one by one
		}
		if m = m.freeForm(dest, dest); m.isValue() {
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
	if before := at.source.Member(m.from); source != nil && m.sourceType.KeepsNull(before) {
		p.save(record.Displaced, before)
	}
	if dest == nil && m.destType.IsNullable() && p.saved(record.Displaced).Kind() == jsontree.Null {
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
	if made {
		if arrived = arrived || m.whole || p.noted(record.Hollow); arrived {
			p.note(record.Made)
		} else {
			dest = nil
		}
	}
	switch {
	case m.whole && onlyNulls(source):
		if bare || source.Len() > 0 {
			p.saveRemains(source, bare)
		}
		source = nil
	case p.noted(record.Remade) && source.Len() == 0 && (dest != nil || overruled):
		if p.note(record.Unmade); bare {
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
	unmade := p.noted(record.Unmade)
	inner := site{source: source, dest: dest, overruled: at.overruled, deleted: at.deleted || source == nil && !m.whole && !unmade}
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
	if p.noted(record.Made) && source != nil && dest != nil && dest.Len() == 0 {
		m.noteHollow(p, &result)
		dest = nil
	}
	return source, dest, result
}

// noteHollow makes sure that the way up makes a removed block again.
func (m *moved) noteHollow(p *pass, result *outcome) {
	if !result.took && !m.whole {
		p.note(record.Hollow)
	}
	result.took = true
}
