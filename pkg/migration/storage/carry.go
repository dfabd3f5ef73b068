package storage

import (
	"slices"

	smdpath "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/model/route"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// carrier translates what a manager owns of one object into another version's paths.
type carrier struct {
	source, target *view
	// convert returns the source in the target version, without convgen's records and without some of its values.
	convert func(without []*node) (*view, error)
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
	c.convert = func(without []*node) (*view, error) {
		converted, err := k.convert(bare(source, without), to)
		if err != nil {
			return nil, err
		}
		return k.view(converted), nil
	}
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

// follow returns where a value goes. Its To is nil if it goes nowhere.
func (c *carrier) follow(path fieldpath.Path) step.Trip {
	whole := step.Trip{To: path}
	for _, r := range c.routes {
		follow := r.Down
		if c.up {
			follow = r.Up
		}
		trip := follow(whole.To)
		if trip.Lost || trip.Surplus {
			return step.Trip{}
		}
		for _, place := range whole.Also {
			other := follow(place)
			trip.Also = append(trip.Also, other.Places()...)
		}
		whole = step.Trip{To: trip.To, Also: trip.Also, Computed: whole.Computed || trip.Computed,
			Failed: whole.Failed || trip.Failed}
	}
	return whole
}

// counterpart returns the node that has a value as it is, or nil.
func (c *carrier) counterpart(n *node, trip step.Trip) *node {
	switch target := c.target.at(trip.To); {
	case trip.To == nil || trip.Computed || trip.Failed:
		return nil
	case target == nil && c.target.has(n): // it does not fit its field, and stays in schemaless content
		return c.target.at(n.path)
	default:
		return target
	}
}

// carry returns the fields that hold the owned values in the target version, and those that rules compute
// from them. A value that the target does not show has no field there, and so no owner.
func (c *carrier) carry(owned *smdpath.Set, applied bool) (*smdpath.Set, error) {
	carried := owned.Difference(owned.RecursiveDifference(smdpath.NewSet(metadataField)))
	var reached []*node
	var inputs []input
	for _, n := range c.source.nodes {
		trip := c.follow(n.path)
		if trip.IsInput() {
			inputs = append(inputs, input{n, trip, owned.Has(n.field)})
		}
		if target := c.counterpart(n, trip); target != nil && owned.Has(n.field) {
			reached = append(reached, target)
		}
	}
	results, err := c.results(inputs)
	if err != nil {
		return nil, err
	}
	reached = append(reached, results...)
	for _, n := range reached {
		carried.Insert(n.field)
	}
	if !applied {
		return carried, nil
	}
	// Give an applier the set that applying these values would give it: with the
	// items around them and their keys, and without the declared blocks.
	blocks := smdpath.NewSet()
	for _, n := range reached {
		if _, isList := n.value.([]any); isList && !n.atomic && n.declared {
			blocks.Insert(n.field)
		}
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
	return carried.Difference(blocks), nil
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
