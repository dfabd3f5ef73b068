package kcl

import (
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/command/migrate/mention"
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// checkQuietRead takes a getter or an in. On the list that the first run observes, those find nothing and do not
// fail, so what depends on the value would be deleted.
func (r *rewriter) checkQuietRead(s sighting) {
	of := r.subjectOf(s.trace)
	item := len(of.path) - 2
	if s.isObserved() && item > 0 && of.path[item].IsItem() && of.read(of.path[:item]).Unwraps {
		r.holdAt(s.at.start, "this would find nothing in %s while composites that exist observe it as a list; "+
			"use ?. here, or read both forms and add %s to their lines", of.path[:item], mention.IgnoreMark)
	}
}

// checkEscape takes a use of all of a value. One that is printed or compared does not fail on the list that the
// first run observes, and gives something else.
func (r *rewriter) checkEscape(s sighting) {
	of := r.subjectOf(s.trace)
	list := of.path
	if last := len(list) - 1; last > 0 && list[last].IsItem() {
		list = list[:last]
	}
	switch {
	case of.read(of.path).Inside:
		r.holdAt(s.at.start, "this uses all of %s, in which fields change"+byHand, describe(of.path))
	case s.isObserved() && !s.at.is(assignmentExpr) && of.read(list).Unwraps:
		r.holdAt(s.at.start, "this would get another value from %s while composites that exist observe it as a "+
			"list; use its fields, or read both forms and add %s to their lines", list, mention.IgnoreMark)
	}
}

// checkComparison looks for an old version in the operands and the methods of an apiVersion.
func (r *rewriter) checkComparison(s sighting) {
	if !slices.Contains(s.path, fieldpath.Segment{Name: "apiVersion"}) {
		return
	}
	of, e := r.subjectOf(s.trace), s.at
	for e.parent.head == e && (e.parent.is(selectorExpr) || e.parent.is(indexExpr) || e.parent.is(callExpr)) ||
		e.parent.is(binaryExpr) && !e.parent.is(binaryExpr, "or", "and") {
		e = e.parent
	}
	isNamed := func(c declaration.Composed) bool {
		return c.Upgrade.IsBehind() && strings.Contains(r.source(e.span), c.Upgrade.From.Version)
	}
	if (e.is(callExpr) || e.is(binaryExpr)) && of.path.StartsWith(fieldpath.Of("apiVersion")) &&
		slices.ContainsFunc(of.Observed, isNamed) {
		r.holdAt(s.at.start, "this compares an apiVersion that changes"+byHand)
	}
}

// checkLookup takes "name" in block.
func (r *rewriter) checkLookup(s sighting) {
	of := r.subjectOf(s.trace)
	if len(of.path) == 0 {
		return
	}
	block, last := of.path[:len(of.path)-1], of.path[len(of.path)-1]
	names := []string{last.Name}
	if last == fieldpath.EveryItem {
		names = nil
		of.has(block, func(old *schema.Node) bool {
			names = append(names, old.Names()...)
			return false
		})
	}
	for _, name := range names {
		if read := of.read(block.Child(name)); read.Problem != "" || read.NewName != "" {
			r.holdAt(s.at.start, "this may ask for %s, which changes"+byHand, block.Child(name))
		}
	}
}

// checkMerge takes what is merged into a resource that no root declares, which no plan has.
func (r *rewriter) checkMerge(m merge) {
	of := r.subjectOf(m.trace)
	if !of.IsBehind() {
		return
	}
	if m.at.is(configExpr) && m.at.model() != nil && m.isWhole() && !m.isDesired && of.read(nil).Inside {
		r.warnOfOldForm(m.at.start, nil)
	}
	var check func(n *node, path fieldpath.Path)
	check = func(n *node, path fieldpath.Path) {
		read := of.read(path)
		isOpen := read.Inside && !isShown(n)
		if read.Inside = false; isOpen || read != (declaration.Read{}) && n.Form != declaration.Spread {
			r.holdAt(m.at.start, "this sets %s, which changes, in a resource that is declared elsewhere"+byHand,
				describe(path))
		}
		for _, child := range n.Children {
			switch {
			case child.Form == declaration.Spread:
				check(child, path)
			case n.Form == declaration.List:
				check(child, path.Item(0))
			default:
				check(child, path.Child(child.Name))
			}
		}
	}
	block := &node{Form: declaration.Object, Children: r.builder.patch(m, frame{})}
	if m.at.is(assignmentExpr) && m.carrier == m.at.head {
		of.path = nil // the patch has the target's path
	}
	if m.around == nil || block.Children != nil {
		check(block, of.path)
	}
}
