package kcl

import (
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/support/xslices"
)

// merge is a union, a config with a spread or an assignment. Its carrier is the operand that has the trace.
type merge struct {
	sighting
	carrier *expr
}

// attach gives a root what is merged into it later, or assigned to a path in it, as if under a condition.
func (b *builder) attach(m merge) {
	if m.at.is(configExpr) || m.at.is(binaryExpr) {
		others := b.tops[unionAround(m.at)]
		if m.path != nil || m.around == nil && slices.ContainsFunc(others, (*root).hasType) {
			return // a part is judged where it ends up, and another root has read this one
		}
	}
	b.openTops[m.root.top] = true
	defer delete(b.openTops, m.root.top)
	c := frame{opensRoots: m.path == nil}.in(b.newBranch()).with(guard{merged: m.carrier})
	m.root.node.Children = append(m.root.node.Children, b.patch(m, c)...)
}

// patch returns the fields that a merge gives the resource.
func (b *builder) patch(m merge, c frame) (nodes []*node) {
	b.steps = 0
	block := b.newNode(declaration.Object, m.at, c)
	switch {
	case m.at.is(configExpr):
		entries := *m.at
		entries.head = nil
		b.carrier = m.carrier
		nodes = b.config(&entries, c).Children
		b.carrier = nil
	case m.at.is(binaryExpr):
		nodes = b.fields(block, m.carrier.other(), c)
	case m.carrier != m.at.head:
		nodes = b.fields(block, m.at.head, c)
	case m.path == nil:
		nodes = b.fields(block, m.at.args[0], c)
	default:
		nodes = b.assigned(m, c)
	}
	for _, name := range slices.Backward(m.around) {
		isOnWay := func(n *node) bool { return n.Name == name }
		nodes = xslices.FlatMap(xslices.Filter(nodes, isOnWay), func(n *node) []*node { return n.Children })
	}
	return nodes
}

// assigned puts the value of an assignment into the blocks and lists that its target goes through.
func (b *builder) assigned(m merge, c frame) []*node {
	nodes := b.nonEmpty(m.at.args[0], c)
	for _, segment := range slices.Backward(m.path) {
		outer := b.newNode(declaration.Object, m.at, c)
		if outer.Children, b.sites[outer].value = nodes, nil; segment.IsItem() {
			outer.Form = declaration.List
		}
		for _, n := range nodes {
			s := b.sites[n]
			n.Name, s.isTarget, s.isPinned = segment.Name, true, s.isPinned || m.at.text == "+="
		}
		nodes = []*node{outer}
	}
	return nodes[0].Children
}

// separateRivals puts values for one field that KCL does not merge into arms of their own, so that the plan looks at
// each without the others. Such a condition has a negative number.
func (b *builder) separateRivals(blocks []*node) {
	children := xslices.FlatMap(blocks, func(n *node) []*node { return n.Children })
	byName := xslices.GroupBy(children, func(n *node) string { return n.Name })
	for _, n := range children {
		rivals := byName[n.Name]
		if n.Form != declaration.Object || n.Name == "" {
			b.separateRivals([]*node{n})
		}
		if n.Name == "" || rivals[0] != n {
			continue
		}
		isBlock := func(n *node) bool { return n.Form == declaration.Object }
		b.separateRivals(xslices.Filter(rivals, isBlock))
		if !slices.ContainsFunc(rivals, func(a *node) bool {
			return !isBlock(a) && slices.ContainsFunc(rivals, func(b *node) bool { return a != b && !a.Excludes(b) })
		}) {
			continue
		}
		of := -b.newBranch().Of
		for i, rival := range rivals {
			branch := declaration.Branch{Of: of, Arm: i + 1}
			if isBlock(rival) {
				branch.Arm = 0
			}
			rival.Walk(func(inner *node) bool {
				inner.Branches = append(slices.Clip(inner.Branches), branch)
				return true
			})
		}
	}
}

// canMeet reports whether no condition of the text keeps two nodes apart.
func canMeet(a, b *node) bool {
	spelled := &node{Branches: xslices.Filter(a.Branches, func(branch declaration.Branch) bool {
		return branch.Of > 0
	})}
	return !spelled.Excludes(b)
}
