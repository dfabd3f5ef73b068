package kcl

import (
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// root is an expression that says its kind. One in a lambda is a root for each call.
type root struct {
	top, call *expr
	node      *node
	// isManifest says that an Object holds it.
	isManifest bool
}

func (r *root) hasType() bool {
	return r.node.Named("apiVersion") != nil && r.node.Named("kind") != nil
}

// isResource is false for a reference, which has a type too.
func (r *root) isResource() bool {
	isInstance := r.top.is(configExpr) && r.top.head != nil
	return r.hasType() && (isInstance || slices.ContainsFunc(r.node.Children, func(n *node) bool {
		return slices.Contains([]string{"metadata", "spec", "status", ""}, n.Name)
	}))
}

// unionAround returns the outermost union that e is an operand of, or e.
func unionAround(e *expr) *expr {
	for e.inParens().parent.is(binaryExpr, "|") {
		e = e.inParens().parent
	}
	return e
}

func startsRoot(config *expr) bool {
	if model := config.model(); model != nil {
		if t, _, suffix := model.typeOf(); t.Kind != "" || config.has("metadata") {
			return suffix == ""
		}
	}
	isMerged := unionAround(config) != config ||
		slices.ContainsFunc(config.args, func(e *expr) bool { return e.is(spreadExpr) })
	hasVersion, hasKind := config.has("apiVersion"), config.has("kind")
	return hasVersion && hasKind || isMerged && (hasVersion || hasKind)
}

func (b *builder) buildRoots() {
	var tops []*expr
	for _, f := range b.files {
		f.body.walk(func(e *expr) {
			if !e.is(configExpr) || !startsRoot(e) {
				return
			}
			if _, isKnown := b.tops[unionAround(e)]; !isKnown {
				tops, b.tops[unionAround(e)] = append(tops, unionAround(e)), nil
			}
		})
	}
	for _, top := range tops {
		b.tops[top] = b.rootsAt(top)
		b.roots = append(b.roots, b.tops[top]...)
	}
	b.dropBases()
	for _, r := range b.roots {
		b.take(r.node)
	}
	for _, r := range b.roots {
		b.flow.follow(r.top, trace{root: r, call: r.call})
	}
	for _, m := range b.flow.merges {
		if m.root != nil {
			b.attach(m)
		}
	}
	for _, r := range b.roots {
		b.joinTwins(r.node)
		b.separateRivals([]*node{r.node})
		b.addGuesses(r.node, true)
		b.take(r.node)
	}
}

func (b *builder) rootsAt(top *expr) (roots []*root) {
	calls := []*expr{nil}
	if lambda := top.around(lambdaExpr); lambda != nil {
		if known, areAll := callsOf(lambda); areAll {
			calls = known
		}
	}
	for _, call := range calls {
		c := frame{opensRoots: true}
		if b.steps = 0; call != nil {
			c.calls = &binding{call: call}
		}
		n := b.values(top, c)[0]
		if c.inComposition = n.Text("kind") == "Composition"; c.inComposition {
			n = b.values(top, c)[0]
		}
		roots = append(roots, &root{top: top, call: call, node: n})
	}
	return roots
}

// dropBases leaves the resources of a Composition to that, since its patches must follow them.
func (b *builder) dropBases() {
	isBase := map[*expr]bool{}
	for _, r := range b.roots {
		if r.node.Text("kind") == "Composition" {
			r.node.Walk(func(n *node) bool {
				if n != r.node && n.Form == declaration.Object {
					isBase[b.sites[n].value] = true
				}
				return true
			})
		}
	}
	b.roots = slices.DeleteFunc(b.roots, func(r *root) bool { return isBase[r.top] })
}

// take notes the uses that lead to a root's nodes.
func (b *builder) take(top *node) {
	top.Walk(func(n *node) bool {
		s := b.sites[n]
		for i, use := range s.trail {
			b.taken[use] = b.taken[use] || s.cut == 0 || i < s.cut
		}
		for _, twin := range s.twins {
			b.take(twin)
		}
		return true
	})
}

// joinTwins leaves one apiVersion and one kind where all agree, as in Bucket {**bucket}.
func (b *builder) joinTwins(n *node) {
	for _, name := range []string{"apiVersion", "kind"} {
		all := n.Named(name)
		differs := func(other *node) bool {
			return other.Literal == nil || !jsontree.Equal(other.Literal, all[0].Literal)
		}
		if len(all) > 1 && !slices.ContainsFunc(all, differs) {
			all[0].Branches, b.sites[all[0]].twins = nil, all[1:]
			n.Children = slices.DeleteFunc(n.Children, func(child *node) bool {
				return slices.Contains(all[1:], child)
			})
		}
	}
	for _, version := range n.Named("apiVersion") {
		e := b.sites[version].value
		if e != nil && (b.isIgnored(e.start) || e.from != nil && b.isIgnored(e.from.start)) {
			version.Form, version.Literal = declaration.Computed, nil
		}
	}
}
