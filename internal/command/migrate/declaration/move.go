package declaration

import (
	"slices"

	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// planMoves finds a place for each field that leaves its block, and removes the blocks that this empties.
func (s *structure) planMoves(top *placed) {
	for i := 0; i < len(s.leaving); i++ { // a block that merges adds its fields
		p := s.leaving[i]
		rival := xslices.Find(s.places[p.to.String()], func(other *placed) bool {
			return other != p && !other.isIn(p) && !other.Excludes(p.Node) && !s.merges(other)
		})
		switch {
		case rival == nil:
			s.move(p)
		case !s.merge(p):
			s.refuseMove(p, "both %s and %s may be set, and %s has one place for them; set only one",
				p.from, rival.from, s.To.Version)
		}
	}
	s.removeEmptied(top)
}

// refuseMove keeps the move among what a person has to do.
func (s *structure) refuseMove(p *placed, format string, args ...any) {
	s.Refuse(p.Node, format, args...)
	s.edit(Move, p, Edit{})
}

func (p *placed) isIn(outer *placed) bool {
	return p.parent != nil && (p.parent == outer || p.parent.isIn(outer))
}

// merges reports whether a block that was to leave has sent its fields instead.
func (s *structure) merges(p *placed) bool {
	return p.parent != nil && !p.leaves && slices.Contains(s.leaving, p)
}

// merge has a block's fields leave in its place. It is false for anything that is not such a block.
func (s *structure) merge(p *placed) bool {
	blocks := []*placed{p}
	if p.Form == List && s.unwraps(p.from) {
		blocks = p.children
	}
	isBlock := func(b *placed) bool {
		return b.Form == Object && !slices.ContainsFunc(b.Children, func(n *Node) bool { return n.Form == Spread })
	}
	if slices.ContainsFunc(blocks, func(b *placed) bool { return !isBlock(b) }) {
		return false
	}
	p.leaves = false
	for _, b := range blocks {
		s.leaving = append(s.leaving, xslices.Filter(b.children, func(c *placed) bool { return !c.leaves })...)
		for _, child := range b.children {
			child.leaves = true
		}
	}
	return true
}

func (s *structure) move(p *placed) {
	for depth := len(p.to) - 1; depth >= 0; depth-- {
		blocks := xslices.Filter(s.places[p.to[:depth].String()], func(b *placed) bool {
			isList := b.Form == List && s.unwraps(b.from) // its item is the block
			isGone := s.merges(b) || b.parent != nil && s.merges(b.parent)
			return !isList && !isGone && !b.Excludes(p.Node) && !b.isIn(p)
		})
		if len(blocks) == 0 {
			continue
		}
		into := xslices.Find(blocks, func(b *placed) bool { return b.Form == Object && b.Beyond(p.Node) == nil })
		switch {
		case into == nil:
			s.refuseMove(p, "%s moves into %s, which is computed or has a condition of its own", p.from, p.to[:depth])
		case slices.ContainsFunc(p.to[depth:], fieldpath.Segment.IsItem) || p.Repeats(into.Node):
			s.refuseMove(p, "%s would move to %s out of a loop or into a list", p.from, p.to)
		default:
			names := xslices.Map(p.to[depth:], func(segment fieldpath.Segment) string { return segment.Name })
			s.Edits = slices.DeleteFunc(s.Edits, func(e Edit) bool { return e.Op == Rename && e.Node == p.Node })
			s.edit(Move, p, Edit{Into: into.Node, Names: names})
		}
		return
	}
}

// removeEmptied reports whether all that was in a node has left it. Only the outermost of those is removed.
func (s *structure) removeEmptied(p *placed) (isEmpty bool) {
	isInto := slices.ContainsFunc(s.Edits, func(e Edit) bool { return e.Into == p.Node })
	emptied := xslices.Filter(p.children, func(child *placed) bool { return s.removeEmptied(child) && !child.leaves })
	left := xslices.Filter(p.children, func(child *placed) bool { return child.leaves })
	if len(p.children) > 0 && len(emptied)+len(left) == len(p.children) && !isInto && p.parent != nil {
		return true
	}
	for _, child := range emptied {
		if p.Form == List {
			s.Refuse(child.Node, "all of %s moves, but not the other items", child.from)
			continue
		}
		s.Edits = slices.DeleteFunc(s.Edits, func(e Edit) bool { return e.Op != Move && staysIn(child, e.Node) })
		s.edit(Remove, child, Edit{})
	}
	return false
}

// staysIn reports whether a node is a block, or in it and does not leave.
func staysIn(block *placed, n *Node) bool {
	return block.Node == n ||
		slices.ContainsFunc(block.children, func(c *placed) bool { return !c.leaves && staysIn(c, n) })
}
