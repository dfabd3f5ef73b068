package jsontree

import "unicode/utf8"

func (n *Node) open() {
	if n.parser != nil {
		n.parser.split(n)
	}
}

// split gives a container its members. The text is known to be valid.
func (p *Parser) split(n *Node) {
	text, child, found := p.text, n.extent+1, p.pending[:0]
	last := int(n.start) + len(n.raw) - 1
	for at := skipSpace(text, int(n.start)+1); at < last; {
		var m member
		if n.kind == Object {
			end, escaped := stringEnd(text, at)
			m.name, m.quoted = text[at+1:end-1], text[at:end]
			if escaped || !utf8.ValidString(m.name) {
				m.name = unquote(m.quoted)
			}
			at = skipSpace(text, skipSpace(text, end)+1)
		}
		end, next := p.skipValue(at, child)
		m.value, child = p.newNode(at, end, child), next
		found = append(found, m)
		if at = skipSpace(text, end); at < last {
			at = skipSpace(text, at+1)
		}
	}
	p.pending = found
	if n.kind == Object {
		found = keepLastOfEachName(found)
	}
	n.parser, n.members = nil, append(p.newMembers(len(found)), found...)
}

func (p *Parser) skipValue(at int, child int32) (end int, nextChild int32) {
	switch p.text[at] {
	case '{', '[':
		return int(p.extents[child].end), p.extents[child].next
	case '"':
		end, _ = stringEnd(p.text, at)
	case 't', 'n':
		end = at + len("true")
	case 'f':
		end = at + len("false")
	default:
		end, _ = numberEnd(p.text, at)
	}
	return end, child
}

func keepLastOfEachName(members []member) []member {
	kept := Node{kind: Object, members: members[:0]}
	var seen [4]uint64 // a filter that spares most names the search
	for _, m := range members {
		var sketch uint8
		if size := len(m.name); size > 0 {
			sketch = uint8(size)*31 + m.name[0]*7 + m.name[size/2]*13 + m.name[size-1]
		}
		if seen[sketch>>6]&(1<<(sketch&63)) != 0 {
			if at := kept.find(m.name); at >= 0 {
				kept.members[at] = m
				continue
			}
		}
		seen[sketch>>6] |= 1 << (sketch & 63)
		if kept.index != nil {
			kept.index[m.name] = len(kept.members)
		}
		kept.members = append(kept.members, m)
	}
	return kept.members
}

// Nodes and members come from slabs. A full slab is left to the nodes that
// point into it, and a larger one begun.
const largestSlab = 4096

func (p *Parser) newNode(start, end int, extent int32) *Node {
	if len(p.nodes) == cap(p.nodes) {
		p.nodes = make([]Node, 0, min(2*cap(p.nodes)+4, largestSlab))
	}
	p.nodes = append(p.nodes, Node{raw: p.text[start:end], start: int32(start), extent: extent})
	n := &p.nodes[len(p.nodes)-1]
	switch p.text[start] {
	case '{':
		n.kind, n.parser = Object, p
	case '[':
		n.kind, n.parser = Array, p
	case '"':
		n.kind = String
	case 't', 'f':
		n.kind = Bool
	case 'n':
		n.kind = Null
	default:
		n.kind = Number
	}
	return n
}

// newMembers leaves room for one more, since steps often add a member.
func (p *Parser) newMembers(count int) []member {
	count++
	if len(p.members)+count > cap(p.members) {
		p.members = make([]member, 0, max(count, min(2*cap(p.members)+4, largestSlab)))
	}
	start := len(p.members)
	p.members = p.members[:start+count]
	return p.members[start : start : start+count]
}
