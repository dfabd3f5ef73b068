package jsontree

import (
	"slices"
	"strings"
)

// Append writes the value, copying whatever was never opened.
func (n *Node) Append(out []byte) []byte {
	if n.isRaw() {
		return append(out, n.raw...)
	} else if n.parser != nil {
		return n.appendPicked(out)
	}
	opener, closer := n.kind.brackets()
	out = append(out, opener)
	start := len(out)
	for i := range n.members {
		m := &n.members[i]
		if m.value == nil {
			continue
		}
		if len(out) > start {
			out = append(out, ',')
		}
		if m.keySize > 0 {
			out = append(append(out, n.raw[m.start:m.start+m.keySize]...), ':')
		} else if n.kind == Object {
			out = append(AppendQuoted(out, m.name), ':')
		}
		out = m.value.Append(out)
	}
	return append(out, closer)
}

func (n *Node) isRaw() bool { return n.kind < Array || n.parser != nil && len(n.members) == 0 }

// String returns the value as JSON, and "" if it is absent.
func (n *Node) String() string {
	switch {
	case n == nil:
		return ""
	case n.isRaw():
		return n.raw
	}
	return string(n.Append(nil))
}

// Canonical returns JSON that does not depend on spacing, the order of keys or
// the choice of escapes. Numbers keep their digits.
func (n *Node) Canonical() string {
	return string(n.appendSorted(nil, false))
}

// Content is like Canonical, and also spells numbers as the API server would.
// Two values are equal when their contents are.
func (n *Node) Content() string {
	return string(n.appendSorted(nil, true))
}

// Equal reports whether two values mean the same. Absent equals only absent.
func Equal(a, b *Node) bool {
	switch kind := a.Kind(); {
	case kind != b.Kind() || a.Len() != b.Len():
		return false
	case kind < Array:
		return kind == Absent || a.raw == b.raw || a.Content() == b.Content()
	}
	for name, member := range a.Members() {
		if !Equal(member, b.Member(name)) {
			return false
		}
	}
	for i, item := range a.Items() {
		if !Equal(item, b.Item(i)) {
			return false
		}
	}
	return true
}

func (n *Node) appendSorted(out []byte, respell bool) []byte {
	switch kind := n.Kind(); {
	case kind == Absent:
		return out
	case kind == String:
		return AppendQuoted(out, n.Text())
	case kind == Number && respell:
		digits, _ := n.Stored()
		return append(out, digits...)
	case kind < Array:
		return append(out, n.raw...)
	}
	n.open()
	members := n.members
	if n.kind == Object {
		members = slices.DeleteFunc(slices.Clone(members), func(m member) bool { return m.value == nil })
		slices.SortFunc(members, func(a, b member) int { return strings.Compare(a.name, b.name) })
	}
	opener, closer := n.kind.brackets()
	out = append(out, opener)
	for i, m := range members {
		if i > 0 {
			out = append(out, ',')
		}
		if n.kind == Object {
			out = append(AppendQuoted(out, m.name), ':')
		}
		out = m.value.appendSorted(out, respell)
	}
	return append(out, closer)
}

func (k Kind) brackets() (opener, closer byte) {
	if k == Object {
		return '{', '}'
	}
	return '[', ']'
}
