package kcl

import (
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
)

// changesTest reports whether a condition may see a difference if an entry's lists become their items: [{}] is true,
// and {} is not. All of the entry's values get the same answer, so that the edit can move to the entry.
func (r *rewriter) changesTest(q *request) bool {
	s := r.builder.sites[q.Node]
	return s.isTested() && slices.ContainsFunc(q.parents[q.Node].Children, func(value *node) bool {
		return r.builder.sites[value].entry == s.entry && !isNull(value) &&
			(value.Form != declaration.List || slices.ContainsFunc(value.Children, not(q.keepsField)))
	})
}

// mayBeEmptyItem takes a read of a list, and looks at the blocks that its declaration spells in that.
func (r *rewriter) mayBeEmptyItem(s sighting) bool {
	if s.root == nil || r.planned[s.root.node] == nil {
		return false
	}
	t := newTree(r.planned[s.root.node])
	return slices.ContainsFunc(t.nodes[s.path.Item(0).String()], func(item *node) bool {
		return item.Form == declaration.Object && !t.keepsField(item)
	})
}

// keepsField reports whether an item is a block that is sure to have a field afterwards.
func (t *tree) keepsField(item *node) bool {
	return item.Form == declaration.Object && slices.ContainsFunc(item.Children, func(field *node) bool {
		takesAway := func(e declaration.Edit) bool {
			return e.Node == field && (e.Op == declaration.Remove || e.Op == declaration.Move)
		}
		return field.Name != "" && field.Beyond(item) == nil && !slices.ContainsFunc(t.plan.Edits, takesAway)
	})
}

// isTested reports whether a condition asks if a variable that has the value is empty.
func (s *site) isTested() bool {
	guards := s.guards[min(len(s.entryRoute.guards), len(s.guards)):]
	if s.entry.is(entryExpr) && s.key == 0 {
		guards = append(slices.Clip(guards), guard{variable: s.entry.variable()})
	}
	return slices.ContainsFunc(guards, func(g guard) bool {
		return g.variable != nil && slices.ContainsFunc(g.variable.uses, func(use *expr) bool {
			return use.called().isTest()
		})
	})
}
