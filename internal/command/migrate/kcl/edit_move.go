package kcl

import (
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// tree has the parent and the path of each of a plan's nodes.
type tree struct {
	plan    *declaration.Plan
	parents map[*node]*node
	paths   map[*node]fieldpath.Path
	// nodes are in the order that KCL merges them, by their path.
	nodes map[string][]*node
}

func newTree(plan *declaration.Plan) *tree {
	t := &tree{plan, map[*node]*node{}, map[*node]fieldpath.Path{}, map[string][]*node{}}
	plan.Root.Walk(func(n *node) bool {
		path := t.paths[n]
		t.nodes[path.String()] = append(t.nodes[path.String()], n)
		for i, child := range n.Children {
			switch t.parents[child] = n; {
			case child.Form == declaration.Spread:
				t.paths[child] = path
			case n.Form == declaration.List:
				t.paths[child] = path.Item(i)
			default:
				t.paths[child] = path.Child(child.Name)
			}
		}
		return true
	})
	return t
}

// beside returns the nodes that have the path of one and can be there with it, and that one.
func (t *tree) beside(n *node) []*node {
	return xslices.Filter(t.nodes[t.paths[n].String()], func(other *node) bool { return canMeet(other, n) })
}

// hasRival reports whether something else may give a field.
func (r *rewriter) hasRival(t *tree, n *node) bool {
	return len(t.beside(n)) > 1 || slices.ContainsFunc(t.beside(t.parents[n]), not(isShown))
}

func not(is func(*node) bool) func(*node) bool { return func(n *node) bool { return !is(n) } }

// isOverridden reports whether a later = may take the place of a node, or of a block around it.
func (r *rewriter) isOverridden(t *tree, n *node) bool {
	for ; n != nil; n = t.parents[n] {
		all := t.beside(n)
		if slices.ContainsFunc(all[slices.Index(all, n)+1:], r.builder.overrides) {
			return true
		}
	}
	return false
}

// addition is an entry that a config gains.
type addition struct {
	home *expr
	// before is the spread that must win over it, if there is one.
	before *expr
	names  []string
	// moved is the entry that it was, or else value is its text.
	moved *expr
	value string
	// arms are those that it has left.
	arms []*expr
}

// destination returns an addition to a block, in a config that the same uses lead to as to the request.
func (r *rewriter) destination(q *request, block *node, names []string) (_ *addition, obstacle string) {
	for ; block != nil; block, names = q.parents[block], append([]string{block.Name}, names...) {
		all := q.beside(block)
		for _, n := range slices.Backward(all) {
			s := r.builder.sites[n]
			if n.Form != declaration.Object || s.home == nil || n.Beyond(q.Node) != nil ||
				!slices.Equal(s.trail, q.trail) {
				continue
			}
			a := &addition{home: s.home, names: names}
			for _, other := range slices.Backward(xslices.Filter(all, not(isShown))) {
				if a.before = r.builder.sites[other].value.parent; a.before.parent != a.home || len(names) > 1 {
					return nil, "the text does not show what is merged in there"
				}
			}
			if r.isOverridden(q.tree, n) || len(names) > 1 && slices.ContainsFunc(names, func(n string) bool {
				return !isWord(n)
			}) {
				return nil, "that block is replaced later"
			}
			return a, ""
		}
		if block.Name == "" || slices.ContainsFunc(all, not(isShown)) || r.isOverridden(q.tree, block) {
			break
		}
	}
	return nil, "the block that it goes to is spelled elsewhere"
}

func (r *rewriter) add(q *request) (obstacle string) {
	a, obstacle := r.destination(q, q.Node, q.Names)
	if a != nil {
		a.value, r.added = spelled(q.Value), append(r.added, a)
	}
	return obstacle
}

func (r *rewriter) move(q *request) (obstacle string) {
	entry := q.at
	a, obstacle := r.destination(q, q.Into, q.Names)
	switch {
	case obstacle != "":
		return obstacle
	case !entry.is(entryExpr):
		return "a statement sets it"
	case r.isOverridden(q.tree, q.Node):
		return "it is replaced later"
	}
	a.moved, a.names = entry, slices.Concat(a.names, xslices.Map(entry.keys[q.key+1:], func(k key) string {
		return k.name
	}))
	parts := []*expr{entry.args[0]}
	for e := entry; !e.parent.contains(a.home.span); e = e.parent {
		switch outer := e.parent; {
		case outer.is(choiceExpr):
			a.arms = append([]*expr{e}, a.arms...)
			parts = append(parts, xslices.Map(outer.args, func(arm *expr) *expr { return arm.head })...)
		case outer.is(ternaryExpr) || outer.is(loopExpr) || outer.is(assignmentExpr) || outer.is(callExpr):
			return "it is in a conditional expression, a loop or another statement"
		}
	}
	if changesNames(parts, entry, a) {
		return "a name would mean another entry there"
	}
	r.added, r.removed[entry] = append(r.added, a), true
	return ""
}

// conditionsOf returns what holds in an arm of an if.
func (r *rewriter) conditionsOf(arm *expr) (conditions []string) {
	for _, other := range arm.parent.args[:slices.Index(arm.parent.args, arm)+1] {
		if other.head == nil {
			break
		}
		text := r.render(other.head.span)
		if other.head.is(ternaryExpr) || other.head.is(binaryExpr, "or") || other.head.is(binaryExpr) && other != arm {
			text = "(" + text + ")"
		}
		if other != arm {
			text = "not " + text
		}
		conditions = append(conditions, text)
	}
	return conditions
}

// changesNames reports whether a move changes what a name means, since an entry can read those before it.
func changesNames(parts []*expr, entry *expr, a *addition) (changes bool) {
	end := a.home.end
	if a.before != nil {
		end = a.before.start
	}
	a.home.walk(func(e *expr) {
		changes = changes || e.start >= end && e.is(nameExpr, a.names[0]) && e.variables != nil
	})
	for _, part := range xslices.Filter(parts, func(e *expr) bool { return e != nil }) {
		part.walk(func(e *expr) {
			if !e.is(nameExpr) || e.parent.is(entryExpr) && e.parent.head == e && e.parent.keys != nil {
				return
			}
			for _, v := range e.variables { // what it means must be in sight there
				d := v.definitions
				isOuter := v.kind == configKey && !part.contains(d[0].span)
				changes = changes || isOuter && (!d[0].holder().contains(a.home.span) || d[len(d)-1].end > end)
			}
			for config := a.home; config != nil; config = config.around(configExpr) {
				changes = changes || slices.ContainsFunc(config.members(), func(m *expr) bool {
					hides := m.keys != nil && m.keys[0].name == e.text && m != entry && m.end <= end
					return hides && !slices.Contains(e.variables, m.variable())
				})
			}
		})
	}
	return changes
}
