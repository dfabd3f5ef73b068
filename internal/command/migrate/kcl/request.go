package kcl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/support/xslices"
)

// place is an expression, or with a key one of an entry's names.
type place struct {
	at  *expr
	key int
}

const noKey = -1

// request is an edit with its place in the text. Every declaration that has the place must ask for the same.
type request struct {
	declaration.Edit
	*tree
	place
	route
	// what tells the edits of one place apart, and obstacle is why this one cannot be made there.
	what, obstacle string
}

func (r *rewriter) editDeclarations(plans []*declaration.Plan) {
	for _, declared := range r.builder.roots {
		declared.node.Walk(r.register)
	}
	var requests []*request
	for _, plan := range plans {
		t := newTree(plan)
		for _, edit := range plan.Edits {
			for _, edit.Node = range append([]*node{edit.Node}, r.builder.sites[edit.Node].twins...) {
				if q := r.newRequest(edit, t); q != nil {
					requests, r.wanted[edit.Node] = append(requests, q), append(r.wanted[edit.Node], q)
				}
			}
		}
	}
	r.judge(requests)
	r.fallBack(requests)
	type made struct {
		place
		what string
	}
	isMade := map[made]bool{}
	for _, q := range requests {
		if q.obstacle == "" && !isMade[made{q.place, q.what}] {
			isMade[made{q.place, q.what}] = true
			q.obstacle = r.make(q)
		}
		if q.obstacle != "" {
			q.plan.Refuse(q.Node, "it would have to%s, and %s; migrate it by hand", q.clause(), q.obstacle)
		}
	}
	r.removeEntries()
	r.addEntries()
}

// clause is the edit as it follows "have to".
func (q *request) clause() string {
	if text := q.String(); !strings.HasPrefix(text, "in ") {
		return " " + text
	}
	return ", " + q.String()
}

func (r *rewriter) register(n *node) bool {
	s := r.builder.sites[n]
	for _, e := range xslices.Unique(s.through) {
		r.nodesAt[place{e, noKey}] = append(r.nodesAt[place{e, noKey}], n)
	}
	if s.entry != nil {
		r.nodesAt[place{s.entry, s.key}] = append(r.nodesAt[place{s.entry, s.key}], n)
	}
	for _, twin := range s.twins {
		r.register(twin)
	}
	return true
}

// newRequest returns nil for an edit that is made as a part of another, or of a read.
func (r *rewriter) newRequest(edit declaration.Edit, t *tree) *request {
	s := r.builder.sites[edit.Node]
	q := &request{Edit: edit, tree: t, place: place{s.value, noKey}, route: s.route}
	q.what = fmt.Sprint(edit.Op, edit.Names, edit.Value.String())
	isUnwrap := edit.Op == declaration.Convert && edit.Change.Unwraps && edit.Change.Size() == 1
	switch {
	case s.isTarget && (edit.Op == declaration.Rename || edit.Op == declaration.Unwrap && s.value == nil):
		return nil
	case s.isGuess:
		q.obstacle = "the text does not show what is merged in here"
	case edit.Op == declaration.Convert && !isUnwrap:
		q.obstacle = "the text does not show that value"
	case edit.Op == declaration.Convert && edit.Node.Form == declaration.Spread: // its list gives the first item
		return nil
	case edit.Op == declaration.Rename || edit.Op == declaration.Move || edit.Op == declaration.Remove && r.takesKey(q):
		if q.place, q.route = (place{s.entry, s.key}), s.entryRoute; s.entry == nil {
			q.obstacle = "it is not a plain field here"
		} else if s.entry.is(entryExpr) && s.entry.variable().uses != nil {
			q.obstacle = "a later entry reads " + s.entry.variable().name
		}
	case edit.Op == declaration.Add:
		q.place = place{s.entry, s.key}
		if s.value != nil {
			q.place = place{s.value, noKey}
		}
	case s.isPinned && edit.Op != declaration.Set:
		q.obstacle = "a type or a += needs the old form"
	case (isUnwrap || edit.Op != declaration.Set && edit.Node.Form == declaration.List) && r.changesTest(q):
		q.obstacle = "a condition would take an empty item for no item"
	}
	if q.at == nil && q.obstacle == "" {
		q.obstacle = "it is not a plain value here"
	}
	return q
}

// takesKey reports whether a removal takes the whole entry, and not one of the values that it may have.
func (r *rewriter) takesKey(q *request) bool {
	s := r.builder.sites[q.Node]
	if !s.entry.is(entryExpr) || r.builder.overrides(q.Node) && r.hasRival(q.tree, q.Node) {
		return s.value == nil || q.Node.Form == declaration.Object
	}
	return !slices.ContainsFunc(q.parents[q.Node].Children, func(other *node) bool {
		isRemoved := func(e declaration.Edit) bool { return e.Op == declaration.Remove && e.Node == other }
		return r.builder.sites[other].entry == s.entry && !slices.ContainsFunc(q.plan.Edits, isRemoved)
	})
}

// judge finds the requests whose place also serves something that does not want them.
func (r *rewriter) judge(requests []*request) {
	type asked struct {
		place
		what string
	}
	for _, same := range xslices.GroupBy(requests, func(q *request) asked { return asked{q.place, q.what} }) {
		obstacle, askers := "", map[*node]bool{}
		for _, q := range same {
			if askers[q.Node] = true; obstacle == "" {
				obstacle = cmp.Or(q.obstacle, r.obstacleOn(q.route))
			}
		}
		if obstacle == "" && slices.ContainsFunc(r.nodesAt[same[0].place], func(n *node) bool { return !askers[n] }) {
			obstacle = "something that stays as it is shares that text"
		}
		for _, q := range same {
			q.obstacle = obstacle
		}
	}
}

// obstacleOn says why an edit at the end of a route would change more than its declarations, or is "".
func (p *Package) obstacleOn(way route) string {
	isFree := func(use *expr) bool {
		return !p.builder.taken[use.called()] && !use.called().isTest()
	}
	for _, g := range way.guards {
		switch {
		case g.obstacle != "":
			return g.obstacle
		case g.merged != nil && !p.flow.isTraced(g.merged, map[*expr]bool{}):
			return p.source(g.merged.span) + " may also be something else"
		case g.variable != nil && slices.ContainsFunc(g.variable.uses, isFree):
			return g.variable.name + " has other uses"
		}
	}
	return ""
}

// fallBack moves edits that cannot be made where a value comes from to the entry that uses it.
func (r *rewriter) fallBack(requests []*request) {
	var moved []*request
	for _, q := range requests {
		s := r.builder.sites[q.Node]
		if q.obstacle == "" || q.key != noKey || s.entry == nil || s.value == nil || s.entry.text == "+=" {
			continue
		}
		outer := place{s.entry.args[0], noKey}
		isEmptied := func(o *request) bool { return o.Op == declaration.Remove && o.Node.Form == declaration.List }
		takesFirst := func(o *request) bool {
			return o.Op == declaration.Unwrap || isEmptied(o) ||
				o.Op == declaration.Convert && o.Change.Size() == 1 && o.Change.Unwraps
		}
		agrees := func(o *request) bool {
			return o.obstacle != "" && (takesFirst(q) && takesFirst(o) || q.Op == declaration.Set && o.what == q.what)
		}
		if !slices.ContainsFunc(r.nodesAt[outer], func(n *node) bool {
			return !slices.ContainsFunc(r.wanted[n], agrees) && (!isNull(n) || q.Op == declaration.Set)
		}) && outer.at != s.value && r.obstacleOn(s.entryRoute) == "" && agrees(q) {
			moved = append(moved, q)
		}
	}
	for _, q := range moved {
		q.place, q.obstacle = place{r.builder.sites[q.Node].entry.args[0], noKey}, ""
		if q.Op != declaration.Set {
			q.Op, q.what = declaration.Convert, "first"
		}
	}
}
