package generate

import (
	"go/types"
	"slices"

	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/shape"
	"github.com/convgen/convgen/pkg/conversion"
)

// addRename reports false unless the field stays in its block, and each of its names is in one version only.
// The other steps must be in the tree. They know the field by its newer name.
func (t *stepTree) addRename(rename *conversion.Rename, older, newer *shape.Shape) bool {
	in, _ := fieldpath.Parse(rename.In) // the planner wrote it
	was, is := older.At(in), shapeAt(newer, in)
	if rename.Late || was == nil || is == nil ||
		slices.ContainsFunc(in, func(s fieldpath.Segment) bool { return s.Kind == fieldpath.Index }) {
		return false
	}
	for is.Items != nil {
		is = is.Items
	}
	if was.Fields[rename.From] == nil || was.Member(rename.To) != nil ||
		is.Fields[rename.To] == nil || is.Member(rename.From) != nil {
		return false
	}
	for _, segment := range in {
		if segment.Kind == fieldpath.Field {
			if t = t.grow(segment.Name); t.stash != nil || t.leaves {
				return false
			}
		}
	}
	hasSteps := t.child(rename.From) != nil
	from, to := t.grow(rename.From), t.grow(rename.To)
	if hasSteps || to.stash != nil || to.leaves || to.olderName != "" {
		return false
	}
	from.newerName, to.olderName = rename.To, rename.From
	return true
}

// renamed returns a field's name in the target version, and its steps.
func (t *stepTree) renamed(name string) (string, *stepTree) {
	switch step := t.child(name); {
	case step != nil && step.newerName != "":
		return step.newerName, t.child(step.newerName)
	case step != nil && step.olderName != "":
		return step.olderName, step
	default:
		return name, step
	}
}

// shapeAt follows a path through lists, with or without an index for them.
func shapeAt(s *shape.Shape, path fieldpath.Path) *shape.Shape {
	for _, segment := range path {
		for s != nil && s.Items != nil {
			s = s.Items
		}
		if s != nil && (segment.Kind == fieldpath.Field || segment.Kind == fieldpath.AnyKey) {
			s = s.Child(segment)
		}
	}
	return s
}

var castable = map[shape.Type]types.BasicKind{
	shape.String: types.String, shape.Bool: types.Bool,
	shape.Int32: types.Int32, shape.Int: types.Int64, shape.Number: types.Float64,
}

// cast reports false unless both are optional scalars that hold just what their versions allow.
func (e *emitter) cast(dst, src value, shapes [2]*shape.Shape) (string, bool) {
	values := [2]value{src, dst}
	if e.down {
		values = [2]value{dst, src}
	}
	for i, s := range shapes {
		if s == nil || !types.Identical(values[i].t, types.NewPointer(types.Typ[castable[s.Type]])) {
			return "", false
		}
	}
	return callTyped("Cast", "hop", src.code, dst.address()), true
}
