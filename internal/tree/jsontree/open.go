package jsontree

import "iter"

func (n *Node) open() {
	if n.parser != nil {
		n.parser.split(n)
	}
}

// split gives a container all of its members.
func (p *Parser) split(n *Node) {
	picked, found := n.members, p.newMembers(n.countTokens())
	var c cursor
	for c.enter(n); c.more(); {
		if len(found) == cap(found) { // growing step by step would take several times its memory
			found = append(p.newMembers(len(found)+c.countRest()), found...)
		}
		found = found[:len(found)+1]
		m := &found[len(found)-1]
		m.start = int32(c.at) - n.start
		m.name, m.keySize = c.key()
		m.value = p.newNode()
		c.read(m.value)
	}
	if n.kind == Object {
		found = keepLastOfEachName(found)
	}
	n.parser, n.members = nil, found
	for _, m := range picked {
		if m.end > 0 {
			n.Set(m.name, m.value)
		} else {
			n.members = append(n.members, m) // there is no index yet: only small objects are picked from
		}
	}
}

// countTokens counts the members or items that have one.
func (n *Node) countTokens() (count int) {
	if !n.hasTokens() {
		return 0
	}
	tokens := n.parser.tokens
	for at := n.token + 1; at < tokens[n.token].next; at = tokens[at].next {
		count++
	}
	return count
}

// hasTokens reports whether a container is not open, and its parser has noted all that is in it.
func (n *Node) hasTokens() bool {
	p := n.parser
	return p != nil && int(n.token) < len(p.tokens) && int(p.tokens[n.token].next) < p.mostTokens
}

func (p *Parser) nodeAt(index int32) *Node {
	n, t := p.newNode(), p.tokens[index]
	p.fill(n, int(t.start), int(t.end), index)
	return n
}

// fill sets a node in place, which is much faster than returning one.
func (p *Parser) fill(n *Node, start, end int, token int32) {
	*n = Node{}
	n.raw, n.start, n.token = p.text[start:end], int32(start), token
	switch n.raw[0] {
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
}

// cursor goes through a container's text, which is known to be valid.
type cursor struct {
	parser   *Parser
	at, last int
	token    int32 // of the next value
	hasKeys  bool
}

func (c *cursor) enter(n *Node) {
	c.parser, c.token, c.hasKeys = n.parser, n.token+1, n.kind == Object
	c.at, c.last = skipSpace(n.parser.text, int(n.start)+1), int(n.start)+len(n.raw)-1
}

func (c *cursor) countRest() (count int) {
	var skipped Node
	for rest := *c; rest.more(); count++ {
		rest.key()
		rest.read(&skipped)
	}
	return count
}

func (c *cursor) more() bool { return c.at < c.last }

func (c *cursor) key() (name string, size int32) {
	if !c.hasKeys {
		return "", 0
	}
	text := c.parser.text
	end := asciiEnd(text, c.at+1) + 1
	if text[end-1] == '"' {
		name = text[c.at+1 : end-1]
	} else {
		end = stringEnd(text, c.at)
		name = unquote(text[c.at:end])
	}
	size, c.at = int32(end-c.at), skipSpace(text, skipSpace(text, end)+1)
	return name, size
}

func (c *cursor) read(n *Node) {
	p, own, end := c.parser, c.token, 0
	if int(own) < len(p.tokens) && (c.hasKeys || startsContainer(p.text, c.at)) {
		end, c.token = int(p.tokens[own].end), p.tokens[own].next
	} else {
		end = (&scanner{text: p.text}).scanValue(c.at, 0)
	}
	p.fill(n, c.at, end, own)
	if c.at = skipSpace(p.text, end); c.more() {
		c.at = skipSpace(p.text, c.at+1)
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

// Scan yields the names and values of an object, or with empty names the items
// of an array, and keeps none of them. It is for containers that may be too
// large to open. A value is valid until the next, and duplicates are included.
// The container must not have been changed, nor read in any other way, which may open it.
func (n *Node) Scan() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		if n == nil || n.parser == nil {
			return
		}
		var value Node
		var c cursor
		for c.enter(n); c.more(); {
			name, _ := c.key()
			c.read(&value)
			if !yield(name, &value) {
				return
			}
		}
	}
}

// Find returns a copy of a member, which is absent, and not nil, if there is none. It only
// reads, and is for the same objects as Scan.
func (n *Node) Find(name string) *Node { return n.findInto(new(Node), name) } // inlined, it allocates nothing

func (n *Node) findInto(found *Node, name string) *Node {
	if n.Kind() != Object {
		return found
	}
	for key, value := range n.Scan() {
		if key == name {
			*found = *value
		}
	}
	return found
}
