package conversion

import (
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// A null gives the merge nothing, so it does not move, and the newer version has
// no field for it. It leaves before the move, and returns after the way back.

// carryNulls takes the nulls of what leaves out of a block, or puts them back where
// their field is unset. Inside says that the block itself leaves.
func (m *moved) carryNulls(p *pass, block *jsontree.Node, inside bool) {
	for _, member := range m.unit {
		outer := p.enter(member.from)
		leaves, value := inside || member.whole || member.isValue(), block.Member(member.from)
		carries := leaves && member.sourceType.IsNullable()
		switch {
		case carries && p.target == newer && value.Kind() == jsontree.Null:
			p.note(record.Null)
			block.Set(member.from, nil)
		case carries && p.target == older && value == nil && p.take(record.Null).Kind() == jsontree.Bool:
			block.Set(member.from, jsontree.NewNull())
		default:
			member.carryNullsIn(p, value, leaves)
		}
		p.leave(outer)
	}
}

// carryNullsIn goes through a block, a map, or a list of them.
func (m *moved) carryNullsIn(p *pass, value *jsontree.Node, leaves bool) {
	switch {
	case m.items == nil && value.Kind() == jsontree.Object:
		for _, field := range m.fields {
			field.carryNulls(p, value, leaves)
		}
		if m.values != nil {
			m.values.carryNullValues(p, value, leaves)
		}
	case m.items != nil && !p.plain:
		for i, item := range value.Items() {
			outer := p.enterItem(i)
			m.items.carryNullsIn(p, item, leaves)
			p.leave(outer)
		}
	}
}

// carryNullValues is for the values of a map, whose null keys the record lists together.
func (m *moved) carryNullValues(p *pass, block *jsontree.Node, inside bool) {
	carries := m.sourceType.Nullable && (inside || m.whole || m.isValue())
	keys := jsontree.NewArray()
	for key, value := range block.Members() {
		if carries && p.target == newer && value.Kind() == jsontree.Null {
			keys.Push(jsontree.NewString(key))
			block.Set(key, nil)
		} else {
			m.named(key).carryNulls(p, block, inside)
		}
	}
	if keys.Len() > 0 {
		p.save(record.Null, keys)
	}
	if p.target == newer {
		return
	}
	for _, key := range p.take(record.Null).Items() {
		if carries && block.Member(key.Text()) == nil {
			block.Set(key.Text(), jsontree.NewNull())
		}
	}
}
