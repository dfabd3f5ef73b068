package kcl

import (
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

type node = declaration.Node

// builder turns expressions into nodes. One expression may give many, if several declarations use it.
type builder struct {
	*Package
	roots []*root
	// tops has the expressions of the roots.
	tops  map[*expr][]*root
	sites map[*node]*site
	// taken has the uses of variables and lambdas whose values are nodes of a root.
	taken map[*expr]bool
	// open has the roots, variables and lambdas that are being read.
	openTops      map[*expr]bool
	openVariables map[*variable]bool
	// carrier is the spread that a config is merged into.
	carrier *expr
	// branches counts the conditions so far, and steps what has been followed for the root at hand.
	branches, steps int
}

func newBuilder(p *Package) *builder {
	return &builder{
		Package: p, tops: map[*expr][]*root{}, sites: map[*node]*site{}, taken: map[*expr]bool{},
		openTops: map[*expr]bool{}, openVariables: map[*variable]bool{},
	}
}

// alternatives reads each of some expressions, of which one gives the value.
func (b *builder) alternatives(count int, c frame, read func(int, frame) []*node) (nodes []*node) {
	if count == 1 {
		return read(0, c)
	}
	of := b.newBranch().Of
	for arm := range count {
		nodes = append(nodes, read(arm, c.in(declaration.Branch{Of: of, Arm: arm}))...)
	}
	return nodes
}

func (b *builder) newBranch() declaration.Branch {
	b.branches++
	return declaration.Branch{Of: b.branches}
}

func (b *builder) newNode(form declaration.Form, e *expr, c frame) *node {
	n := &node{Form: form, Line: b.line(e.start), Branches: c.branches}
	b.sites[n] = &site{value: e, route: c.route}
	return n
}

func (b *builder) computed(e *expr, c frame) []*node {
	return []*node{b.newNode(declaration.Computed, e, c)}
}

// values returns the nodes that an expression may give. There are none for a root or a variable inside itself.
func (b *builder) values(e *expr, c frame) (nodes []*node) {
	switch _, isTop := b.tops[e]; {
	case !isTop:
		nodes = b.spell(e, c)
	case !c.opensRoots:
		nodes = b.computed(e, c)
	case !b.openTops[e]:
		b.openTops[e] = true
		c.guards = nil // the flow sees to all that uses a root
		nodes = b.spell(e, c)
		delete(b.openTops, e)
	}
	for _, n := range nodes {
		b.sites[n].through = append(b.sites[n].through, e)
	}
	return nodes
}

func (b *builder) spell(e *expr, c frame) []*node {
	if value := b.constant(e, c); value != nil {
		n := b.newNode(declaration.Scalar, e, c)
		n.Literal = value
		return []*node{n}
	}
	switch {
	case e.is(parenExpr):
		return b.annotated(e.annotation, c, func(c frame) []*node { return b.values(e.args[0], c) })
	case e.is(ternaryExpr) && len(e.args) == 2:
		return b.alternatives(2, c, func(arm int, c frame) []*node { return b.values(e.args[arm], c) })
	case e.is(configExpr) && (e.head == nil || e.model() != nil || b.openTops[e]):
		return []*node{b.config(e, c)}
	case e.is(binaryExpr, "|"):
		return b.union(e, c)
	case e.is(listExpr):
		n := b.newNode(declaration.List, e, c)
		n.Children = b.members(e.args, c, b.item)
		return []*node{n}
	case e.is(binaryExpr, "+"):
		n := b.newNode(declaration.List, e, c)
		if n.Children = append(b.items(e.args[0], c), b.items(e.args[1], c)...); slices.ContainsFunc(n.Children,
			isShown) {
			return []*node{n}
		}
	default:
		if nodes, isFollowed := b.follow(e, c); isFollowed {
			return nodes
		}
	}
	return b.computed(e, c)
}

func isShown(n *node) bool { return n.Form > declaration.Spread }

func isNull(n *node) bool { return n.Literal.Kind() == jsontree.Null }

// members reads the items of a list or the entries of a config.
func (b *builder) members(all []*expr, c frame, read func(*expr, frame) []*node) []*node {
	return xslices.FlatMap(all, func(member *expr) (nodes []*node) {
		switch {
		case member.is(choiceExpr):
			of := b.newBranch().Of
			for i, arm := range member.args {
				nodes = append(nodes, b.members(arm.args, c.in(declaration.Branch{Of: of, Arm: i}), read)...)
			}
			return nodes
		case member.is(loopExpr, ""):
			branch := b.newBranch()
			branch.Repeats = true
			return read(member.args[0], c.in(branch))
		}
		return read(member, c)
	})
}

func (b *builder) item(e *expr, c frame) []*node {
	if c.opensRoots = false; e.is(spreadExpr) {
		return b.items(e.args[0], c)
	}
	return b.nonEmpty(e, c)
}

// nonEmpty is values where a variable that is inside itself is not merged.
func (b *builder) nonEmpty(e *expr, c frame) []*node {
	if nodes := b.values(e, c); nodes != nil {
		return nodes
	}
	return b.computed(e, c.with(guard{obstacle: "its value is made from itself"}))
}

// items returns what an expression adds to a list.
func (b *builder) items(e *expr, c frame) []*node {
	return xslices.FlatMap(b.values(e, c), func(n *node) []*node {
		if n.Form == declaration.List || isNull(n) {
			return n.Children
		}
		n.Form, n.Children, n.Literal = declaration.Spread, nil, nil
		return []*node{n}
	})
}
