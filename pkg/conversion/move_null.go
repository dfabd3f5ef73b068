package conversion

import (
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// A null gives the merge nothing, so it does not move, and the newer version has
// no field for it. It leaves before the move, and returns after the way back.

// takeNulls takes the nulls of what leaves out of a block. Inside says that the block itself does.
func (m *moved) takeNulls(p *pass, block *jsontree.Node, inside bool) {
	for _, member := range m.unit {
		outer := p.enter(member.from)
		leaves := inside || member.whole || member.isValue()
		if value := block.Member(member.from); leaves && member.sourceType.KeepsNull(value) {
			p.note(record.Null)
			block.Set(member.from, nil)
		} else {
			member.eachBlock(p, value, func(m *moved, inner *jsontree.Node) { m.takeNullsIn(p, inner, leaves) })
		}
		p.leave(outer)
	}
}

func (m *moved) takeNullsIn(p *pass, block *jsontree.Node, leaves bool) {
	for _, field := range m.fields {
		field.takeNulls(p, block, leaves)
	}
	if m.values == nil {
		return
	}
	keys := jsontree.NewArray()
	for key, value := range block.Members() {
		if m.takesNullValues(leaves) && m.values.sourceType.KeepsNull(value) {
			keys.Push(jsontree.NewString(key))
			block.Set(key, nil)
		} else {
			m.values.named(key).takeNulls(p, block, leaves)
		}
	}
	if keys.Len() > 0 {
		p.save(record.Null, keys)
	}
}

// returnNulls puts nulls back where their block exists and their field is unset.
func (m *moved) returnNulls(p *pass, block *jsontree.Node, inside bool) {
	for _, member := range m.unit {
		outer := p.enter(member.from)
		leaves, value := inside || member.whole || member.isValue(), block.Member(member.from)
		if value == nil && leaves && member.sourceType.Nullable && p.saved(record.Null).Kind() == jsontree.Bool {
			block.Set(member.from, jsontree.NewNull())
		}
		member.eachBlock(p, value, func(m *moved, inner *jsontree.Node) { m.returnNullsIn(p, inner, leaves) })
		p.leave(outer)
	}
}

func (m *moved) returnNullsIn(p *pass, block *jsontree.Node, leaves bool) {
	for _, field := range m.fields {
		field.returnNulls(p, block, leaves)
	}
	if m.values == nil {
		return
	}
	for key := range block.Members() {
		m.values.named(key).returnNulls(p, block, leaves)
	}
	for _, key := range p.saved(record.Null).Items() {
		if m.takesNullValues(leaves) && block.Member(key.Text()) == nil {
			block.Set(key.Text(), jsontree.NewNull())
		}
	}
}

func (m *moved) takesNullValues(leaves bool) bool {
	return m.values.sourceType.Nullable && (leaves || m.values.whole || m.values.isValue())
}

// eachBlock visits a block, or the blocks of a list, with the field that describes their content.
func (m *moved) eachBlock(p *pass, value *jsontree.Node, visit func(*moved, *jsontree.Node)) {
	if m.items == nil && value.Kind() == jsontree.Object {
		visit(m, value)
	}
	if m.items == nil || m.plain {
		return
	}
	for i, item := range value.Items() {
		outer := p.enterItem(i)
		m.items.eachBlock(p, item, visit)
		p.leave(outer)
	}
}
