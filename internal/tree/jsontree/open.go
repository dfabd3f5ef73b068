package jsontree

import "iter"

func (n *Node) open() {
	if n.parser != nil {
		n.parser.split(n)
	}
}

// split gives a container its members.
func (p *Parser) split(n *Node) {
	c := p.cursorIn(n)
	found := c.appendMembers(p.pending[:0], slabSize/4)
	p.pending, p.mostPending = found, max(p.mostPending, len(found))
	isLong := c.more()
	if isLong { // growing and copying would take several times its memory
		count := len(found) + c.countRest()
		found = c.appendMembers(append(make([]member, 0, count+1), found...), count)
	}
	if n.kind == Object {
		found = keepLastOfEachName(found)
	}
	if !isLong {
		found = append(p.newMembers(len(found)), found...)
	}
	n.parser, n.members = nil, found
}

func (c *cursor) appendMembers(found []member, most int) []member {
	for c.more() && len(found) < most {
		name, quoted := c.key()
		found = append(found, member{})
		m := &found[len(found)-1]
		m.name, m.quoted, m.value = name, quoted, c.parser.newNode()
		c.read(m.value)
	}
	return found
}

func (c *cursor) countRest() (count int) {
	var skipped Node
	for rest := *c; rest.more(); count++ {
		rest.key()
		rest.read(&skipped)
	}
	return count
}

// cursor goes through a container's text, which is known to be valid.
type cursor struct {
	parser   *Parser
	at, last int
	child    int32 // the extent of the next container
	hasKeys  bool
}

func (p *Parser) cursorIn(n *Node) cursor {
	start := int(n.start)
	return cursor{p, skipSpace(p.text, start+1), start + len(n.raw) - 1, n.extent + 1, n.kind == Object}
}

func (c *cursor) more() bool { return c.at < c.last }

func (c *cursor) key() (name, quoted string) {
	if !c.hasKeys {
		return "", ""
	}
	text := c.parser.text
	end := simpleEnd(text, c.at)
	if end > 0 {
		name = text[c.at+1 : end-1]
	} else {
		end = stringEnd(text, c.at)
		name = unquote(text[c.at:end])
	}
	quoted, c.at = text[c.at:end], skipSpace(text, skipSpace(text, end)+1)
	return name, quoted
}

// read fills a node in place, which is much faster than returning one.
func (c *cursor) read(n *Node) {
	text, start, end := c.parser.text, c.at, 0
	*n = Node{}
	n.start, n.extent = int32(start), c.child
	switch text[start] {
	case '{', '[':
		n.kind, n.parser = Array, c.parser
		if text[start] == '{' {
			n.kind = Object
		}
		if extents := c.parser.extents; int(c.child) < len(extents) {
			end, c.child = int(extents[c.child].end), extents[c.child].next
		} else {
			end = c.parser.scanValue(start, 0)
		}
	case '"':
		n.kind = String
		end = stringEnd(text, start)
	case 't':
		n.kind, end = Bool, start+len("true")
	case 'f':
		n.kind, end = Bool, start+len("false")
	case 'n':
		n.kind, end = Null, start+len("null")
	default:
		n.kind = Number
		end, _ = numberEnd(text, start)
	}
	n.raw, c.at = text[start:end], skipSpace(text, end)
	if c.more() {
		c.at = skipSpace(text, c.at+1)
	}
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

// Nodes and members come from slabs. A full slab is left to the nodes that point into
// it, and one of twice the size begun, up to this one. The next text reuses the last.
const slabSize = 1 << 16

func (p *Parser) newNode() *Node {
	if len(p.nodes) == cap(p.nodes) {
		p.nodes = make([]Node, 0, min(2*cap(p.nodes)+1, slabSize))
	}
	p.nodes = p.nodes[:len(p.nodes)+1]
	return &p.nodes[len(p.nodes)-1]
}

// newMembers leaves room for one more, since steps often add a member.
func (p *Parser) newMembers(count int) []member {
	if count == 0 {
		return nil
	}
	count++
	if len(p.members)+count > cap(p.members) {
		p.members = make([]member, 0, max(count, min(2*cap(p.members)+4, 2*slabSize)))
	}
	start := len(p.members)
	p.members = p.members[:start+count]
	return p.members[start : start : start+count]
}

// Scan yields the names and values of an object, or with empty names the items
// of an array, and keeps none of them. It is for containers that may be too
// large to open. A value is valid until the next, and duplicates are included.
// The container must not have been opened.
func (n *Node) Scan() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		if n == nil || n.parser == nil {
			return
		}
		var value Node
		for c := n.parser.cursorIn(n); c.more(); {
			name, _ := c.key()
			c.read(&value)
			if !yield(name, &value) {
				return
			}
		}
	}
}

// Find is Get by way of Scan.
func (n *Node) Find(name string) (found *Node) {
	if n.Kind() != Object {
		return nil
	}
	for key, value := range n.Scan() {
		if key == name {
			found = new(*value)
		}
	}
	return found
}
