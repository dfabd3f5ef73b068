package declaration

import (
	"slices"

	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// sample is one object that a declaration can make, without what it computes.
type sample struct {
	*Plan
	Manifest
	// arms has the one that each condition takes.
	arms map[int]int
	// nodes are those that are in it, each block before its content.
	nodes []sampled
}

// sampled is a node with its path in a sample, and the path that the edits of structure give it.
type sampled struct {
	*Node
	from, to fieldpath.Path
	unwraps  bool
}

// mostSamples bounds the work on a declaration with a long chain of else.
const mostSamples = 50

// samples returns one without any condition, and enough others for each node to be in one.
func (p *Plan) samples() (all []*sample) {
	var nodes []*Node
	p.Root.Walk(func(n *Node) bool {
		nodes = append(nodes, n)
		return true
	})
	always := slices.Concat(p.Root.Named("apiVersion"), p.Root.Named("kind"))
	for missing, wanted := slices.Clone(nodes), always; ; wanted = slices.Concat(always, missing, nodes) {
		s := p.newSample(wanted)
		before := len(missing)
		missing = slices.DeleteFunc(missing, s.has)
		if len(missing) == before { // what is left excludes the apiVersion
			return all
		}
		if all = append(all, s); len(all) > mostSamples {
			p.Refuse(missing[0], "it has more than %d alternatives", mostSamples)
			return all
		}
	}
}

// newSample takes the arms that the nodes need, as far as they agree with those before them.
func (p *Plan) newSample(wanted []*Node) *sample {
	s := &sample{Plan: p, arms: map[int]int{}, Manifest: Manifest{Incomplete: true}}
	for _, n := range wanted {
		clashes := slices.ContainsFunc(n.Branches, func(b Branch) bool {
			arm, isTaken := s.arms[b.Of]
			return isTaken && arm != b.Arm
		})
		for i := 0; i < len(n.Branches) && !clashes; i++ {
			s.arms[n.Branches[i].Of] = n.Branches[i].Arm
		}
	}
	s.Value = s.value(p.Root, nil, nil, nil, 0)
	return s
}

func (s *sample) has(n *Node) bool {
	return !slices.ContainsFunc(n.Branches, func(b Branch) bool {
		arm, isTaken := s.arms[b.Of]
		return !isTaken || arm != b.Arm
	})
}

// value returns a node's, merged into that of an earlier one of its name. The upgrade is that of the resource
// around it, whose path has a depth.
func (s *sample) value(n *Node, earlier *jsontree.Node, path fieldpath.Path, u *Upgrade, depth int) *jsontree.Node {
	if own := s.Resources[n]; own.IsBehind() {
		u, depth = own, len(path)
	}
	to := path
	if u != nil && len(path) > depth {
		if trip := u.Trip(path[depth:]); !trip.Computed {
			to = path[:depth].With(trip.To...)
		}
	}
	s.nodes = append(s.nodes, sampled{n, path, to, u != nil && len(n.Children) > 0 && u.unwraps(path[depth:])})
	isSpread := func(child *Node) bool { return child.Form == Spread }
	switch {
	case n.Form == Scalar || n.Form == Computed && u == nil && n.Literal != nil:
		return n.Literal.Clone()
	case n.Form == Computed || len(n.Children) > 0 && !slices.ContainsFunc(n.Children, not(isSpread)):
		s.Unknown = append(s.Unknown, path)
		return nil
	case n.Form == List:
		return s.list(n, path, u, depth)
	}
	block := earlier
	if block.Kind() != jsontree.Object {
		block = jsontree.NewObject()
	}
	for _, child := range n.Children {
		if s.has(child) && !isSpread(child) {
			block.Set(child.Name, s.value(child, block.Get(child.Name), path.Child(child.Name), u, depth))
		}
	}
	return block
}

// list leaves out the computed items, so that the whole is not known.
func (s *sample) list(n *Node, path fieldpath.Path, u *Upgrade, depth int) *jsontree.Node {
	list := jsontree.NewArray()
	for _, child := range n.Children {
		switch {
		case !s.has(child):
		case child.Form <= Spread:
			s.Unknown = append(s.Unknown, path)
		default:
			item := s.value(child, nil, path.Item(list.Len()), u, depth)
			if item == nil {
				item = jsontree.NewObject()
			}
			list.Push(item)
		}
	}
	if list.Len() == 0 && len(n.Children) > 0 {
		return nil
	}
	return list
}

func not[T any](is func(T) bool) func(T) bool { return func(value T) bool { return !is(value) } }

// nearest returns the node at a path, or the innermost one around it.
func (s *sample) nearest(path fieldpath.Path) *Node {
	best := s.nodes[0]
	for _, n := range s.nodes {
		if path.StartsWith(n.from) && len(n.from) >= len(best.from) {
			best = n
		}
	}
	return best.Node
}
