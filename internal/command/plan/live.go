package plan

import (
	"cmp"
	"slices"

	"github.com/convgen/convgen/internal/crossplane/immutability"
	"github.com/convgen/convgen/internal/crossplane/observed"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// read brings the objects to the newest version, and holds the newer manifest against the live one.
func (c *comparison) read(older, newer, live *object) error {
	k := c.kind
	var before, written observed.Spec
	var errs [6]error
	change := observed.Change{Schema: k.Schema}
	c.older, errs[0] = older.newest(k)
	c.newer, errs[1] = newer.newest(k)
	c.live, errs[2] = live.newest(k)
	before, errs[3] = older.unmoved(k)
	written, errs[4] = newer.unmoved(k)
	change.Live, errs[5] = live.unmoved(k)
	if err := cmp.Or(errs[:]...); err != nil {
		return err
	}
	c.older, c.newer = defaulted(c.older, k.Schema), defaulted(c.newer, k.Schema)
	change.After, change.AtProvider = observed.SpecOf(c.newer), observed.AtProvider.In(c.live)
	c.enforced = change.Differences()
	change.Before = written
	moved := change.Differences()
	change.Before = before
	// What the newer manifest still has in initProvider is enforced with or without this change.
	c.gained = slices.DeleteFunc(change.Differences(), func(d observed.Difference) bool {
		return slices.ContainsFunc(moved, func(m observed.Difference) bool { return slices.Equal(d.Path, m.Path) })
	})

	c.oldParameters, c.newParameters = observed.SpecOf(c.older).Merged(), change.After.Merged()
	change.Before, change.After = observed.Spec{}, observed.Spec{ForProvider: c.newParameters}
	c.merged = change.Differences()
	return nil
}

// at returns the differences in a leaf, or in a list or block around it.
func at(leaf immutability.Leaf, differences []observed.Difference) []observed.Difference {
	return xslices.Filter(differences, func(d observed.Difference) bool { return touches(leaf, d) })
}

func touches(leaf immutability.Leaf, d observed.Difference) bool {
	path, pattern := d.Path[len(observed.ForProvider):].Names(), leaf.Path.Names()
	return path.StartsWith(pattern[:min(len(path), len(pattern))])
}

func verdictOf(differences []observed.Difference) (verdict observed.Verdict) {
	for _, d := range differences {
		verdict = max(verdict, d.Verdict())
	}
	return verdict
}

// compareGained covers what was ignored until now, though no value has changed: one
// that leaves initProvider, and the rest of the block, list or map that it makes.
func (c *comparison) compareGained() {
	for _, d := range c.gained {
		leaves := c.leavesOf(d)
		if !slices.ContainsFunc(leaves, func(leaf immutability.Leaf) bool { return !c.edited[leaf.Name()] }) {
			continue
		}
		name := nameOf(d, leaves)
		switch {
		case c.live != nil:
			c.differsFromLive(name, leaves, d)
		case c.wantsLive:
			c.mayChange(name, leaves...)
			c.note("%s is enforced from now on, and there is no live object to compare it with", name)
		default:
			c.note("%s is enforced from now on; pass --objects to compare it with the live value", name)
		}
	}
}

// leavesOf returns the leaves that a difference is in. In a whole block, those are the ones with a value, if any.
func (c *comparison) leavesOf(d observed.Difference) []immutability.Leaf {
	all := xslices.Filter(c.kind.Leaves, func(leaf immutability.Leaf) bool { return touches(leaf, d) })
	depth := len(d.Path[len(observed.ForProvider):].Names())
	set := xslices.Filter(all, func(leaf immutability.Leaf) bool {
		names := leaf.Path.Names()
		return immutability.Read(cmp.Or(d.Wanted, d.Live), names[min(depth, len(names)):]).Items != nil
	})
	if set == nil {
		return all
	}
	return set
}

// nameOf spells a difference's path as its leaf's is, or else as that of the list or block around the leaves.
func nameOf(d observed.Difference, leaves []immutability.Leaf) string {
	if len(leaves) == 1 && len(leaves[0].Path) <= len(d.Path)-len(observed.ForProvider) {
		return leaves[0].Name()
	}
	return anyItem(d.Path).String()
}

func anyItem(path fieldpath.Path) fieldpath.Path {
	path = slices.Clone(path)
	for i := range path {
		if path[i].IsItem() {
			path[i] = fieldpath.EveryItem
		}
	}
	return path
}

func (c *comparison) differsFromLive(name string, leaves []immutability.Leaf, d observed.Difference) {
	c.note("%s: %s", name, d.Problem())
	if d.Verdict() == observed.Differs {
		c.changes(name, leaves...)
	} else {
		c.mayChange(name, leaves...)
	}
	block := anyItem(d.Path[len(observed.ForProvider):])
	if block[len(block)-1].IsItem() {
		block = block[:len(block)-1]
	}
	if d.Reason != observed.Reordered && c.holdsLeaves(block) {
		c.suspectCount(block)
	}
}
