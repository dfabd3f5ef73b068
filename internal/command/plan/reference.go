package plan

import (
	"slices"

	"github.com/convgen/convgen/internal/crossplane/immutability"
	"github.com/convgen/convgen/internal/crossplane/observed"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// targets are what one of a leaf's references points at, through all the lists on the way.
type targets struct {
	all []string
	// deciding lacks those beside a value, which is not resolved again. always has those that overwrite one.
	deciding, always []string
}

func targetsIn(block *jsontree.Node, leaf immutability.Leaf, reference string) (t targets) {
	for _, holder := range leaf.Holders(block) {
		hasValue := immutability.Read(holder, leaf.Path[len(leaf.Path)-1:]).Items != nil
		always := immutability.ResolvesAlways(holder, fieldpath.Of(reference))
		for _, item := range (immutability.Leaf{Path: fieldpath.Of(reference, "name")}).Holders(holder) {
			target := item.Clone()
			if target.Kind() == jsontree.Object {
				target.Set("policy", nil)
			}
			t.all = append(t.all, target.Canonical())
			if always || !hasValue {
				t.deciding = append(t.deciding, target.Canonical())
			}
			if always {
				t.always = append(t.always, target.Canonical())
			}
		}
	}
	return t
}

func exceeds(some []string, others ...[]string) bool {
	known := slices.Concat(others...)
	return slices.ContainsFunc(some, func(target string) bool { return !slices.Contains(known, target) })
}

// compareReferences finds the Refs and Selectors that can give a leaf another value.
// One that gives way to a written value is left to the comparison of values.
func (c *comparison) compareReferences(leaf immutability.Leaf, gainedValue bool) {
	older, newer, newSpec := observed.SpecOf(c.older), observed.SpecOf(c.newer), c.newer.Get("spec")
	for _, path := range leaf.References {
		field, name := path[len(path)-1].Name, immutability.Leaf{Path: path}.Name()
		before, initial := targetsIn(older.ForProvider, leaf, field), targetsIn(older.InitProvider, leaf, field)
		after := targetsIn(newer.ForProvider, leaf, field)
		if !slices.Equal(before.all, after.all) {
			c.explained[path[0].Name] = true
		}
		switch {
		case exceeds(after.always, before.always, initial.always):
			c.edited[leaf.Name()] = true
			c.changes(name, leaf)
			c.note("%s is resolved again, and overwrites the live value", name)
		case exceeds(after.deciding, before.deciding, initial.deciding):
			c.edited[leaf.Name()] = true
			c.changes(name, leaf)
			if after.always == nil {
				c.note("%s counts only once the resolved value is removed from the live object, "+
					"or with policy.resolve Always", name)
			}
		case exceeds(before.deciding, after.all) && !gainedValue:
			if isListThatShrinks := after.all != nil || leaf.Enforced(newSpec).Items != nil; isListThatShrinks {
				c.changes(name, leaf)
			} else {
				c.updates.add(name)
			}
		case exceeds(targetsIn(newer.InitProvider, leaf, field).deciding, initial.deciding, before.deciding) &&
			after.all == nil && leaf.Enforced(newSpec).Items == nil:
			c.mayChange(observed.InitProvider.With(path...).String(), leaf)
			c.note(initProviderNote)
		}
	}
}
