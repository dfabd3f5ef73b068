package conversion

import (
	"cmp"
	"maps"
	"slices"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// In a nullable field null is a value: the API server stores it, and it holds
// off the default. In any other field it counts as absent.

// addNullable grows the tree to the fields that are nullable in one version only.
// They need no step in the plan, since its types say all.
func (f *field) addNullable() {
	old, next := f.types[older], f.types[newer]
	if old == nil || next == nil || f.stash != nil || f.translate != nil || f.compute != nil ||
		!nullsDiffer(old, next) {
		return
	}
	switch {
	case prunesNullValues(old, next):
		f.translate = &translation{f.types, castScalar}
	case old.Type == shape.List:
		f.child(fieldpath.EveryItem).addNullable()
	case old.MapValues() != nil:
		f.child(fieldpath.EveryKey).addNullable()
	}
	for _, name := range slices.Sorted(maps.Keys(old.Fields)) {
		if nullsDiffer(old.Fields[name], next.Fields[name]) {
			f.child(fieldpath.Segment{Name: name}).addNullable()
		}
	}
}

// nullsDiffer may also be true where an unwrap has yet to bring the two into line.
func nullsDiffer(old, next *shape.Shape) bool {
	if old == nil || next == nil {
		return false
	}
	if old.Type != next.Type {
		return old.HasNullable() || next.HasNullable()
	}
	for name, member := range old.Fields {
		if nullsDiffer(member, next.Fields[name]) {
			return true
		}
	}
	return old.Nullable != next.Nullable || nullsDiffer(old.Items, next.Items) || nullsDiffer(old.Others, next.Others)
}

// prunesNullValues is true if there are only lists and maps down to the scalars, and a
// map's values are nullable in one version only. No null is ever pruned from a list.
func prunesNullValues(old, next *shape.Shape) (prunes bool) {
	for old != nil && next != nil && old.Type == next.Type {
		switch old.Type {
		case shape.List:
			old, next = old.Items, next.Items
		case shape.Object:
			old, next = old.MapValues(), next.MapValues()
			prunes = prunes || old.IsNullable() != next.IsNullable()
		default:
			return prunes
		}
	}
	return false
}

// convertMember is convert for a value that may be null.
func (f *field) convertMember(p *pass, value *jsontree.Node) *jsontree.Node {
	source, target := f.outer[p.source], f.outer[p.target]
	if f.stash != nil {
		return f.stash.convert(p, value)
	}
	saved := f.savedNull(p) // taken even if an edit wins, or it would come back as unclaimed
	switch {
	case source.KeepsNull(value) && target.IsNullable():
		return value
	case source.KeepsNull(value) || f.unwrap.startsWithNull(p.source, value):
		p.save(record.Saved, value)
		return nil
	case value.Kind() > jsontree.Null:
		return f.convert(p, value)
	}
	return cmp.Or(f.convert(p, nil), saved, value)
}

// savedNull returns what convertMember saved. Any other saved value stays in the record, unclaimed.
func (f *field) savedNull(p *pass) *jsontree.Node {
	target := f.outer[p.target]
	if !target.IsNullable() && (f.unwrap == nil || !f.unwrap.list.Items.Nullable) {
		return nil
	}
	saved := p.incoming.Peek(record.Saved, p.path)
	if !target.KeepsNull(saved) && !f.unwrap.startsWithNull(p.target, saved) {
		return nil
	}
	return target.Trim(p.take(record.Saved))
}

// startsWithNull is true for a list whose first item is null, which could not be told from a null list.
func (u *unwrap) startsWithNull(version side, list *jsontree.Node) bool {
	return u != nil && u.listSide == version && u.list.Items.IsNullable() && list.Item(0).Kind() == jsontree.Null
}
