package jsontree

// A step needs few of an object's members. So a small, compact object, as the API server sends them, is not opened
// for a name. Only that member is picked from it, and the text between the picked ones is written back as it is.

// search returns the token of a member, or 0, and how many members there are.
// It fails where the object must be opened to tell.
func (n *Node) search(name string) (found int32, count int, ok bool) {
	if !n.hasTokens() {
		return 0, 0, false
	}
	text, tokens := n.parser.text, n.parser.tokens
	for at, end := n.token+1, tokens[n.token].next; at < end; at = tokens[at].next {
		t := &tokens[at]
		if count++; t.nameSize < 0 || count > searchLimit {
			return 0, 0, false
		}
		if int(t.nameSize) == len(name) && t.name(text) == name {
			if found > 0 {
				return 0, 0, false // a change must take the duplicate away
			}
			found = at
		}
	}
	return found, count, count > 0
}

func (t *token) name(text string) string {
	end := t.start - int32(len(`":`))
	return text[end-t.nameSize : end]
}

// pick is find for an object that is not open, and a name that is not among its members yet.
func (n *Node) pick(name string) int {
	index, count, ok := n.search(name)
	if !ok || len(n.members) >= searchLimit {
		n.open()
		return n.find(name)
	}
	if n.members == nil {
		n.members = n.parser.newMembers(count)
	}
	if index == 0 {
		return -1
	}
	t, at := &n.parser.tokens[index], len(n.members)
	keySize := t.nameSize + int32(len(`""`))
	start := t.start - int32(len(":")) - keySize - n.start
	n.members = append(n.members, member{})
	for ; at > 0 && (n.members[at-1].end == 0 || n.members[at-1].start > start); at-- {
		n.members[at] = n.members[at-1]
	}
	m := &n.members[at]
	m.name, m.value, m.start, m.keySize, m.end = name, n.parser.nodeAt(index), start, keySize, t.end-n.start
	return at
}

// SoleObject returns the item of an array that is not open, and has one object and no space. For any
// other value it returns nil. The array does not see changes to the item, which is to take its place.
func (n *Node) SoleObject() *Node {
	if n.Kind() != Array || !n.hasTokens() || n.raw[1] != '{' {
		return nil
	}
	if tokens := n.parser.tokens; tokens[n.token+1].end+1 != tokens[n.token].end {
		return nil
	}
	return n.parser.nodeAt(n.token + 1)
}

// appendPicked writes an object that is not open. Its picked members are in the text's order, and the added ones last.
func (n *Node) appendPicked(out []byte) []byte {
	at, added := int32(0), n.members
	for ; len(added) > 0 && added[0].end > 0; added = added[1:] {
		m := &added[0]
		if m.value == nil {
			out = append(out, n.raw[at:m.start]...)
		} else {
			out = append(m.value.Append(append(out, n.raw[at:m.start+m.keySize+1]...)), ',')
		}
		at = m.end + 1
	}
	if rest := n.raw[at:]; rest != "" {
		out = append(append(out, rest[:len(rest)-1]...), ',')
	}
	for _, m := range added {
		if m.value != nil {
			out = append(m.value.Append(append(AppendQuoted(out, m.name), ':')), ',')
		}
	}
	if out[len(out)-1] == ',' {
		out = out[:len(out)-1]
	}
	return append(out, '}')
}
