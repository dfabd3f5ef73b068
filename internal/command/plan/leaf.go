package plan

import (
	"slices"

	"github.com/convgen/convgen/internal/crossplane/immutability"
	"github.com/convgen/convgen/internal/crossplane/observed"
	"github.com/convgen/convgen/internal/support/xslices"
)

const initProviderNote = "upjet applies a change in initProvider to a Framework resource, and ignores most for others"

// compareLeaf errs towards replace: a reviewer can dismiss a warning, and cannot
// see a missing one.
func (c *comparison) compareLeaf(leaf immutability.Leaf) {
	before, after := leaf.Enforced(c.older.Get("spec")), leaf.Enforced(c.newer.Get("spec"))
	oldMerged, newMerged := immutability.Read(c.oldParameters, leaf.Path), immutability.Read(c.newParameters, leaf.Path)
	if !same(leaf, before, after) {
		c.explained[leaf.Path[0].Name] = true
	}
	gained := after.Without(oldMerged)
	c.compareReferences(leaf, len(gained) > 0)
	switch {
	case same(leaf, oldMerged, newMerged): // a value that was moved by hand between the two blocks is the same value
		c.compareDrift(leaf, after)
	case same(leaf, before, after):
		c.compareInitial(leaf, oldMerged, newMerged)
	case len(gained) == 0 && !before.ChangedTo(after):
		c.edited[leaf.Name()] = true
		c.updates.add(leaf.Name())
		c.suspectConditions(leaf.Name(), leaf)
	default:
		c.edited[leaf.Name()] = true
		c.compareEdit(leaf, before, after)
	}
}

// compareDrift takes a leaf that keeps its value. Drift that was there before is not
// this change's doing, unless it lets the provider act on it.
func (c *comparison) compareDrift(leaf immutability.Leaf, values immutability.Values) {
	if len(values.Items) == 0 || !c.layers.Forces(leaf.Path) {
		return
	}
	released := mayReplace(c.newer) && (!mayReplace(c.older) || !c.oldLayers.Forces(leaf.Path))
	if c.live == nil {
		if released {
			c.note("this lets the provider carry out a replacement that has been waiting; " +
				"pass --objects to see whether one is")
		}
		return
	}
	// A normalized value may never have been spelled as the live one is.
	migrates := c.migrates && !c.kind.IsNormalized(leaf.Path) && c.liveValues(leaf).Contradicts(values.Items)
	for _, d := range at(leaf, c.enforced) {
		if d.Verdict() == observed.Differs && (released || migrates) {
			c.differsFromLive(leaf.Name(), []immutability.Leaf{leaf}, d)
		}
	}
	if released && leaf.Schema.IsMap() && values.Contradicts(c.liveValues(leaf).Items) {
		c.mayChange(leaf.Name(), leaf)
		c.note("the live %s has other keys or values, so a replacement may be waiting", leaf.Name())
	}
}

// compareInitial takes a leaf that has changed only in initProvider. A CRD does not show which client reads it.
func (c *comparison) compareInitial(leaf immutability.Leaf, before, values immutability.Values) {
	name := observed.InitProvider.With(leaf.Path...).String()
	switch {
	case len(values.Items) == 0 && c.live != nil: // compareGained sees whether the resource has a value to lose
		return
	case len(values.Items) == 0:
		c.updates.suspect(name)
		c.note("%s is no longer ignored, so Terraform may unset it", name)
	case len(at(leaf, c.merged)) == 0 && c.showsEdit(leaf, before, values):
		c.note("%s has that value already", name)
	default:
		c.mayChange(name, leaf)
		c.note(initProviderNote)
	}
	c.edited[leaf.Name()] = true
}

// compareEdit takes a leaf that forProvider has another value of.
func (c *comparison) compareEdit(leaf immutability.Leaf, before, after immutability.Values) {
	differences := at(leaf, c.enforced)
	isLive := len(differences) == 0 && c.showsEdit(leaf, before, after)
	isUnreported := slices.ContainsFunc(differences, func(d observed.Difference) bool {
		return d.Reason == observed.Unreported
	})
	switch {
	case !c.canReplace(leaf), isLive && !c.layers.Forces(leaf.Path):
		c.updates.add(leaf.Name())
	case isLive:
		c.note("%s has that value already", leaf.Name())
	case c.live != nil && !isUnreported && verdictOf(differences) == observed.CannotTell:
		c.differsFromLive(leaf.Name(), []immutability.Leaf{leaf}, differences[0])
	default:
		c.changes(leaf.Name(), leaf)
		if len(before.Items) == 0 && c.live == nil {
			c.note("%s is newly set; pass --objects to see whether the resource has that value already", leaf.Name())
		}
	}
}

// showsEdit reports whether the live object has the new values, and none of those that went. That no
// difference is found does not show it: package observed skips secrets, and keys that the live spec has.
func (c *comparison) showsEdit(leaf immutability.Leaf, before, after immutability.Values) bool {
	live := c.liveValues(leaf)
	stays := func(item string) bool { return live.Shows(item) && !after.Shows(item) }
	return len(live.Items) > 0 && !live.Contradicts(after.Items) && !slices.ContainsFunc(before.Without(after), stays)
}

// liveValues prefers what the provider has observed to what the live object asks for.
func (c *comparison) liveValues(leaf immutability.Leaf) immutability.Values {
	if values := immutability.Read(observed.AtProvider.In(c.live), leaf.Path); len(values.Items) > 0 {
		return values
	}
	return leaf.Enforced(c.live.Get("spec"))
}

func same(leaf immutability.Leaf, a, b immutability.Values) bool {
	if leaf.Unordered {
		return slices.Equal(xslices.Sorted(a.Items), xslices.Sorted(b.Items))
	}
	return slices.Equal(a.Items, b.Items)
}
