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
		return p.incoming.Peek(record.Displaced, p.path).Kind() > jsontree.Null
	})
}

func (m *moved) downAsManaged(p *pass, at site) outcome {
	p.plain = false
	result := m.down(p, at)
	p.plain = true
	if result.gave {
		defer p.leave(p.enter(m.from))
		p.note(record.Moved)
	}
	return result
}

func (m *moved) takeManagedNote(p *pass) bool {
	defer p.leave(p.enter(m.from))
	return p.takeNote(record.Moved)
}
