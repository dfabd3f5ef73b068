package conversion

import (
	"slices"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Plans without Plain merged a plain kind's fields as upjet does. Such a field goes back
// that way, and is marked to go up that way again: else the 0 that it gets back would win.

// displacedEmpty reports whether the record has an empty value that a plain move would have let win.
func (m *moved) displacedEmpty(p *pass) bool {
	return slices.ContainsFunc(m.unit, func(member *moved) bool {
		defer p.leave(p.enter(member.from))
		value, _ := jsontree.Parse(p.incoming.Peek(record.Displaced, p.path)) // nil, if there is none
		return value.Kind() > jsontree.Null
	})
}

func (m *moved) downAsManaged(p *pass, at site) outcome {
	result := m.asManaged().down(p, at)
	if result.gave {
		defer p.leave(p.enter(m.from))
		p.note(record.Moved)
	}
	return result
}

func (m *moved) cameDownAsManaged(p *pass) bool {
	defer p.leave(p.enter(m.from))
	return p.noted(record.Moved)
}

// asManaged returns a copy of the field in which nothing is plain.
func (m *moved) asManaged() *moved {
	if m == nil {
		return nil
	}
	each := func(fields []*moved) (copies []*moved) {
		for _, field := range fields {
			copies = append(copies, field.asManaged())
		}
		return copies
	}
	field := *m
	field.plain, field.items, field.values = false, m.items.asManaged(), m.values.asManaged()
	field.fields, field.rivals = each(m.fields), each(m.rivals)
	if len(m.unit) > 0 {
		field.unit = append([]*moved{&field}, each(m.unit[1:])...)
	}
	return &field
}
