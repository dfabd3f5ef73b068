package declaration

import (
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// structure plans what the paths of one resource say: lists and blocks, names, places, and computed values.
type structure struct {
	*Plan
	*Upgrade
	// at is the resource's path in the declaration.
	at fieldpath.Path
	// places has the nodes by where they go, and leaving those that go to another block.
	places  map[string][]*placed
	leaving []*placed
}

// placed is a node with its paths in the resource.
type placed struct {
	*Node
	parent   *placed
	from, to fieldpath.Path
	// leaves says that it goes to another block, and so does not stay with its parent.
	leaves   bool
	children []*placed
}

func (s *structure) plan(root *Node) {
	top := &placed{Node: root}
	s.places[""] = []*placed{top}
	s.block(top)
	s.planMoves(top)
}

func (s *structure) edit(op Op, p *placed, e Edit) {
	e.Op, e.Node, e.Path, e.To = op, p.Node, s.at.With(p.from...), s.at.With(p.to...)
	s.Edits = append(s.Edits, e)
}

func (s *structure) place(parent *placed, n *Node, from, to fieldpath.Path) *placed {
	p := &placed{Node: n, parent: parent, from: from, to: to}
	parent.children, s.places[to.String()] = append(parent.children, p), append(s.places[to.String()], p)
	return p
}

func (s *structure) block(p *placed) {
	inside := s.Trip(p.from).To
	for _, n := range p.Children {
		if n.Form == Spread {
			s.spread(p, n)
			continue
		}
		from := p.from.Child(n.Name)
		if trip := s.Trip(from); trip.IsInput() {
			p.children = append(p.children, &placed{Node: n, parent: p, from: from, to: from})
			if !n.isLiteral() || n.Beyond(s.Root.Named("apiVersion")[0]) != nil {
				s.Refuse(n, "a rule computes %s from %s, which is not a plain value here", trip.To, from)
			}
			continue
		}
		to, wraps := s.Upgrade.place(from)
		child, last := s.place(p, n, from, to), len(to)-1
		switch {
		case !slices.Equal(to[:last], inside):
			child.leaves, s.leaving = true, append(s.leaving, child)
		case to[last].Name != n.Name && (s.New.Exactly(to) != nil || s.anyMoves(from)):
			s.edit(Rename, child, Edit{Names: []string{to[last].Name}})
		}
		if wraps && n.Form != Computed && n.Literal.String() != "null" {
			s.edit(Wrap, child, Edit{})
		}
		s.value(child)
	}
}

func (s *structure) value(p *placed) {
	old := s.Old.Exactly(p.from)
	isSpread := func(n *Node) bool { return n.Form == Spread }
	onlySpreads := len(p.Children) > 0 && !slices.ContainsFunc(p.Children, func(n *Node) bool { return !isSpread(n) })
	isComputed := p.Form == Computed || onlySpreads
	switch {
	case isComputed && slices.ContainsFunc(s.Removes, p.from.StartsWith):
		s.edit(Remove, p, Edit{})
	case isComputed && s.isTranslated(p.from):
		h := &hidden{Upgrade: s.Upgrade}
		h.translates()
		s.convert(p, h, nil)
	case isComputed && old != nil && s.New.Exactly(p.to) == nil && !s.anyMoves(p.from):
		s.report(p.Node, finding.ValueLost.At(finding.Place{Path: s.at.With(p.from...).String()},
			s.To.Version+" has no such field", "remove it"))
	case p.Form == Computed || onlySpreads && old.IsScalar():
		h := &hidden{Upgrade: s.Upgrade}
		s.convert(p, h, h.change(p.from))
	case p.Form == List || onlySpreads && old.IsList(): // the text does not show what a spread gives
		s.list(p)
	case p.Form == Object && old.IsList() && !s.keeps(p.from):
		s.Refuse(p.Node, "%s is not the list that %s needs", p.from, s.From.Version)
	case p.Form == Object:
		s.block(p)
	}
}

func (s *structure) list(p *placed) {
	unwraps := s.unwraps(p.from)
	if unwraps && len(p.Children) > 0 { // an empty one goes, as a literal
		s.edit(Unwrap, p, Edit{})
	}
	for i, n := range p.Children {
		index := 0
		for _, earlier := range p.Children[:i] {
			if !earlier.Excludes(n) {
				index++
			}
		}
		if unwraps && index > 0 {
			s.Refuse(n, "%s may have a second item, and %s holds only one; remove it, or make it the else of the first",
				p.from, s.To.Version)
			return
		}
		from := p.from.Item(index)
		if n.Form != Spread {
			s.value(s.place(p, n, from, s.Trip(from).To))
			continue
		}
		h := &hidden{Upgrade: s.Upgrade, outline: n.Outline, depth: len(p.from)}
		s.convert(s.place(p, n, p.from, p.to), h, h.change(p.from))
	}
}

// spread takes one in a block, where it can give any field that the text does not always give.
func (s *structure) spread(block *placed, n *Node) {
	p := &placed{Node: n, parent: block, from: block.from, to: block.to}
	block.children = append(block.children, p)
	names, old := slices.Clone(n.Names), s.Old.Exactly(block.from)
	if names == nil {
		names = old.Names()
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		isStatus := len(block.from) == 0 && name == "status"
		return isStatus || slices.ContainsFunc(block.Named(name), func(own *Node) bool { return own.Beyond(n) == nil })
	})
	h := &hidden{Upgrade: s.Upgrade, outline: n.Outline, depth: len(block.from)}
	switch {
	case old.IsMap():
		s.convert(p, h, h.change(block.from))
	case len(names) > 0 || old == nil:
		if c := (&Change{Fields: h.fields(block.from, names)}); c.Fields != nil || h.problem != "" || h.dropped != nil {
			s.convert(p, h, c)
		}
	}
}

func (s *structure) convert(p *placed, h *hidden, c *Change) {
	switch {
	case h.problem != "":
		s.Refuse(p.Node, "%s, and the text does not show the value; change this by hand", h.problem)
		return
	case c != nil && c.Size() > 0:
		s.edit(Convert, p, Edit{Change: c})
	}
	if len(h.dropped) > 0 {
		// initProvider has forProvider's fields again.
		names := xslices.Unique(xslices.Map(h.dropped, func(path fieldpath.Path) string { return path[len(path)-1].Name }))
		s.Dropped = append(s.Dropped, names...)
		at := finding.Place{Path: s.at.With(p.from...).String()}
		s.report(p.Node, finding.PossibleLoss.Atf(at, "the text does not show whether this has %s, which %s lacks; "+
			"see that nothing sets that", strings.Join(names, " or "), s.To.Version).AsWarning())
	}
}
