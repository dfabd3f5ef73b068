package celrule

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// Removed are the fields that leave spec.initProvider, by their full paths.
type Removed []fieldpath.Path

// blockDepth is the length of the paths spec.forProvider and spec.initProvider.
const blockDepth = 2

var otherBlock = map[string]string{"forProvider": "initProvider", "initProvider": "forProvider"}

// Counterpart turns a path in initProvider into that in forProvider, and the
// reverse. It returns any other path as it is.
func Counterpart(path fieldpath.Path) fieldpath.Path {
	if len(path) < blockDepth || path[0].Name != "spec" || otherBlock[path[1].Name] == "" {
		return path
	}
	other := slices.Clone(path)
	other[1].Name = otherBlock[path[1].Name]
	return other
}

// Covers reports whether a path is that of a removed field, or of something in one.
func (r Removed) Covers(path fieldpath.Path) bool {
	return slices.ContainsFunc(r, func(field fieldpath.Path) bool { return within(path, field) })
}

// Affects reports whether the move can change the value at a path, in either block.
func (r Removed) Affects(path fieldpath.Path) bool {
	return r.Overlaps(path) || r.Overlaps(Counterpart(path))
}

// Overlaps is Covers, but also true of the blocks around a removed field.
func (r Removed) Overlaps(path fieldpath.Path) bool {
	return slices.ContainsFunc(r, func(field fieldpath.Path) bool { return within(path, field) || within(field, path) })
}

func (r Removed) namedBy(expression *rule) fieldpath.Path {
	for _, u := range expression.uses() {
		if r.Covers(u.path) {
			return u.path
		}
		// A block that goes through a function can come out anywhere, so there the field's name must do.
		for _, field := range r {
			if u.kind == value && within(field, u.path) && expression.selectsFromResult(field[len(field)-1].Name) {
				return field
			}
		}
	}
	return nil
}

// checkWholeBlocks refuses a use of a whole block that loses a field: it would
// still compile, and no longer see that field.
func (r Removed) checkWholeBlocks(uses []use) error {
	for _, u := range uses {
		inInitProvider := len(u.path) >= blockDepth
		if r.Overlaps(u.path) && (u.kind == value || u.kind == unchanged && inInitProvider) {
			return fmt.Errorf("it uses %s as a whole, which loses fields", cmp.Or(u.path.String(), "the object"))
		}
	}
	return nil
}

// changes reports whether a use can give another result after the move. The
// blocks and lists around a removed field stay in initProvider.
func (r Removed) changes(u use) bool {
	return r.Covers(u.path) || u.kind != unchanged && len(u.path) >= blockDepth && r.Overlaps(Counterpart(u.path))
}

// within reports whether a path can lead to a block or into it. A wildcard matches any segment.
func within(path, block fieldpath.Path) bool {
	return len(path) >= len(block) && slices.EqualFunc(path[:len(block)], block, func(a, b fieldpath.Segment) bool {
		return a == b || a.Kind != fieldpath.Field || b.Kind != fieldpath.Field
	})
}
