// Package jsontree is a JSON document that is scanned once and opened lazily.
// A node stays a slice of the input until something looks inside it, and is
// written back as that slice, so numbers keep their digits. It agrees with
// encoding/json on what is valid, on escapes, and on duplicate keys.
//
// Reading opens nodes, so a tree is not safe for concurrent use.
package jsontree

import (
	"encoding/json"
	"fmt"
	"math"
	"sync"
)

// MaxDepth is how deep values may nest. It equals encoding/json's limit.
const MaxDepth = 10000

func syntaxError(offset int, reason string) error {
	return fmt.Errorf("invalid JSON at byte %d: %s", offset, reason)
}

// extent lets an object or array be skipped without a second scan.
type extent struct {
	end  int32 // offset after the closing bracket
	next int32 // index of the first container that is not inside this one
}

// keptExtents take 16 MiB.
const keptExtents = 1 << 21

// A Parser scans documents and reuses its memory: each Parse invalidates the
// tree of the one before. The zero value is ready.
type Parser struct {
	text    string
	extents []extent
	nodes   []Node
	members []member
	pending []member
	err     error

	mostPending int // how much of pending was used
	mostExtents int // how many to note; the containers after those are scanned again
}

// Parse scans text into a tree of its own.
func Parse(text string) (*Node, error) {
	return new(Parser).Parse(text)
}

// Marshal returns the tree of a Go value, as encoding/json writes it.
func Marshal(value any) (*Node, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return Parse(string(text))
}

// Parse validates text and returns its root.
func (p *Parser) Parse(text string) (*Node, error) { return p.parse(text, len(text)) }

// ParseToScan is Parse in memory that is at most half the text's size, and 16 MiB. The
// price is that each level may be scanned again, so it is for reading only the top few.
func (p *Parser) ParseToScan(text string) (*Node, error) {
	return p.parse(text, min(len(text)/16, keptExtents))
}

// Reparse is Parse for the text of another parser's value, without a second scan if that parser
// has noted enough. It only reads the value and its parser, so several parsers may do so at once.
func (p *Parser) Reparse(value *Node) (*Node, error) {
	from, first := value.parser, value.extent
	if from == nil || int(first) >= len(from.extents) || int(from.extents[first].next) >= from.mostExtents {
		return p.Parse(value.String())
	}
	p.reset(value.raw, len(value.raw))
	for _, e := range from.extents[first:from.extents[first].next] {
		p.extents = append(p.extents, extent{end: e.end - value.start, next: e.next - first})
	}
	return p.root(0), nil
}

func (p *Parser) reset(text string, mostExtents int) {
	p.text, p.err, p.mostExtents = text, nil, mostExtents
	p.extents, p.nodes, p.members = p.extents[:0], p.nodes[:0], p.members[:0]
}

func (p *Parser) parse(text string, mostExtents int) (*Node, error) {
	if len(text) > math.MaxInt32 {
		return nil, syntaxError(math.MaxInt32, "the text is longer than 2 GiB")
	}
	p.reset(text, mostExtents)
	start := skipSpace(text, 0)
	end := p.scanValue(start, 0)
	if end >= 0 && skipSpace(text, end) < len(text) {
		p.fail(skipSpace(text, end), "the end of the text")
	}
	if p.err != nil {
		return nil, p.err
	}
	return p.root(start), nil
}

func (p *Parser) root(at int) *Node {
	c, root := cursor{parser: p, at: at}, p.newNode()
	c.read(root)
	return root
}

func (p *Parser) fail(at int, want string) int {
	found := "the end"
	if at < len(p.text) {
		found = fmt.Sprintf("%q", p.text[at:at+1])
	}
	p.err = syntaxError(at, "expected "+want+", found "+found)
	return -1
}

// The scan functions return the offset after what they read, or -1.
func (p *Parser) scanValue(at, depth int) int {
	if at >= len(p.text) {
		return p.fail(at, "a value")
	}
	switch p.text[at] {
	case '"':
		return p.scanString(at)
	case '{':
		return p.scanContainer(at, depth+1, '}')
	case '[':
		return p.scanContainer(at, depth+1, ']')
	case 't':
		return p.scanWord(at, "true")
	case 'f':
		return p.scanWord(at, "false")
	case 'n':
		return p.scanWord(at, "null")
	}
	end, ok := numberEnd(p.text, at)
	if !ok {
		return p.fail(end, "a value")
	}
	return end
}

func (p *Parser) scanContainer(at, depth int, closer byte) int {
	if depth > MaxDepth {
		p.err = syntaxError(at, fmt.Sprintf("values nest more than %d deep", MaxDepth))
		return -1
	}
	text, self := p.text, len(p.extents)
	if self < p.mostExtents {
		p.extents = append(p.extents, extent{})
	}
	at = skipSpace(text, at+1)
	for more := at >= len(text) || text[at] != closer; more; {
		if closer == '}' {
			at = p.scanKey(at)
			if at < 0 {
				return -1
			}
		}
		at = p.scanValue(at, depth)
		if at < 0 {
			return -1
		}
		at = skipSpace(text, at)
		switch {
		case at < len(text) && text[at] == ',':
			at = skipSpace(text, at+1)
		case at < len(text) && text[at] == closer:
			more = false
		default:
			return p.fail(at, "a comma or "+string(rune(closer)))
		}
	}
	if self < p.mostExtents {
		p.extents[self] = extent{end: int32(at + 1), next: int32(len(p.extents))}
	}
	return at + 1
}

func (p *Parser) scanKey(at int) int {
	text := p.text
	if at >= len(text) || text[at] != '"' {
		return p.fail(at, "a quoted key")
	}
	at = p.scanString(at)
	if at < 0 {
		return -1
	}
	at = skipSpace(text, at)
	if at >= len(text) || text[at] != ':' {
		return p.fail(at, "a colon")
	}
	return skipSpace(text, at+1)
}

func (p *Parser) scanString(at int) int {
	text := p.text
	for at++; ; {
		at = plainEnd(text, at)
		switch {
		case at >= len(text) || text[at] < ' ':
			return p.fail(at, "a closing quote")
		case text[at] == '"':
			return at + 1
		}
		size := escapeSize(text[at:])
		if size == 0 {
			return p.fail(at+1, "an escape sequence")
		}
		at += size
	}
}

func (p *Parser) scanWord(at int, word string) int {
	if end := at + len(word); end <= len(p.text) && p.text[at:end] == word {
		return end
	}
	return p.fail(at, word)
}

func skipSpace(text string, at int) int {
	for at < len(text) && text[at] <= ' ' &&
		(text[at] == ' ' || text[at] == '\n' || text[at] == '\t' || text[at] == '\r') {
		at++
	}
	return at
}

// Release lets go of the last text and its tree, so that a parser can wait in a
// pool without keeping a large request in memory.
func (p *Parser) Release() {
	clear(p.nodes)
	clear(p.members)
	clear(p.pending[:p.mostPending])
	p.text, p.mostPending = "", 0
	if cap(p.extents) > keptExtents {
		p.extents = nil
	}
}

var idleParsers = sync.Pool{New: func() any { return new(Parser) }}

// Borrow returns a parser that may have memory from an earlier text.
func Borrow() *Parser {
	return idleParsers.Get().(*Parser)
}

// Return ends a loan. The parser's nodes must not be used afterwards; strings from them may.
func (p *Parser) Return() {
	p.Release()
	idleParsers.Put(p)
}
