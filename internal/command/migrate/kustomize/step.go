package kustomize

import (
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

var (
	forProvider, initProvider = fieldpath.Segment{Name: "forProvider"}, fieldpath.Segment{Name: "initProvider"}
	singlePolicy, policies    = fieldpath.Of("spec", "managementPolicy"), fieldpath.Of("spec", "managementPolicies")
)

// converter remembers what a migration has answered. No one may change the values that it returns.
type converter struct {
	Migration
	upgrades map[resource.Type]*declaration.Upgrade
	results  map[string]converted
}

type converted struct {
	json      string
	isCurrent bool
}

func newConverter(m Migration) *converter {
	return &converter{m, map[resource.Type]*declaration.Upgrade{}, map[string]converted{}}
}

func (c *converter) resultOf(value *jsontree.Node) converted {
	key := value.String()
	result, known := c.results[key]
	if !known && value != nil {
		next, isCurrent := c.Convert(value)
		result = converted{next.String(), isCurrent}
		c.results[key] = result
	}
	return result
}

func (c *converter) convert(value *jsontree.Node) *jsontree.Node {
	next, _ := jsontree.Parse(c.resultOf(value).json) // nil for nil
	return next
}

func (c *converter) upgradeOf(value *jsontree.Node) *declaration.Upgrade {
	t := resource.TypeOf(value)
	if _, known := c.upgrades[t]; !known {
		c.upgrades[t], _ = c.Upgrade(t) // the run meets any error
	}
	return c.upgrades[t]
}

// step is what a patch, or one operation of it, makes of an object. Its rewrite must make to of from.
type step struct {
	old, patched *jsontree.Node
	from, to     *jsontree.Node
	// converter is nil if the object stays as it is.
	converter *converter
}

// changesVersion reports whether a patch migrates the object itself. Between its operations, that is of no version.
func (s step) changesVersion() bool {
	return s.patched != nil && !jsontree.Equal(s.old.Get("apiVersion"), s.patched.Get("apiVersion"))
}

// follow returns where a path into an old value leads, through every resource on its way, or nil if it leads nowhere.
func (s step) follow(path fieldpath.Path, in *jsontree.Node) fieldpath.Path {
	to := path
	for depth := len(path) - 1; depth >= 0 && s.converter != nil; depth-- {
		u, rest := s.converter.upgradeOf(path[:depth].In(in)), to[depth:]
		switch {
		case u == nil:
		case slices.Equal(rest, singlePolicy) && u.New.Exactly(rest) == nil && u.New.Exactly(policies) != nil:
			to = to[:depth].With(policies...)
		case u.IsBehind():
			trip := u.Trip(rest)
			if trip.Surplus || u.Old.Exactly(rest) != nil && u.New.Exactly(trip.To) == nil {
				return nil
			}
			to = to[:depth].With(trip.To...)
		}
	}
	if last := len(path) - 1; last >= 0 && !path[last].IsItem() && to[len(to)-1].IsItem() {
		return to[:len(to)-1] // it is a list now
	}
	return to
}

// loses reports whether the value that a patch writes at a path gives way to another one where it goes.
func (s step) loses(path, to fieldpath.Path) bool {
	winner := to.In(s.to)
	return !slices.Equal(path.Names(), to.Names()) && winner != nil && !jsontree.Equal(winner, path.In(s.patched)) &&
		jsontree.Equal(winner, to.In(s.patched))
}

// move is a value in the patched object, and its place in the migrated one.
type move struct{ from, to fieldpath.Path }

// movesIn returns the fields inside a value that a patch writes, each block before its content.
func (s step) movesIn(path fieldpath.Path) (moves []move) {
	path.Walk(path.In(s.patched), func(inner fieldpath.Path, value *jsontree.Node) bool {
		to := s.follow(inner, s.patched)
		if !inner[len(inner)-1].IsItem() && to != nil && to.In(s.to) != nil && !s.loses(inner, to) {
			moves = append(moves, move{inner, to})
		}
		return value.Kind() >= jsontree.Array
	})
	return moves
}

// isRenamed is false for a value whose text stays where it is, or only goes into or out of a list.
func (m move) isRenamed() bool { return !slices.Equal(m.from.Names(), m.to.Names()) }

// differences returns the outermost paths at which a value is not as it should be.
func differences(at fieldpath.Path, got, want *jsontree.Node) (paths []fieldpath.Path) {
	switch {
	case got.Kind() == jsontree.Object && want.Kind() == jsontree.Object:
		for name := range got.Members() {
			if want.Get(name) == nil {
				paths = append(paths, differences(at.Child(name), got.Get(name), nil)...)
			}
		}
		for name, member := range want.Members() {
			if member.Kind() != jsontree.Null {
				paths = append(paths, differences(at.Child(name), got.Get(name), member)...)
			}
		}
	case got.Kind() == jsontree.Array && want.Kind() == jsontree.Array && got.Len() == want.Len():
		for i, item := range want.Items() {
			paths = append(paths, differences(at.Item(i), got.Item(i), item)...)
		}
	case want == nil && isHollow(got) &&
		(slices.Contains(at, initProvider) || slices.Index(at, forProvider) == len(at)-1):
		// upjet merges the same with it, whereas an empty block in forProvider may turn a feature on.
	case !jsontree.Equal(got, want):
		paths = append(paths, at)
	}
	return paths
}

// isHollow reports whether a value is a block with nothing in it but others like it.
func isHollow(value *jsontree.Node) bool {
	for _, member := range value.Members() {
		if member.Kind() != jsontree.Null && !isHollow(member) {
			return false
		}
	}
	return value.Kind() == jsontree.Object
}

// withoutSpare removes from a value the hollow blocks in initProvider that may go, which is at some depth.
func withoutSpare(value *jsontree.Node, mayGo func(path fieldpath.Path, initProvider int) bool) *jsontree.Node {
	fieldpath.Path{}.Walk(value, func(path fieldpath.Path, inner *jsontree.Node) bool {
		last, at := len(path)-1, slices.Index(path, initProvider)
		if at >= 0 && !path[last].IsItem() && isHollow(inner) && mayGo(path, at) {
			path[:last].In(value).Set(path[last].Name, nil)
			return false
		}
		return true
	})
	return value
}
