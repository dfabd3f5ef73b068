package storage

import (
	"slices"

	smdpath "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/model/route"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// carrier translates what a manager owns of one object into another version's paths.
type carrier struct {
	source, target *view
	// routes are in the order of travel.
	routes []*route.Route
	up     bool
}

// newCarrier prepares the way from a version to the one that the object was read in.
func (k *kind) newCarrier(o *object, from string) (*carrier, error) {
	versions, to := k.planned.Versions(), versionOf(o.GetAPIVersion())
	source, err := k.convert(o, from)
	if err != nil {
		return nil, err
	}
	c := &carrier{source: k.view(source), target: k.view(o)}
	c.up = slices.Index(versions, from) < slices.Index(versions, to)
	// Only a fresh way up says what moves: a stored record may predate edits.
	current := o
	if c.up {
		current = source
	}
	for _, hop := range k.planned.Hops(from, to) {
		current, err = k.convert(current, hop.To)
		if err != nil {
			return nil, err
		}
		c.routes = append(c.routes, route.Recorded(hop, current.GetAnnotations()[record.Key]))
	}
	if !c.up {
		slices.Reverse(c.routes)
	}
	return c, nil
}

func (c *carrier) counterpart(path fieldpath.Path) *node {
	for _, r := range c.routes {
		follow := r.Down
		if c.up {
			follow = r.Up
		}
		trip := follow(path)
		if trip.Lost || trip.Surplus {
			return nil
		}
		path = trip.To
	}
	return c.target.at(path)
}

// carry returns the fields that hold the owned values in the target version. A value
// that the target does not show has no field there, and so no owner.
func (c *carrier) carry(owned *smdpath.Set, applied bool) *smdpath.Set {
	carried := owned.Difference(owned.RecursiveDifference(smdpath.NewSet(metadataField)))
	var reached []*node
	for _, n := range c.source.nodes {
		if !owned.Has(n.field) {
			continue
		}
		if target := c.counterpart(n.path); target != nil {
			carried.Insert(target.field)
			reached = append(reached, target)
		}
	}
	if !applied {
		return carried
	}
	// Give an applier the set that applying these values would give it: with the
	// items around them and their keys, and without the declared blocks.
	blocks := smdpath.NewSet()
	for _, n := range reached {
		for outer := n.parent; len(outer.path) > 0; outer = outer.parent {
			switch {
			case outer.atomic:
			case outer.declared:
				blocks.Insert(outer.field)
			default:
				carried.Insert(outer.field)
				c.addKeys(carried, outer)
			}
		}
	}
	return carried.Difference(blocks)
}

// addKeys adds the keys that an item cannot be applied without.
func (c *carrier) addKeys(set *smdpath.Set, item *node) {
	if listType(item.parent.schema) != "map" {
		return
	}
	for _, name := range item.parent.schema.XListMapKeys {
		if key := c.target.at(item.path.Child(name)); key != nil && key.schema != nil && key.schema.Default == nil {
			set.Insert(key.field)
		}
	}
}
