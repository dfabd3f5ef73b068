package rewrite

import (
	"slices"
	"strings"
)

// commentsIn returns the comments in text that has no scalar.
func commentsIn(trivia string) (comments []string) {
	for line := range strings.Lines(trivia) {
		if at := strings.IndexByte(line, '#'); at >= 0 {
			comments = append(comments, strings.TrimSpace(line[at:]))
		}
	}
	return comments
}

// sideComments are an entry's own, apart from those above it.
func (e *entry) sideComments() []string {
	return slices.Concat(commentsIn(e.gap), commentsIn(e.rest))
}

// placement says where the old syntax is in the new text.
type placement struct {
	slots  map[*entry]*slot
	drafts map[*node]*draft
	owners map[*slot]*draft
}

// moveComments keeps the comments of entries that are gone. They follow the
// first field that moved out of the entry, or else stay where they were.
func moveComments(root *node, d *draft) {
	h := placement{map[*entry]*slot{}, map[*node]*draft{}, map[*slot]*draft{}}
	h.note(d)
	d.notes = append(d.notes, h.collect(root)...)
}

func (h placement) note(d *draft) {
	if d.from != nil && !d.copied {
		h.drafts[d.from] = d
	}
	for _, s := range d.slots {
		h.owners[s] = d
		if s.from != nil && !s.copied {
			h.slots[s.from] = s
		}
		h.note(s.value)
	}
}

// collect returns the comments in a node that found no place in it.
func (h placement) collect(n *node) (loose []string) {
	d := h.drafts[n]
	if d != nil && (d.whole || d.changesBlockScalar()) {
		return nil
	}
	for _, e := range n.entries {
		inner := h.collect(e.value)
		if s := h.slots[e]; s != nil {
			s.below = inner
			if h.owners[s] == d {
				s.notes, loose = append(loose, s.notes...), nil
			}
			continue
		}
		own := slices.Concat(commentsIn(e.lead), e.sideComments())
		moved := h.firstMoved(e.value)
		if e.merges && d != nil {
			if at := slices.IndexFunc(d.slots, d.inherits); at >= 0 {
				moved = d.slots[at]
			}
		}
		if moved != nil {
			moved.notes, own = append(own, moved.notes...), nil
			if owner := h.owners[moved]; owner != d {
				owner.notes, inner = append(owner.notes, inner...), nil
			}
		}
		loose = slices.Concat(loose, own, inner)
	}
	if d == nil || n.kind == scalar { // a scalar that is not whole has changed
		return slices.Concat(loose, commentsIn(n.foot), n.headerComment())
	}
	d.notes = append(loose, d.notes...)
	return nil
}

func (h placement) firstMoved(n *node) *slot {
	if n.flow && h.drafts[n] != nil {
		return nil // it stays on its line, and so can the comments
	}
	for _, e := range n.entries {
		if s := h.slots[e]; s != nil {
			return s
		}
		if s := h.firstMoved(e.value); s != nil {
			return s
		}
	}
	return nil
}
