package plan

import (
	"slices"

	"github.com/convgen/convgen/internal/crossplane/immutability"
	"github.com/convgen/convgen/internal/crossplane/observed"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// changes records that the value at a path, which holds these leaves, is another one.
func (c *comparison) changes(path string, leaves ...immutability.Leaf) {
	isSure := slices.ContainsFunc(leaves, func(leaf immutability.Leaf) bool {
		return c.layers.Forces(leaf.Path) && !c.kind.IsNormalized(leaf.Path) && !c.kind.IsConditional(leaf.Path)
	})
	if isSure {
		c.replacements.add(path)
		return
	}
	c.updates.add(path)
	for _, leaf := range leaves {
		if c.layers.Forces(leaf.Path) && !c.kind.IsConditional(leaf.Path) {
			c.replacements.suspect(path)
			c.note("Terraform may take both values of %s for the same", leaf.Name())
		}
	}
	c.suspectConditions(path, leaves...)
}

// mayChange records that it may be.
func (c *comparison) mayChange(path string, leaves ...immutability.Leaf) {
	if len(c.layers.Select(leaves)) > 0 {
		c.replacements.suspect(path)
	} else {
		c.updates.suspect(path)
	}
	c.suspectConditions(path, leaves...)
}

// suspectConditions covers the leaves where the resource's own code decides on a replacement.
func (c *comparison) suspectConditions(path string, leaves ...immutability.Leaf) {
	for _, leaf := range leaves {
		switch {
		case c.isExempt(leaf.Path):
		case c.kind.IsConditional(leaf.Path):
			c.replacements.suspect(path)
			c.note("Terraform replaces the resource for some changes to %s", leaf.Name())
		case c.kind.Undetermined != "" && !c.layers.Forces(leaf.Path):
			c.replacements.suspect(path)
			c.note("any field may force a replacement: %s", c.kind.Undetermined)
		}
	}
}

// canReplace reports whether a change to a leaf can take a replacement.
func (c *comparison) canReplace(leaf immutability.Leaf) bool {
	isConditional := c.kind.IsConditional(leaf.Path) || c.kind.Undetermined != ""
	return c.layers.Forces(leaf.Path) || isConditional && !c.isExempt(leaf.Path)
}

func (c *comparison) isExempt(path fieldpath.Path) bool {
	exempts := func(layer immutability.Layer) bool { return layer.Exempt.Covers(path) }
	return !c.layers.Forces(path) && slices.ContainsFunc(c.layers, exempts)
}

// compareCounts finds the blocks that gain or lose an item, where that alone may force a replacement.
func (c *comparison) compareCounts(path fieldpath.Path, older, newer, live *jsontree.Node) {
	for _, name := range c.kind.Schema.At(observed.ForProvider.With(path...)).Names() {
		before, after, seen := asList(older.Get(name)), asList(newer.Get(name)), asList(live.Get(name))
		block := path.Child(name)
		if before.Len()+after.Len() == 0 || !c.holdsLeaves(block) {
			continue
		}
		if before.Len() != after.Len() && (seen.Len() == 0 || seen.Len() != after.Len()) {
			c.suspectCount(block)
		}
		if c.kind.Schema.At(observed.ForProvider.With(block...)).IsList() {
			block = block.With(fieldpath.EveryItem)
		}
		for i := range max(before.Len(), after.Len()) {
			c.compareCounts(block, before.Item(i), after.Item(i), seen.Item(i))
		}
	}
}

func (c *comparison) suspectCount(block fieldpath.Path) {
	if name := (immutability.Leaf{Path: block}).Name(); c.kind.IsCounted(block) && !c.isExempt(block) {
		c.replacements.suspect(name)
		c.note("Terraform may replace the resource when %s gains or loses an item", name)
	}
}

func (c *comparison) holdsLeaves(block fieldpath.Path) bool {
	return slices.ContainsFunc(c.kind.Leaves, func(leaf immutability.Leaf) bool {
		return len(leaf.Path) > len(block) && leaf.Path.StartsWith(block)
	})
}

// asList takes an object as a list of one, as Terraform does.
func asList(block *jsontree.Node) *jsontree.Node {
	if block.Kind() == jsontree.Object {
		return jsontree.NewArray(block)
	}
	return block
}
