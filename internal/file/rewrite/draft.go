package rewrite

import (
	"cmp"
	"math"
	"slices"

	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// draft is a value of the new text.
type draft struct {
	want *jsontree.Node
	// from is the syntax to follow, if there is any.
	from *node
	// copied says that from's comments and anchors are not this draft's to write.
	copied bool
	// whole says that from's text serves as it is, so there are no slots.
	whole  bool
	anchor string
	// alias stood here. keepsAlias says that it still means what is wanted.
	alias      *node
	keepsAlias bool

	slots []*slot
	// notes are comments from entries that are gone, for after the last slot.
	notes []string
}

// slot is an entry of the new text.
type slot struct {
	name   string
	from   *entry
	copied bool
	value  *draft
	// notes are comments from entries that are gone, and below those from inside the old value.
	notes, below []string
}

type drafter struct {
	root    *node
	origins Origins
	// reserved are the entries that origins name, and touched the paths at and around their targets.
	reserved map[*entry]bool
	touched  map[string]bool
	used     map[*entry]bool
}

func newDraft(s *syntax, want *jsontree.Node, origins Origins) *draft {
	b := drafter{
		root: s.root, origins: origins,
		reserved: map[*entry]bool{}, touched: map[string]bool{}, used: map[*entry]bool{},
	}
	for target, source := range origins {
		if at := b.find(source); !at.borrowed {
			b.reserved[at.entry] = true
		}
		path, _ := fieldpath.Parse(target) // one that does not parse matches nothing
		for end := range path {
			b.touched[path[:end].String()] = true
		}
	}
	root := b.draft(want, nil, place{value: s.root})
	anchors{}.resolve(root)
	moveComments(s.root, root)
	return root
}

func (b *drafter) find(path fieldpath.Path) place {
	at := place{value: b.root}
	for _, segment := range path {
		at = at.child(segment)
	}
	return at
}

func (b *drafter) draft(want *jsontree.Node, path []byte, at place) *draft {
	d := &draft{want: want}
	if at.value != nil && at.value.kind == alias {
		d.alias = at.value
	}
	at = at.resolved()
	unwraps := at.value != nil && at.value.kind == sequence && want.Kind() != jsontree.Array
	if unwraps {
		if !at.borrowed {
			d.anchor = at.value.anchor
		}
		item := at.child(fieldpath.Segment{Kind: fieldpath.Index})
		if item.value != nil && item.value.kind == alias && d.alias == nil {
			d.alias = item.value
		}
		at = item.resolved()
	}
	wraps := at.value != nil && at.value.kind != sequence && want.Kind() == jsontree.Array
	if at.value != nil && !wraps && kindOf(want) == at.value.kind {
		d.from, d.copied = at.value, at.borrowed
		if !d.copied {
			d.anchor = cmp.Or(d.from.anchor, d.anchor)
		}
		// An item's comments need the slot of its first field.
		verbatim := d.from.kind == scalar ||
			!d.copied && !d.from.linked && !b.touched[string(path)] && (!unwraps || d.from.flow)
		d.whole = verbatim && jsontree.Equal(d.from.value, want)
		if d.whole {
			return d
		}
	}
	for name, member := range want.Members() {
		inner := fieldpath.AppendField(path, name)
		d.slots = append(d.slots, b.slot(name, member, inner, at.child(fieldpath.Segment{Name: name})))
	}
	for i, item := range want.Items() {
		source := at.child(fieldpath.Segment{Kind: fieldpath.Index, Index: i})
		if wraps && i == 0 {
			source = place{value: at.value, borrowed: at.borrowed}
		}
		d.slots = append(d.slots, b.slot("", item, fieldpath.AppendIndex(path, i), source))
	}
	if want.Kind() == jsontree.Object {
		b.addMerges(d)
		d.arrange()
	}
	return d
}

func (b *drafter) slot(name string, want *jsontree.Node, path []byte, at place) *slot {
	if origin, moved := b.origins[string(path)]; moved {
		at = b.find(origin)
	} else if b.reserved[at.entry] && !at.borrowed {
		at = place{}
	}
	at.borrowed = at.borrowed || b.used[at.entry]
	if at.entry != nil && !at.borrowed {
		b.used[at.entry] = true
	}
	return &slot{name: name, from: at.entry, copied: at.borrowed, value: b.draft(want, path, at)}
}

// addMerges keeps the << entries for now; anchors.resolve decides about them.
func (b *drafter) addMerges(d *draft) {
	if d.from == nil || d.copied {
		return
	}
	for _, e := range d.from.entries {
		if e.merges {
			value := b.draft(e.value.value, []byte("<<"), place{e, e.value, false})
			d.slots = append(d.slots, &slot{name: e.name, from: e, value: value})
		}
	}
}

// arrange orders a mapping. What was in it keeps its place. A block that is made
// for what was in an entry stands before that one, and what comes from elsewhere
// goes last. A new key goes last too, unless the keys are in alphabetical order.
func (d *draft) arrange() {
	var old []*entry
	if d.from != nil {
		old = d.from.entries
	}
	isSorted := len(old) > 1 && slices.IsSortedFunc(old, func(a, b *entry) int { return cmp.Compare(a.name, b.name) })
	const elsewhere = math.MaxInt32
	ranks := make(map[*slot][2]int, len(d.slots))
	for _, s := range d.slots {
		source := s.firstSource()
		switch {
		case source == nil:
			at, _ := slices.BinarySearchFunc(old, s.name, func(e *entry, name string) int {
				return cmp.Compare(e.name, name)
			})
			ranks[s] = [2]int{elsewhere + 1}
			if isSorted && at < len(old) {
				ranks[s] = [2]int{old[at].start, -2}
			}
		case source == s.from && source.parent == d.from:
			ranks[s] = [2]int{source.start}
		case source == s.from && d.inherits(s):
			merge := old[slices.IndexFunc(old, func(e *entry) bool { return e.merges })]
			ranks[s] = [2]int{merge.start, 1 + source.start}
		default:
			at, _ := slices.BinarySearchFunc(old, source.start, func(e *entry, start int) int {
				return cmp.Compare(e.end, start+1)
			})
			ranks[s] = [2]int{elsewhere, source.start}
			if at < len(old) && old[at].start <= source.start {
				ranks[s] = [2]int{old[at].start, -1}
			}
			if replaced := d.member(s.name); replaced != nil && replaced.parent == d.from {
				ranks[s] = [2]int{replaced.start, 1}
			}
		}
	}
	slices.SortStableFunc(d.slots, func(a, b *slot) int {
		x, y := ranks[a], ranks[b]
		return slices.Compare(x[:], y[:])
	})
}

// inherits reports whether a slot is one that a << entry gave the mapping.
func (d *draft) inherits(s *slot) bool {
	return s.from != nil && s.from.parent != d.from && d.member(s.name) == s.from
}

func (d *draft) member(name string) *entry {
	return place{value: d.from}.child(fieldpath.Segment{Name: name}).entry
}

func (s *slot) firstSource() (first *entry) {
	if s.from != nil {
		return s.from
	}
	for _, inner := range s.value.slots {
		if e := inner.firstSource(); first == nil || e != nil && e.start < first.start {
			first = e
		}
	}
	return first
}
