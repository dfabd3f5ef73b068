package rewrite

import (
	"slices"

	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// anchors are what each name stands for, at the place that the new text has reached.
type anchors map[string]*jsontree.Node

// resolve keeps each alias and merge that still gives what is wanted. The
// others are written out.
func (a anchors) resolve(d *draft) {
	if d.alias != nil {
		if value := a[d.alias.target.anchor]; value != nil && jsontree.Equal(value, d.want) {
			*d = draft{want: d.want, alias: d.alias, keepsAlias: true}
			return
		}
	}
	delete(a, d.anchor) // inside, the name would stand for the value itself
	for i := 0; i < len(d.slots); i++ {
		s, stays := d.slots[i], true
		if s.from != nil && s.from.merges {
			stays = a.keepMerge(d, i)
		}
		if stays {
			a.resolve(s.value)
		} else {
			d.slots = slices.Delete(d.slots, i, i+1)
			i--
		}
	}
	if d.anchor != "" {
		a[d.anchor] = d.want
	}
}

// keepMerge reports whether the << in a slot can stay, and if so removes the slots that it supplies.
func (a anchors) keepMerge(d *draft, at int) bool {
	merge, supplied := d.slots[at], jsontree.NewObject()
	drafts := []*draft{merge.value}
	if merge.from.value.kind == sequence && !merge.value.whole {
		drafts = xslices.Map(merge.value.slots, func(item *slot) *draft { return item.value })
	}
	for _, source := range slices.Backward(drafts) {
		if source.alias != nil {
			source.want = a[source.alias.target.anchor]
		}
		if source.want.Kind() != jsontree.Object {
			return false
		}
		for name, value := range source.want.Members() {
			supplied.Set(name, value)
		}
	}
	for name := range supplied.Members() {
		// Parsers differ on whether << overrides the keys above it.
		if slices.IndexFunc(d.slots, func(s *slot) bool { return s.name == name }) < at {
			return false
		}
	}
	d.slots = slices.DeleteFunc(d.slots, func(s *slot) bool {
		return s != merge && (s.copied || s.from == nil) && jsontree.Equal(supplied.Member(s.name), s.value.want)
	})
	return true
}
