package storage

import (
	"errors"
	"reflect"
	"slices"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// input is a node of the source that a rule computes fields from.
type input struct {
	*node
	trip  step.Trip
	owned bool
}

// results returns the computed nodes that a manager's inputs account for. Several managers may share a map or a
// rule, so the engine is asked: a node is the manager's if it changes without those inputs, or needs no others.
func (c *carrier) results(inputs []input) (nodes []*node, err error) {
	own, others := partition(inputs)
	if own == nil {
		return nil, nil
	}
	all, errAll := c.convert(nil)
	without, errWithout := c.convert(own)
	alone, errAlone := c.convert(others)
	if err := errors.Join(errAll, errWithout, errAlone); err != nil {
		return nil, err
	}
	// copies has each result's path: true if it is computed from values that stay.
	copies := map[string]bool{}
	for _, in := range inputs {
		for i, place := range in.trip.Places() {
			if _, known := copies[place.String()]; in.owned && (in.trip.Computed || i > 0 && !known) {
				copies[place.String()] = !in.trip.Computed
			}
		}
	}
	fresh, rest, only := all.byField(), without.byField(), alone.byField()
	for _, n := range c.target.nodes {
		result := n
		isCopy, isResult := copies[result.path.String()]
		for ; !isResult && result.parent != nil; isCopy, isResult = copies[result.path.String()] {
			result = result.parent
		}
		if !isResult || n.atomic && n.parent.atomic && n != result {
			continue
		}
		field := n.field.String()
		switch {
		case isCopy && !n.parent.atomic && !sameContent(fresh[field], n): // someone has edited the copy
		case all.at(result.path) == nil && !isCopy: // only the records say where it goes
			nodes = append(nodes, n)
		case fresh[field] != nil && (!sameContent(fresh[field], rest[field]) || sameContent(fresh[field], only[field])):
			nodes = append(nodes, n)
		}
	}
	return nodes, nil
}

// partition returns the inputs of which a manager owns all, and those of which it owns nothing.
func partition(inputs []input) (own, others []*node) {
	hasOwn, hasOthers := map[*node]bool{}, map[*node]bool{}
	for _, in := range slices.Backward(inputs) { // a block's content comes after it
		if !hasOwn[in.node] && !hasOthers[in.node] {
			hasOwn[in.node], hasOthers[in.node] = in.owned, !in.owned
		}
		hasOwn[in.parent] = hasOwn[in.parent] || hasOwn[in.node]
		hasOthers[in.parent] = hasOthers[in.parent] || hasOthers[in.node]
		if !hasOthers[in.node] {
			own = append(own, in.node)
		} else if !hasOwn[in.node] {
			others = append(others, in.node)
		}
	}
	return own, others
}

// byField has the outermost node of each field that a manager can own.
func (v *view) byField() map[string]*node {
	nodes := map[string]*node{}
	for _, n := range v.nodes {
		if !n.parent.atomic {
			nodes[n.field.String()] = n
		}
	}
	return nodes
}

// sameContent compares what owning a node stands for. Of a list or a map that merges, that is only its being there.
func sameContent(a, b *node) bool {
	return a != nil && b != nil && (!a.atomic && !a.isScalar() || reflect.DeepEqual(a.value, b.value))
}

// bare returns a copy of an object without convgen's records, and without some of its values.
func bare(o *object, without []*node) *object {
	gone := map[string]bool{fieldpath.Of("metadata", "annotations", record.Key).String(): true}
	for _, n := range without {
		gone[n.path.String()] = true
	}
	return &object{Object: copyWithout(nil, o.Object, gone).(map[string]any)}
}

func copyWithout(path fieldpath.Path, value any, gone map[string]bool) any {
	switch content := value.(type) {
	case map[string]any:
		kept := map[string]any{}
		for name, member := range content {
			if !gone[path.Child(name).String()] {
				kept[name] = copyWithout(path.Child(name), member, gone)
			}
		}
		return kept
	case []any:
		kept := []any{}
		for i, item := range content {
			if !gone[path.Item(i).String()] {
				kept = append(kept, copyWithout(path.Item(i), item, gone))
			}
		}
		return kept
	}
	return value
}
