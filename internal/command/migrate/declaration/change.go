package declaration

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// Change is what must happen to a value that the text does not show.
type Change struct {
	// Name is the value's in its block, and NewName is set if that changes. The outermost value has neither.
	Name, NewName string
	// Unwraps makes a list its first item, before Fields apply. Wraps makes a list of one, after them.
	Unwraps, Wraps bool
	// Fields change in the value, or with Each in all of its items or all of a map's values.
	Fields []*Change
	Each   bool
}

// Size counts the fields that change.
func (c *Change) Size() (count int) {
	if c.Unwraps || c.Wraps || c.NewName != "" {
		count++
	}
	for _, field := range c.Fields {
		count += field.Size()
	}
	return count
}

func (c *Change) String() string {
	const most = 5
	steps := c.steps("it")
	if len(steps) > most {
		steps = append(steps[:most], fmt.Sprintf("%d more", len(steps)-most))
	}
	return strings.Join(steps, ", and ")
}

func (c *Change) steps(path string) (steps []string) {
	if c.Unwraps {
		steps = append(steps, "replace "+path+" by its item")
	}
	for _, field := range c.Fields {
		steps = append(steps, field.steps(strings.TrimPrefix(path+"."+field.Name, "it."))...)
	}
	if c.Wraps {
		steps = append(steps, "make "+path+" a list of one")
	}
	if c.NewName != "" {
		steps = append(steps, "rename "+path+" to "+c.NewName)
	}
	return steps
}

// hidden collects what no Change can do to a value: a problem, and the fields that the new version lacks.
type hidden struct {
	*Upgrade
	// outline, if there is one, is the value at a path of so many segments.
	outline *Node
	depth   int
	problem string
	dropped []fieldpath.Path
}

// change returns nil if the value stays as it is.
func (h *hidden) change(path fieldpath.Path) *Change {
	if h.problem != "" || h.keeps(path) && !h.wraps(path) {
		return nil
	}
	old, trip := h.Old.Exactly(path), h.Trip(path)
	c, inner := &Change{Unwraps: h.unwraps(path), Wraps: h.wraps(path)}, path
	switch {
	case trip.IsInput():
		h.problem = fmt.Sprintf("a rule computes other fields from %s in %s", path, h.To.Version)
	case h.keeps(path):
	case old.IsList() || old.IsMap():
		inner, c.Each = path.Item(0), !c.Unwraps
		if old.IsMap() {
			inner = path.Child("*")
		}
		fallthrough
	default:
		c.Fields = h.fields(inner, nil)
	}
	if c.Size() == 0 {
		return nil
	}
	return c
}

func (h *hidden) translates() {
	h.problem = cmp.Or(h.problem, fmt.Sprintf("%s becomes other values in %s", singlePolicy, policies))
}

func (h *hidden) wraps(path fieldpath.Path) bool {
	_, wraps := h.place(path)
	return wraps
}

// fields returns the changes in a block, of the fields that are named or else of all.
func (h *hidden) fields(block fieldpath.Path, names []string) (changes []*Change) {
	old := h.Old.Exactly(block)
	if h.keeps(block) {
		return nil
	}
	if !old.IsObject() || old.IsMap() {
		h.problem = cmp.Or(h.problem, fmt.Sprintf("%s has another type or spelling in %s", block, h.To.Version))
		return nil
	}
	if names == nil {
		names = old.Names()
	}
	for _, name := range names {
		if c := h.field(block.Child(name)); c != nil {
			changes = append(changes, c)
		}
	}
	return changes
}

func (h *hidden) field(path fieldpath.Path) *Change {
	last := len(path) - 1
	to, _ := h.place(path)
	switch trip := h.Trip(path); {
	case trip.Default != nil || !h.mayHave(path): // a list's key that the way back fills in is seldom written
		return nil
	case trip.IsInput():
	case h.isTranslated(path):
		h.translates()
		return nil
	case h.Old.Exactly(path) != nil && h.New.Exactly(to) == nil && !h.anyMoves(path):
		h.dropped = append(h.dropped, path)
		return nil
	case !slices.Equal(to[:len(to)-1], h.Trip(path[:last]).To):
		h.problem = cmp.Or(h.problem, fmt.Sprintf("%s moves to %s", path, to))
		return nil
	}
	c, name := h.change(path), to[len(to)-1].Name
	if c == nil && name == path[last].Name {
		return nil
	}
	c = cmp.Or(c, &Change{})
	c.Name = path[last].Name
	if name != c.Name {
		c.NewName = name
	}
	return c
}

// mayHave cannot tell for the path into a map, which stands for every key.
func (h *hidden) mayHave(path fieldpath.Path) bool {
	return slices.Contains(path, fieldpath.Segment{Name: "*"}) || h.outline.mayHave(path[h.depth:])
}

// anyMoves reports whether the new version has a place for anything in a block.
func (u *Upgrade) anyMoves(block fieldpath.Path) bool {
	return slices.ContainsFunc(u.Old.Exactly(block).Paths(), func(path fieldpath.Path) bool {
		return u.New.Exactly(u.Trip(block.With(path...)).To) != nil
	})
}
