package document

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// blockReader turns the block style that Kubernetes' tools write straight into
// JSON, many times faster than the library. It gives the library's very bytes,
// or declines: anchors, tags, flow style, repeated keys and every error are left
// to the library. Its methods return false to decline.
type blockReader struct {
	text string
	// at is the next thing to read, and column its place in its line, or -1 at the end.
	at, column int
	depth      int
	out, spare []byte
	members    []blockMember // of the mappings that are open
}

// blockMember is a member's place in the output.
type blockMember struct {
	name       string
	start, end int
}

const (
	mostBlockDepth = 100
	longestKey     = 512 // YAML's own limit is 1024
)

var blockReaders = sync.Pool{New: func() any { return new(blockReader) }}

// fromBlockYAML converts one document that is a mapping.
func fromBlockYAML(text string) (converted string, ok bool) {
	if strings.Contains(text, "\r") {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	if !isOrdinaryText(text) {
		return "", false
	}
	r := blockReaders.Get().(*blockReader)
	defer blockReaders.Put(r)
	*r = blockReader{text: text, out: r.out[:0], spare: r.spare, members: r.members[:0]}
	r.nextLine(0)
	ok = r.column >= 0 && r.mapping()
	if !ok || r.column >= 0 {
		return "", false
	}
	return string(r.out), true
}

// isOrdinaryText rules out what YAML forbids, its rarer line breaks, and the byte order mark.
func isOrdinaryText(text string) bool {
	for at := 0; at < len(text); {
		if at+8 <= len(text) && isPrintableASCII(wordAt(text, at)) {
			at += 8
			continue
		}
		c, size := utf8.DecodeRuneInString(text[at:])
		control := c < ' ' && c != '\n' && c != '\t' || c >= 0x7f && c < 0xa0
		rare := c == 0x2028 || c == 0x2029 || c == 0xfeff || c == 0xfffe || c == 0xffff
		if control || rare || c == utf8.RuneError && size == 1 {
			return false
		}
		at += size
	}
	return true
}

const eachByte = 0x0101010101010101

// isPrintableASCII tests eight bytes at once, and lets line feeds pass.
func isPrintableASCII(word uint64) bool {
	const highs = eachByte * 0x80
	if (word|(word+eachByte))&highs != 0 {
		return false
	}
	notControl, notLineFeed := word+eachByte*(0x80-' '), (word^eachByte*'\n')+eachByte*0x7f
	return (notControl|^notLineFeed)&highs == highs
}

func wordAt(text string, at int) uint64 {
	s := text[at : at+8]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// peek takes the end of the text for the end of a line.
func (r *blockReader) peek(at int) byte {
	if at >= len(r.text) {
		return '\n'
	}
	return r.text[at]
}

func (r *blockReader) skipSpaces(at int) int {
	text := r.text
	for at+8 <= len(text) && wordAt(text, at) == eachByte*' ' {
		at += 8
	}
	for at < len(text) && text[at] == ' ' {
		at++
	}
	return at
}

func (r *blockReader) lineEnd(at int) int {
	if length := strings.IndexByte(r.text[at:], '\n'); length >= 0 {
		return at + length
	}
	return len(r.text)
}

// nextLine goes from the start of a line to the first one that is neither blank nor a comment.
func (r *blockReader) nextLine(start int) {
	for start < len(r.text) {
		at := r.skipSpaces(start)
		if c := r.peek(at); c != '\n' && c != '#' {
			r.at, r.column = at, at-start
			return
		}
		start = r.lineEnd(at) + 1
	}
	r.at, r.column = len(r.text), -1
}

// endLine goes to the next line if at most a comment is left of this one.
func (r *blockReader) endLine(from int) bool {
	at := r.skipSpaces(from)
	if c := r.peek(at); c != '\n' && (c != '#' || at == from) {
		return false
	}
	r.nextLine(r.lineEnd(at) + 1)
	return true
}

func (r *blockReader) isBlank(at int) bool { return r.peek(at) == ' ' || r.peek(at) == '\n' }

func (r *blockReader) atDash() bool { return r.peek(r.at) == '-' && r.isBlank(r.at+1) }

// node reads a value inside the mapping or sequence at the column parent.
func (r *blockReader) node(parent int) (ok bool) {
	r.depth++
	if r.depth > mostBlockDepth {
		return false
	}
	if r.atDash() {
		ok = r.sequence()
	} else if _, end := r.key(); end > 0 {
		ok = r.mapping()
	} else {
		ok = r.scalar(parent)
	}
	r.depth--
	return ok
}

// nodeBelow reads the value of a key or a dash that ended its line.
func (r *blockReader) nodeBelow(parent int) bool {
	if r.column > parent {
		return r.node(parent)
	}
	r.out = append(r.out, "null"...)
	return true
}

func (r *blockReader) sequence() bool {
	column, opener := r.column, byte('[')
	for r.column == column && r.atDash() {
		r.out, opener = append(r.out, opener), ','
		ended := r.endLine(r.at + 1)
		if !ended {
			item := r.skipSpaces(r.at + 1)
			r.at, r.column = item, column+item-r.at
		}
		ok := r.nodeBelow(column)
		if !ok {
			return false
		}
	}
	r.out = append(r.out, ']')
	return r.column <= column
}

func (r *blockReader) mapping() bool {
	column, opener, first, sorted := r.column, byte('{'), len(r.members), true
	for r.column == column {
		name, end := r.key()
		if end == 0 {
			return false
		}
		sorted = sorted && (len(r.members) == first || r.members[len(r.members)-1].name < name)
		start := len(r.out) + 1
		r.out, opener = append(append(append(r.out, opener, '"'), name...), '"', ':'), ','
		ok := r.memberValue(column, end)
		if !ok {
			return false
		}
		r.members = append(r.members, blockMember{name, start, len(r.out)})
	}
	ok := r.column < column && (sorted || r.sortMembers(r.members[first:]))
	r.out, r.members = append(r.out, '}'), r.members[:first]
	return ok
}

func (r *blockReader) memberValue(column, afterColon int) bool {
	ended := r.endLine(afterColon)
	switch {
	case !ended:
		r.at = r.skipSpaces(afterColon)
		return r.scalar(column)
	case r.column == column && r.atDash():
		return r.node(column)
	}
	return r.nodeBelow(column)
}

// sortMembers puts the last mapping's output in encoding/json's order.
func (r *blockReader) sortMembers(members []blockMember) bool {
	start := members[0].start
	slices.SortFunc(members, func(a, b blockMember) int { return strings.Compare(a.name, b.name) })
	r.spare = r.spare[:0]
	for i, member := range members {
		if i > 0 && member.name == members[i-1].name {
			return false
		}
		r.spare = append(append(r.spare, r.out[member.start:member.end]...), ',')
	}
	copy(r.out[start:], r.spare) // all but the last comma
	return true
}

// key returns a key that is surely a string and needs no escapes, and the place
// after its colon, or else 0. It reads nothing.
func (r *blockReader) key() (name string, end int) {
	start, quote := r.at, r.peek(r.at)
	quoted := quote == '"' || quote == '\''
	if quoted {
		start++
	}
	text := r.text
	for end = start; end < len(text) && isKeyByte[text[end]]; {
		end++
	}
	name = text[start:end]
	if quoted && r.peek(end) == quote {
		end++
	} else if quoted || name == "" || MayNotBeText(name) {
		return "", 0
	}
	if r.peek(end) != ':' || !r.isBlank(end+1) || len(name) > longestKey {
		return "", 0
	}
	return name, end + 1
}

var isKeyByte = func() (table [256]bool) {
	for _, c := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./$" {
		table[c] = true
	}
	return table
}()
