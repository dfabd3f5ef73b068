package migration

import (
	"slices"

	"github.com/convgen/convgen/internal/fieldpath"
	"github.com/convgen/convgen/internal/schema"
	"github.com/convgen/convgen/internal/shape"
)

// place is a field's path as each version spells it, and as steps do.
type place struct{ oldPath, newPath, stepPath fieldpath.Path }

func (p place) with(segment fieldpath.Segment) place {
	return place{p.oldPath.With(segment), p.newPath.With(segment), p.stepPath.With(segment)}
}

// relation is how a field's two schemas stand to each other.
type relation int

const (
	onlyOld relation = iota
	onlyNew
	unwrapped  // a list in the old version, its item in the new
	wrapped    // the reverse
	castable   // scalars of different types, alone or in lists and maps
	unrelated  // types that no step joins
	sameScalar // scalars of one type, alone or in lists and maps
	sameList   // a list of blocks in both
	sameBlock
)

// pair is a field as two schemas have it.
type pair struct {
	place
	relation relation
	old, new *schema.Node
}

// compare lists the fields of two schemas in order, each before those inside it.
func compare(old, new *schema.Node) []pair {
	var c comparison
	c.inside(place{}, old, new)
	return c.pairs
}

type comparison struct{ pairs []pair }

var everyItem = fieldpath.Segment{Kind: fieldpath.AnyIndex}

func (c *comparison) add(at place, r relation, old, new *schema.Node) {
	c.pairs = append(c.pairs, pair{at, r, old, new})
}

func (c *comparison) field(at place, old, new *schema.Node) {
	switch {
	case new == nil:
		c.add(at, onlyOld, old, nil)
		return
	case old == nil:
		c.add(at, onlyNew, nil, new)
		return
	case isItemOf(new, old):
		c.add(at, unwrapped, old, new)
		at.oldPath, old = at.oldPath.With(everyItem), old.Items
	case isItemOf(old, new):
		c.add(at, wrapped, old, new)
		at.newPath, new = at.newPath.With(everyItem), new.Items
	}
	r := relate(old, new)
	if r != sameBlock {
		c.add(at, r, old, new)
	}
	if r == sameBlock || r == sameList {
		c.inside(at, old, new)
	}
}

func (c *comparison) inside(at place, old, new *schema.Node) {
	switch {
	case old.IsList():
		c.inside(at.with(everyItem), old.Items, new.Items)
	case old.IsMap() && new.IsMap() && !old.Others.IsScalar():
		c.inside(at.with(fieldpath.Segment{Kind: fieldpath.AnyKey}), old.Others, new.Others)
	default:
		c.add(at, sameBlock, old, new)
		names := slices.Concat(old.Names(), new.Names())
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			c.field(at.with(fieldpath.Segment{Name: name}), old.Member(name), new.Member(name))
		}
	}
}

func isItemOf(item, list *schema.Node) bool {
	return list.IsList() && !item.IsList() && item.Type != shape.Any && relate(list.Items, item) != unrelated
}

// relate compares two types, down to the first block in them.
func relate(old, new *schema.Node) relation {
	switch {
	case old.IsScalar() && old.Type == new.Type:
		return sameScalar
	case old.Type == shape.Any || new.Type == shape.Any || old.IsScalar() && new.IsScalar():
		return castable
	case old.IsList() && new.IsList():
		if inner := relate(old.Items, new.Items); inner != sameBlock {
			return inner
		}
		return sameList
	case !old.IsObject() || !new.IsObject():
		return unrelated
	case old.IsMap() && new.IsMap():
		if inner := relate(old.Others, new.Others); inner != sameList {
			return inner
		}
		return sameBlock
	case old.Others == nil && new.Others == nil || old.Others == schema.Anything && new.Others == schema.Anything:
		return sameBlock
	case old.Others != schema.Anything && new.Others != schema.Anything:
		return unrelated // a block and a map
	}
	return castable // one of them keeps unknown fields: a value passes if it fits
}

// changeType names a structural difference, and is "" for none.
func (p pair) changeType() ChangeType {
	switch {
	case p.relation == onlyOld:
		return Removed
	case p.relation == onlyNew:
		return Added
	case p.relation == unwrapped && p.new.IsObject():
		return ListToObject
	case p.relation == wrapped && p.old.IsObject():
		return ObjectToList
	case p.relation <= unrelated:
		return TypeChanged
	}
	return ""
}

// change describes a structural difference.
func (p pair) change() Change {
	change := Change{Path: p.oldPath.String(), Change: p.changeType()}
	if change.Change == Added {
		change.Path = p.newPath.String()
	}
	if change.Change == TypeChanged {
		change.Detail = p.old.Describe() + " to " + p.new.Describe()
	}
	return change
}
