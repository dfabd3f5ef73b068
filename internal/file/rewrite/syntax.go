package rewrite

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// syntax is a document's text in pieces, which joined give the text again.
type syntax struct {
	prefix, suffix string
	root           *node
	comments       []string
}

const scalar, mapping, sequence, alias = yaml.ScalarNode, yaml.MappingNode, yaml.SequenceNode, yaml.AliasNode

var (
	openers = map[yaml.Kind]string{mapping: "{", sequence: "["}
	closers = map[yaml.Kind]string{mapping: "}", sequence: "]"}
)

// node is a value as it is written.
type node struct {
	kind  yaml.Kind
	value *jsontree.Node
	// text is the value without its anchor and tag. A block collection's starts
	// at its first entry's lead, and has whole lines.
	text        string
	anchor, tag string
	// indent is that of a block collection's entries, and else of the line that the value starts on.
	indent string
	flow   bool
	// linked says that an anchor or an alias is in it, so its text depends on its place.
	linked bool

	// holder has it as its value. The root and keys have none.
	holder *entry
	// target is what an alias names.
	target *node

	entries []*entry
	// members are the entries in force, merged ones included.
	members map[string]*entry
	// foot follows the last entry: comment lines, or what precedes the closing bracket.
	foot          string
	trailingComma bool
}

// entry is a mapping's member or a sequence's item: lead, key, gap, value, rest.
type entry struct {
	parent *node
	name   string
	merges bool // the key is <<
	// lead is the comments and blank lines above, or in flow style all after the comma.
	lead string
	// key ends with its colon. An item's is its dash, or nothing in flow style.
	key string
	// gap has the value's anchor and tag.
	gap   string
	value *node
	// rest is the end of an inline value's line, and the comments indented below.
	rest   string
	indent string

	line, start, end int
}

func kindOf(value *jsontree.Node) yaml.Kind {
	switch value.Kind() {
	case jsontree.Object:
		return mapping
	case jsontree.Array:
		return sequence
	}
	return scalar
}

func (n *node) isBlock() bool {
	return n != nil && (n.kind == mapping || n.kind == sequence) && !n.flow
}

func (n *node) isBlockScalar() bool {
	return n != nil && n.kind == scalar && (strings.HasPrefix(n.text, "|") || strings.HasPrefix(n.text, ">"))
}

// keepsBlankLines reports whether the blank lines after a value are part of it.
func (n *node) keepsBlankLines() bool {
	return n.isBlockScalar() && strings.Contains(strings.Fields(n.text)[0], "+")
}

func (n *node) lastValue() *node {
	for len(n.entries) > 0 {
		n = n.entries[len(n.entries)-1].value
	}
	return n
}

// headerComment returns the comment on a block scalar's first line.
func (n *node) headerComment() []string {
	if !n.isBlockScalar() {
		return nil
	}
	header, _, _ := strings.Cut(n.text, "\n")
	return commentsIn(header)
}

// mergeSources returns what a << entry merges, the one that wins first.
func (e *entry) mergeSources() []*node {
	if e.value.kind != sequence {
		return []*node{e.value}
	}
	return xslices.Map(e.value.entries, func(item *entry) *node { return item.value })
}

// depth returns how much the document indents its first nested collection of a kind.
func (n *node) depth(of yaml.Kind) (depth string, found bool) {
	for _, e := range n.entries {
		inner := e.value
		if of == mapping && n.flow && strings.Contains(e.lead, "\n") && len(e.indent) > len(n.indent) {
			// The text of a List's item starts inside a line, so only its last line shows its indentation.
			own := len(n.foot) - strings.LastIndexByte(n.foot, '\n') - 1
			if n.holder != nil || own >= len(e.indent) {
				own = 0
			}
			return e.indent[max(len(n.indent), own):], true
		}
		if n.kind == mapping && inner.kind == of && inner.isBlock() {
			return inner.indent[len(e.indent):], true
		}
		depth, found = inner.depth(of)
		if found {
			return depth, true
		}
	}
	return "", false
}

// place is a value and the entry that holds it.
type place struct {
	entry *entry
	value *node
	// borrowed says that an alias or a merge led here, so the text stands elsewhere.
	borrowed bool
}

// resolved follows an alias.
func (p place) resolved() place {
	if p.value != nil && p.value.kind == alias {
		p.value, p.borrowed = p.value.target, true
	}
	return p
}

func (p place) child(segment fieldpath.Segment) place {
	var e *entry
	p = p.resolved()
	switch {
	case p.value == nil:
	case segment.Kind == fieldpath.Field:
		e = p.value.members[segment.Name]
	case p.value.kind == sequence && segment.Index < len(p.value.entries):
		e = p.value.entries[segment.Index]
	}
	if e == nil {
		return place{}
	}
	return place{e, e.value, p.borrowed || e.parent != p.value}
}
