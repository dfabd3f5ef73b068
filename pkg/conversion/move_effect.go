package conversion

import (
	"cmp"
	"slices"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

func (m *Move) effect(t *step.Trip) {
	path, in := t.To, t.Parse(m.In)
	if len(path) <= len(in) || !path.StartsWith(in) {
		return
	}
	// The record marks a unit that moved at its first member.
	source, dest, unit := slices.Clone(path), slices.Clone(path), slices.Clone(path)
	block, leaves := &MovedField{Fields: []MovedField{m.MovedField}}, false
	for i := len(in); i < len(path) && block != nil; i++ {
		head, member := block.find(path[i], t.Down)
		switch {
		case member != nil:
			source[i].Name, dest[i].Name, unit[i].Name = member.From, cmp.Or(member.To, member.From), head.From
			block = member
		case i == len(in):
			return
		default:
			block = cmp.Or(block.Items, block.Values)
		}
		leaves = leaves || block != nil && (block.Whole || block.Fields == nil && cmp.Or(block.Items, block.Values) == nil)
	}
	if t.Marks != nil {
		leaves = t.Marked(record.Moved, unit, len(in))
	}
	switch {
	case !t.Down && t.Marked(record.Lost, source, len(in)):
		t.To, t.Lost = dest, true
	case !leaves && (!t.Blocks || block == nil):
	case t.Down:
		t.To = source
	default:
		t.To, t.Displaces = dest, t.Displaces || t.Marks[record.Displaced][source.String()]
	}
}

// find returns a block's member, and the first of its unit.
func (f *MovedField) find(segment fieldpath.Segment, down bool) (head, member *MovedField) {
	named := func(m MovedField) bool {
		return segment.Kind == fieldpath.Field &&
			(!down && m.From == segment.Name || down && cmp.Or(m.To, m.From) == segment.Name)
	}
	for i := range f.Fields {
		head = &f.Fields[i]
		if named(*head) {
			return head, head
		}
		if at := slices.IndexFunc(head.With, named); at >= 0 {
			return head, &head.With[at]
		}
	}
	return nil, nil
}
