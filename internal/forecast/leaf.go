package forecast

import (
	"slices"

	"github.com/convgen/convgen/internal/immutability"
	"github.com/convgen/convgen/internal/jsontree"
)

// compareLeaf errs towards replace: a reviewer can dismiss a warning, and cannot
// see a missing one.
func (c *comparison) compareLeaf(leaf immutability.Leaf) {
	oldSpec, newSpec := c.older.Get("spec"), c.newer.Get("spec")
	before, after := leaf.Enforced(oldSpec), leaf.Enforced(newSpec)
	forces, live := c.layers.Forces(leaf.Path), c.liveValues(leaf)
	if !same(leaf, before, after) {
		c.explained[leaf.Path[0].Name] = true
	}
	// A value that was moved by hand between the two blocks is the same value.
	unchanged := same(leaf, before, after) || same(leaf, merged(leaf, oldSpec), merged(leaf, newSpec))
	gained := after.Without(merged(leaf, oldSpec))
	newlyEnforced := leaf.Enforced(c.newerBare.Get("spec")).Without(leaf.Enforced(c.olderBare.Get("spec")))
	c.compareReferences(leaf, forces, len(gained) > 0)
	switch {
	case unchanged:
		// Drift that was there before is not this change's doing, unless it lets the provider act on it.
		released := forces && len(after.Items) > 0 && mayReplace(c.newer) && (!mayReplace(c.older) || !c.oldLayers.Forces(leaf.Path))
		if (released || c.migrates && forces) && live.Contradicts(after.Items) || live.Contradicts(newlyEnforced) {
			c.found(leaf.Name(), forces)
			c.note("%s differs from the live value", leaf.Name())
		} else if released && c.live == nil {
			c.note("this lets the provider carry out a replacement that has been waiting; pass --objects to see whether one is")
		}
	case !forces || len(gained) == 0 && !before.ChangedTo(after):
		c.found(leaf.Name(), false)
	case len(live.Items) > 0 && !live.Contradicts(after.Items) && !slices.ContainsFunc(before.Without(after), func(item string) bool {
		return live.Shows(item) && !after.Shows(item)
	}):
		c.note("%s has that value already", leaf.Name())
	default:
		if c.found(leaf.Name(), true); len(before.Items) == 0 && c.live == nil {
			c.note("%s is newly set; pass --objects to see whether the resource has that value already", leaf.Name())
		}
	}
}

func (c *comparison) found(path string, forces bool) {
	if forces {
		c.replacements = appendNew(c.replacements, path)
	} else {
		c.updates = appendNew(c.updates, path)
	}
}

// liveValues prefers what the provider has observed to what the live object asks for.
func (c *comparison) liveValues(leaf immutability.Leaf) immutability.Values {
	if observed := immutability.Read(c.live.Get("status").Get("atProvider"), leaf.Path); len(observed.Items) > 0 {
		return observed
	}
	return leaf.Enforced(c.live.Get("spec"))
}

// merged is forProvider's values, or where it has none, initProvider's.
func merged(leaf immutability.Leaf, spec *jsontree.Node) immutability.Values {
	if values := leaf.Enforced(spec); len(values.Items) > 0 {
		return values
	}
	return immutability.Read(spec.Get("initProvider"), leaf.Path)
}

func same(leaf immutability.Leaf, a, b immutability.Values) bool {
	if leaf.Unordered {
		return slices.Equal(slices.Sorted(slices.Values(a.Items)), slices.Sorted(slices.Values(b.Items)))
	}
	return slices.Equal(a.Items, b.Items)
}
