package manifest

import (
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/model/validation"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// keepingDefaults returns the upgrade of the manifest with those old defaults written out that its meaning needs.
// They go in before the conversion, so that every check treats them like the user's own values.
func (u *upgrade) keepingDefaults() (*upgrade, error) {
	if u.from == u.target {
		return u, nil
	}
	c, err := validation.Between(u.API, u.from, u.target)
	if err != nil {
		return u, nil //nolint:nilerr // validate reports it
	}
	pinned, err := c.PinDefaults(u.original, u.result, u.resultOf)
	next := u
	if err == nil && pinned.Pins != nil {
		next, err = newUpgrade(u.kind, u.from, pinned.Object)
	}
	if err != nil {
		return nil, err
	}
	next.written, next.pins, next.defaults = u.original, pinned.Pins, pinned.Differences
	next.problems = slices.DeleteFunc(next.problems, func(p problem) bool { return next.isPinned(p.path) })
	return next, nil
}

func (u *upgrade) resultOf(object *jsontree.Node) (*jsontree.Node, error) {
	other, err := newUpgrade(u.kind, u.from, object)
	if err != nil {
		return nil, err
	}
	return other.result, nil
}

// isPinned reports whether only a pin gives the original a path.
func (u *upgrade) isPinned(path fieldpath.Path) bool {
	return u.pins != nil && path.In(u.written) == nil && path.In(u.original) != nil
}

// openDefaults returns the differences that remain. One that a patch may settle is a warning.
func (u *upgrade) openDefaults(m validation.Manifest) []validation.Problem {
	problems := slices.Clone(u.defaults)
	for i, p := range problems {
		if p.IsError() && p.At.In(u.result) == nil &&
			(m.Incomplete || slices.ContainsFunc(m.Patched, p.At.StartsWith)) {
			problems[i].Finding = p.AsWarning()
			problems[i].Problem = "unless a patch sets it, " + p.Problem
		}
	}
	return problems
}

// checkPatchedDefaults finds the defaults in the blocks that a patch makes or replaces. A pin in the base
// would make such a block when the patch is skipped, or be replaced with it.
func (e *editor) checkPatchedDefaults(c validation.Conversion, u *upgrade, patches []patch) {
	var known []fieldpath.Path
	for _, p := range u.defaults {
		known = append(known, p.At)
	}
	for _, p := range patches {
		field := narrowed(u.schemaAt(u.from, p.from), p.gives)
		if !p.writes || field == nil || !isContent(p.from) ||
			field.IsScalar() && p.from[:len(p.from)-1].In(u.written) != nil {
			continue
		}
		value := emptyBlocks(field)
		before, errBefore := p.apply(u.written, p.from, value)
		pinned, errPinned := p.apply(u.original, p.from, value)
		if errBefore != nil || errPinned != nil {
			continue // it never worked
		}
		differences, _ := c.CompareDefaults(before, pinned, u.resultOf) // the dry run reports what does not convert
		for _, d := range differences {
			isKnown := func(path fieldpath.Path) bool { return slices.Equal(path, d.At) }
			isPatched := func(q patch) bool { return q.writes && slices.Equal(q.to, d.At) }
			if !slices.ContainsFunc(known, isKnown) && !slices.ContainsFunc(patches, isPatched) {
				known, d.Problem = append(known, d.At), p.text+": with this patch, "+d.At.String()+": "+d.Problem
				e.report(p.at, d.Finding)
			}
		}
	}
}

// emptyBlocks returns the value of a type that leaves the most to defaults.
func emptyBlocks(n *schema.Node) *jsontree.Node {
	switch {
	case n.IsList():
		return jsontree.NewArray(emptyBlocks(n.Items))
	case n.IsObject():
		block := jsontree.NewObject()
		for _, name := range n.Names() {
			if field := n.Field(name); !field.Element().IsScalar() && field.Props.Default == nil {
				block.Set(name, emptyBlocks(field))
			}
		}
		if n.IsMap() && !n.Element().IsScalar() {
			block.Set("key", emptyBlocks(n.Others))
		}
		return block
	}
	return probe{flag: true}.of(n)
}
