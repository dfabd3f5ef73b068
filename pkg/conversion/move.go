package conversion

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/crossplane/empty"
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// Move merges a field into a sibling that the older version has too, as upjet
// merges initProvider into forProvider: the destination wins unless it is
// absent or empty. It records where a value came from, not the value, so an
// edit follows it back. It runs on the older version's shapes.
type Move struct {
	// In is the path of the objects that hold both fields.
	In string `json:"in"`
	MovedField
	// Plain says that the kind is no managed resource. Then the destination wins
	// whenever it has a value, even an empty one, and a list wins or loses whole.
	Plain bool `json:"plain,omitempty"`
}

// MovedField is a value that moves, or a block with such values in it.
type MovedField struct {
	From string `json:"from,omitempty"`
	// To is the destination's name, where it differs.
	To string `json:"to,omitempty"`

	// With are the rest of a value's unit: a value, its reference and its
	// selector move or lose together, because references resolve before the merge.
	With []MovedField `json:"with,omitempty"`
	// Rivals are members of the destination's unit that do not move.
	Rivals []MovedField `json:"rivals,omitempty"`
	// Reference marks a reference or selector, which is in force even as {}.
	Reference bool `json:"reference,omitempty"`

	// A block has Fields, a list of blocks has Items, and a map has Values.
	Fields []MovedField `json:"fields,omitempty"`
	Items  *MovedField  `json:"items,omitempty"`
	Values *MovedField  `json:"values,omitempty"`
	// Whole says that the block itself leaves, and not only values in it.
	Whole bool `json:"whole,omitempty"`
	// Keys identify a list's items.
	Keys []string `json:"keys,omitempty"`
	// Single says that the list is one item in the newer version.
	Single bool `json:"single,omitempty"`
}

type move struct {
	in                 fieldpath.Path
	root               *moved
	hasNullable, plain bool
}

// moved is a MovedField with its types. Its source is where the older version
// keeps a value, in either direction.
type moved struct {
	from, to                 string
	sourceType, destType     *shape.Shape
	reference, whole, single bool
	unit, destOnly           []*moved // unit starts with the field itself
	fields                   []*moved
	items, values            *moved
	keys                     []string
}

func (m *Move) compile(h *hopCompiler) error {
	in, err := fieldpath.Parse(m.In)
	if err != nil {
		return err
	}
	c, block := moveCompiler{}, h.types[older].At(in)
	root := c.member(&m.MovedField, block, block)
	if c.missing != nil {
		return fmt.Errorf("the move of %q in %s: %w", c.missing.From, m.In, errNoSuchPath)
	}
	h.before, h.merges = append(h.before, &move{in, root, block.HasNullable(), m.Plain}), true
	return nil
}

type moveCompiler struct{ missing *MovedField }

func (c *moveCompiler) member(f *MovedField, source, dest *shape.Shape) *moved {
	m := c.value(f, source.Member(f.From), dest.Member(cmp.Or(f.To, f.From)))
	for i := range f.With {
		m.unit = append(m.unit, c.member(&f.With[i], source, dest))
	}
	for i := range f.Rivals {
		m.destOnly = append(m.destOnly, c.member(&f.Rivals[i], dest, dest))
	}
	return m
}

func (c *moveCompiler) value(f *MovedField, source, dest *shape.Shape) *moved {
	m := &moved{from: f.From, to: cmp.Or(f.To, f.From), sourceType: source, destType: dest}
	m.reference, m.whole, m.single, m.keys, m.unit = f.Reference, f.Whole, f.Single, f.Keys, []*moved{m}
	if source == nil || dest == nil {
		c.missing = f
		return m
	}
	for i := range f.Fields {
		m.fields = append(m.fields, c.member(&f.Fields[i], source, dest))
	}
	if f.Items != nil {
		m.items = c.value(f.Items, source.Items, dest.Items)
	}
	if f.Values != nil {
		m.values = c.value(f.Values, source.Others, dest.Others)
	}
	return m
}

func (m *move) run(p *pass, root *jsontree.Node) {
	p.plain = m.plain
	p.each(root, m.in, func(object *jsontree.Node) {
		at := site{source: object, dest: object}
		if p.target == newer {
			if m.hasNullable {
				m.root.carryNulls(p, object, false)
			}
			m.root.up(p, at)
		} else if p.mirror || p.incoming.Len() > 0 {
			m.root.down(p, at)
			if m.hasNullable {
				m.root.carryNulls(p, object, false)
			}
		}
	})
}

// site is a block of the source, and its counterpart in the destination.
type site struct {
	source, dest *jsontree.Node
	// overruled is set past the end of the destination's list, where there is
	// no counterpart and every value loses.
	overruled bool
	// deleted is set where the way back found the source's block gone.
	deleted bool
}

// named returns a map's value as the field for one key.
func (m *moved) named(key string) *moved {
	field := *m
	field.from, field.to, field.unit = key, key, []*moved{&field}
	return &field
}

// valueUp moves a unit, or saves it if it loses. It reports whether it moved.
func (m *moved) valueUp(p *pass, at site) bool {
	present := false
	for _, member := range m.unit {
		value := at.source.Get(member.from)
		if value != nil && !member.sourceType.Admits(value) {
			return false
		}
		present = present || value != nil
		if value == nil && member.sourceType.Type != shape.Any {
			at.source.Set(member.from, nil) // a null, which the newer version has no field for
		}
	}
	if !present {
		return false
	}
	loses := m.loses(p, at)
	for _, member := range m.unit {
		value := at.source.Get(member.from)
		at.source.Set(member.from, nil)
		outer := p.enter(member.from)
		if loses && value != nil {
			p.save(record.Lost, value)
		} else if !loses {
			if member == m {
				p.note(record.Moved)
			}
			member.displace(p, at.dest, value)
		}
		p.leave(outer)
	}
	return !loses
}

// displace gives the destination a member of a unit that moves, which may be absent.
func (m *moved) displace(p *pass, dest, value *jsontree.Node) {
	empty := dest.Member(m.to)
	isNull := m.destType.KeepsNull(empty)
	if isNull && value == nil {
		return
	}
	if isNull || empty.Kind() > jsontree.Null || empty != nil && m.destType.Type == shape.Any {
		p.save(record.Displaced, empty)
	}
	dest.Set(m.to, value)
}

// giveBack undoes displace, and returns the value.
func (m *moved) giveBack(p *pass, dest *jsontree.Node) *jsontree.Node {
	value, empty := dest.Get(m.to), m.displaced(p)
	if value != nil || !m.destType.KeepsNull(dest.Member(m.to)) && !m.destType.KeepsNull(empty) {
		dest.Set(m.to, empty)
	}
	return value
}

// outcome says what the way back did at a site.
type outcome struct {
	gave bool // something went into the source
	took bool // something left the destination, so the way up will bring it again
}

func (o *outcome) add(other outcome) {
	o.gave, o.took = o.gave || other.gave, o.took || other.took
}

// valueDown returns a unit that moved, or restores one that lost if it would lose again.
func (m *moved) valueDown(p *pass, at site) (result outcome) {
	outer := p.enter(m.from)
	returns := (p.takeNote(record.Moved) || p.mirror) && !at.overruled && !p.isSet(m.destOnly, at.dest)
	p.leave(outer)
	present := false
	for _, member := range m.unit {
		if at.source.Get(member.from) != nil {
			return result // the object has the older shape already
		}
		value := at.dest.Get(member.to)
		present = present || value != nil
		returns = returns && (value == nil || member.sourceType.Holds(value))
	}
	returns = returns && present
	losesAgain := !returns && !at.deleted && m.loses(p, at)
	for _, member := range m.unit {
		outer := p.enter(member.from)
		switch {
		case returns && p.mirror:
			at.source.Set(member.from, at.dest.Get(member.to).Clone())
		case returns:
			at.source.Set(member.from, member.giveBack(p, at.dest))
		case losesAgain:
			lost := member.sourceType.Trim(p.take(record.Lost))
			if lost.Kind() > jsontree.Null && m.against(p, lost, at.dest.Get(m.to)) == m {
				at.source.Set(member.from, lost)
				result.gave = true
			}
		}
		p.leave(outer)
	}
	result.add(outcome{gave: returns, took: returns && !p.mirror})
	return result
}

// displaced returns the empty value that the destination had, if it can be one.
func (m *moved) displaced(p *pass) *jsontree.Node {
	value := p.take(record.Displaced)
	if value.Kind() == jsontree.Null && m.destType.Type == shape.Any {
		return value
	}
	value = m.destType.Trim(value)
	if m.inForce(p, value) {
		return nil
	}
	return value
}

func (m *moved) loses(p *pass, at site) bool {
	return at.overruled || p.isSet(m.unit, at.dest) || p.isSet(m.destOnly, at.dest)
}

func (p *pass) isSet(unit []*moved, dest *jsontree.Node) bool {
	return slices.ContainsFunc(unit, func(member *moved) bool { return member.inForce(p, dest.Get(member.to)) })
}

func (m *moved) inForce(p *pass, value *jsontree.Node) bool {
	return p.plain && value.Kind() > jsontree.Null || !empty.JSON(value) ||
		m.reference && value.Kind() == jsontree.Object
}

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
		isValue := block != nil && block.Fields == nil && block.Items == nil && block.Values == nil
		leaves = leaves || isValue || block != nil && block.Whole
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
		t.To, t.Displaces = dest, t.Displaces || t.Marked(record.Displaced, source, len(source)-1)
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
