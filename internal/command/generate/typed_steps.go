package generate

import (
	"cmp"

	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/shape"
	"github.com/convgen/convgen/pkg/conversion"
)

// stepTree holds a hop's steps by the names on their paths. Nil has no steps.
type stepTree struct {
	path     string
	repeated bool // inside a list or map of both versions
	stash    *conversion.Stash
	unwrap   *conversion.Unwrap
	// translated is a cast or a map. A cast has the field's older and newer type.
	translated bool
	cast       [2]*shape.Shape
	// A renamed field has a node under each name, which has the other.
	olderName, newerName string
	// leaves is a field that the move takes, and move the step, at its parent.
	leaves   bool
	move     *conversion.MovedField
	children map[string]*stepTree
}

// newStepTree reports false if the hop is the engine's for every object.
func newStepTree(hop conversion.Hop, older, newer *shape.Shape) (*stepTree, bool) {
	root := new(stepTree)
	for _, step := range hop.Steps {
		switch {
		case step.Unwrap != nil:
			root.at(step.Unwrap.Path).unwrap = step.Unwrap
		case step.Stash != nil:
			root.at(step.Stash.Path).stash = step.Stash
		case step.Cast != nil:
			path, _ := fieldpath.Parse(step.Cast.Path)
			field := root.at(step.Cast.Path)
			field.translated, field.cast = true, [2]*shape.Shape{shapeAt(older, path), shapeAt(newer, path)}
		case step.Map != nil:
			root.at(step.Map.Path).translated = true
		case step.Move != nil && step.Move.In == "spec" &&
			step.Move.From == "initProvider" && step.Move.To == "forProvider":
			spec := root.at(step.Move.In)
			spec.move = &step.Move.MovedField
			spec.markLeaving(*spec.move)
		case step.Rename == nil:
			return nil, false
		}
	}
	for _, step := range hop.Steps {
		if step.Rename != nil && !root.addRename(step.Rename, older, newer) {
			return nil, false
		}
	}
	return root, true
}

func (t *stepTree) at(text string) *stepTree {
	path, _ := fieldpath.Parse(text) // the planner wrote it
	repeated := false
	for i, segment := range path {
		if segment.Kind != fieldpath.Field {
			repeated = true
			continue
		}
		t = t.grow(segment.Name)
		t.path, t.repeated = path[:i+1].String(), repeated
	}
	return t
}

func (t *stepTree) grow(name string) *stepTree {
	if t.children == nil {
		t.children = map[string]*stepTree{}
	}
	if t.children[name] == nil {
		t.children[name] = new(stepTree)
	}
	return t.children[name]
}

func (t *stepTree) child(name string) *stepTree {
	if t == nil {
		return nil
	}
	return t.children[name]
}

func (t *stepTree) markLeaving(field conversion.MovedField) {
	child, inner := t.grow(field.From), &field
	for inner.Items != nil || inner.Values != nil && inner.Fields == nil {
		inner = cmp.Or(inner.Items, inner.Values)
	}
	child.leaves = field.Whole || inner.Fields == nil
	if !child.leaves {
		for _, member := range inner.Fields {
			child.markLeaving(member)
		}
	}
	for _, member := range field.With {
		t.markLeaving(member)
	}
}
