package kustomize

import (
	"cmp"
	"slices"

	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Rewrite returns the files of the patches that must change for the objects that move. It holds back those
// whose patches cannot, and then those that need a change to a patch which they share with one that stays.
func (f *Family) Rewrite() Texts {
	for _, o := range f.Objects {
		if o.Moves && o.nextAPIVersion == "" {
			o.nextAPIVersion = f.converter.convert(o.value()).Get("apiVersion").Text()
			for _, out := range o.Outputs {
				f.convert(out)
			}
		}
	}
	for {
		var edits []edit
		before := f.moving()
		for _, g := range f.groups {
			if state := [2]int{len(xslices.Filter(g.uses(), isMoving)), len(f.broken)}; state != g.planned {
				g.planned, g.edits = state, f.plan(g)
			}
			edits = append(edits, g.edits...)
		}
		if f.moving() < before {
			continue
		}
		if texts, ok := f.edited(edits); ok {
			return texts
		}
	}
}

func (f *Family) moving() int {
	return len(xslices.Filter(f.Objects, func(o *Object) bool { return o.Moves }))
}

// choice is the variant that each use of a group gets.
type choice struct {
	assigned map[*use]*variant
	// old is the text as it is, and own the variant that it gets. The others go into their entries.
	old, own *variant
}

// plan returns a group's edits, or holds objects back.
func (f *Family) plan(g *group) (edits []edit) {
	uses, first := g.uses(), g.sites[0]
	if !slices.ContainsFunc(uses, isMoving) {
		return nil
	}
	old, selected := &variant{content: first.content()}, xslices.Filter(uses, isSelected)
	misfits := xslices.Filter(selected, func(u *use) bool { return isMoving(u) && !u.fits(old) })
	obstacles := xslices.Map(g.sites, f.obstacle)
	ofText := cmp.Or(obstacles...)
	if first.Body != "" {
		ofText = cmp.Or(ofText, f.bodyObstacle(first.body))
	}
	if ofText != "" && misfits != nil {
		return holdAll(misfits, ofText)
	}
	c := choose(selected, old, ofText == "", misfits != nil)
	if left := xslices.Filter(selected, func(u *use) bool { return c.assigned[u] == nil }); left != nil {
		return holdAll(left, "convgen finds no form of it that does the same; "+bothByHand)
	}
	if c.own != old && first.Body != "" {
		change := func(*jsontree.Node) []*jsontree.Node { return []*jsontree.Node{c.own.content} }
		edits = []edit{{at: first.body, change: change, origins: c.own.origins}}
	}
	for i, s := range g.sites {
		entries, problem := f.entriesOf(s, c)
		if entries != nil {
			problem = cmp.Or(obstacles[i], f.fileObstacle(s.entry.file))
			edits = append(edits, edit{at: s.entry, change: s.editing(entries), site: s, first: entries[0]})
		}
		if problem != "" {
			needy := append(xslices.Filter(uses, (*use).changesSelection), misfits...)
			here := xslices.Filter(needy, func(u *use) bool { return slices.Contains(s.all, u.Patch) })
			if here != nil {
				needy = here
			}
			return holdAll(needy, problem)
		}
		if (entries != nil || c.own != old) && f.isOpen(s) {
			for _, u := range s.uses {
				u.object.IsUnproven = true
			}
		}
	}
	return edits
}

// choose leaves a text as it is if it may not change. One that need not gets new paths only if they do for all.
func choose(selected []*use, old *variant, mayChange, mustChange bool) choice {
	c := choice{assigned: map[*use]*variant{}, old: old, own: old}
	if mayChange {
		c.assigned = assignVariants(selected, old)
	}
	switch variants := variantsOf(selected, c.assigned); {
	case !mustChange && (len(variants) != 1 || variants[0] == nil):
		for _, u := range selected {
			c.assigned[u] = old
		}
	case !slices.Contains(variants, old):
		c.own = variants[0]
	}
	return c
}

// changesSelection reports whether a target with a version would take another set of objects.
func (u *use) changesSelection() bool {
	return isMoving(u) && !u.ByName && u.isSelected != u.selectsVersion(u.nextAPIVersion())
}
