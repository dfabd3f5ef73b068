package migration

import (
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/shape"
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
	relation  relation
	old, next *schema.Node
}

// compare lists the fields of two schemas in order, each before those inside it.
func compare(old, next *schema.Node) []pair {
	var c comparison
	c.inside(place{}, old, next)
	return c.pairs
}

type comparison struct{ pairs []pair }

func (c *comparison) add(at place, r relation, old, next *schema.Node) {
	c.pairs = append(c.pairs, pair{at, r, old, next})
}

func (c *comparison) field(at place, old, next *schema.Node) {
	switch {
	case next == nil:
		c.add(at, onlyOld, old, nil)
		return
	case old == nil:
		c.add(at, onlyNew, nil, next)
		return
	case isItemOf(next, old):
		c.add(at, unwrapped, old, next)
		at.oldPath, old = at.oldPath.With(fieldpath.EveryItem), old.Items
	case isItemOf(old, next):
		c.add(at, wrapped, old, next)
		at.newPath, next = at.newPath.With(fieldpath.EveryItem), next.Items
	}
	r := relate(old, next)
	if r != sameBlock {
		c.add(at, r, old, next)
	}
	if r == sameBlock || r == sameList {
		c.inside(at, old, next)
	}
}

func (c *comparison) inside(at place, old, next *schema.Node) {
	switch {
	case old.IsList():
		c.inside(at.with(fieldpath.EveryItem), old.Items, next.Items)
	case old.IsMap() && next.IsMap() && !old.Others.IsScalar():
		c.inside(at.with(fieldpath.EveryKey), old.Others, next.Others)
	default:
		c.add(at, sameBlock, old, next)
		for _, name := range xslices.SortedSet(slices.Concat(old.Names(), next.Names())) {
			c.field(at.with(fieldpath.Segment{Name: name}), old.Member(name), next.Member(name))
		}
	}
}

func isItemOf(item, list *schema.Node) bool {
	return list.IsList() && !item.IsList() && item.Type != shape.Any && relate(list.Items, item) != unrelated
}

// relate compares two types, down to the first block in them.
func relate(old, next *schema.Node) relation {
	switch {
	case old.IsScalar() && old.Type == next.Type:
		return sameScalar
	case old.Type == shape.Any || next.Type == shape.Any || old.IsScalar() && next.IsScalar():
		return castable
	case old.IsList() && next.IsList():
		if inner := relate(old.Items, next.Items); inner != sameBlock {
			return inner
		}
		return sameList
	case !old.IsObject() || !next.IsObject():
		return unrelated
	case old.IsMap() && next.IsMap():
		if inner := relate(old.Others, next.Others); inner != sameList {
			return inner
		}
		return sameBlock
	case old.Others == next.Others && (old.Others == nil || old.Others == schema.Anything):
		return sameBlock
	case old.Others != schema.Anything && next.Others != schema.Anything:
		return unrelated // a block and a map
	}
	return castable // one of them keeps unknown fields: a value passes if it fits
}

// change describes a structural difference. Its type is "" if there is none.
func (p pair) change() Change {
	change := Change{Path: spelled(p.oldPath).String()}
	switch {
	case p.relation == onlyOld:
		change.Change = Removed
	case p.relation == onlyNew:
		change.Change, change.Path = Added, spelled(p.newPath).String()
	case p.relation == unwrapped && p.next.IsObject():
		change.Change = ListToObject
	case p.relation == wrapped && p.old.IsObject():
		change.Change = ObjectToList
	case p.relation <= unrelated:
		change.Change, change.Detail = TypeChanged, p.old.Describe()+" to "+p.next.Describe()
	}
	return change
}

// isLost is true for a field that the newer version cannot hold.
func (p pair) isLost() bool { return p.relation == onlyOld || p.relation == unrelated }

func (p pair) isInSpec() bool { return p.stepPath.StartsWith(specPath) }
