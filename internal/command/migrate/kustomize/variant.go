package kustomize

import (
	"slices"

	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// variant is a patch's body, or a replacement's paths, for some of its objects.
type variant struct {
	content *jsontree.Node
	origins rewrite.Origins
}

// current returns a use's steps, for an object that migrates or for one that stays.
func (u *use) current() []step {
	if u.object.Moves {
		return u.steps
	}
	return xslices.Map(u.steps, func(s step) step { return step{s.old, s.patched, s.old, s.patched, nil} })
}

// nextAPIVersion is the object's after the run.
func (u *use) nextAPIVersion() string {
	if u.object.Moves {
		return u.object.nextAPIVersion
	}
	return u.object.apiVersion
}

// variants returns the forms that would do for one use, the best first.
func (u *use) variants() []*variant {
	steps, content := u.current(), u.content()
	switch {
	case steps == nil && u.ByName:
		content.Set("apiVersion", jsontree.NewString(u.nextAPIVersion()))
		fallthrough
	case steps == nil || !u.object.Moves || slices.ContainsFunc(steps, step.changesVersion):
		return []*variant{{content: content}}
	case u.Body == "":
		return xslices.Filter([]*variant{steps[0].fieldVariant(u.Patch)}, func(v *variant) bool { return v != nil })
	case content.Kind() == jsontree.Array:
		return []*variant{jsonVariant(content, steps)}
	}
	return []*variant{steps[0].mergeVariant(content, true), steps[0].mergeVariant(content, false)}
}

// fits reports whether a variant does to the migrated object what the patch did to the old one, on the model.
func (u *use) fits(v *variant) bool {
	steps := u.current()
	switch {
	case u.ByName && v.content.Get("apiVersion").Text() != u.nextAPIVersion():
		return false
	case steps == nil:
		return true
	case u.Body == "":
		own := steps[0].fieldVariant(u.Patch)
		return own != nil && jsontree.Equal(own.content, v.content)
	}
	got, err := apply(v.content, steps[0].from)
	return err == nil && differences(nil, got, steps[len(steps)-1].to) == nil
}

// mostTries bounds the uses whose own variants are tried on the others, which keeps the work linear.
const mostTries = 8

// commonVariant returns one that fits all of some uses, or nil.
func commonVariant(uses []*use) *variant {
	tried := map[string]bool{}
	var merging *variant
	next := xslices.Find(uses, func(u *use) bool { return u.object.Moves && u.steps != nil })
	if next == nil {
		next = uses[0]
	}
	for range mostTries {
		first := next
		for i, v := range first.variants() {
			if i == 1 && merging == nil {
				merging = v
			}
			if tried[v.content.String()] {
				continue
			}
			tried[v.content.String()] = true
			misfit := xslices.Find(uses, func(u *use) bool { return !u.fits(v) })
			if misfit == nil {
				return v
			}
			next = misfit
		}
		if next == first {
			break
		}
	}
	if merging == nil {
		return nil
	}
	for _, u := range uses { // each object may need a null of its own
		if steps := u.current(); steps != nil {
			steps[0].repairMerge(merging.content)
		}
	}
	if slices.ContainsFunc(uses, func(u *use) bool { return !u.fits(merging) }) {
		return nil
	}
	return merging
}

// assignVariants gives each use a variant: the same to all if it can, else to all of a kind, else to each object.
// A use for which there is none is missing. Equal variants are identical.
func assignVariants(uses []*use, old *variant) map[*use]*variant {
	assigned, known := map[*use]*variant{}, map[string]*variant{old.content.Content(): old}
	var assign func(uses []*use, keys ...func(*use) identity)
	assign = func(uses []*use, keys ...func(*use) identity) {
		if v := commonVariant(uses); v != nil {
			if known[v.content.Content()] == nil {
				known[v.content.Content()] = v
			}
			for _, u := range uses {
				assigned[u] = known[v.content.Content()]
			}
		} else if len(keys) > 0 {
			groups := xslices.GroupBy(uses, keys[0])
			for _, key := range xslices.Unique(xslices.Map(uses, keys[0])) {
				assign(groups[key], keys[1:]...)
			}
		}
	}
	if len(uses) > 0 {
		assign(uses,
			func(u *use) identity { return identity{group: u.object.id.group, kind: u.object.id.kind} },
			func(u *use) identity { return u.object.id })
	}
	return assigned
}
