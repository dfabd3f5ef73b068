// Package jsontree is a JSON document that is scanned once and opened lazily.
// A node stays a slice of the input until something looks inside it, and is
// written back as that slice, so numbers keep their digits. It agrees with
// encoding/json on what is valid, on escapes, and on duplicate keys. A key
// that is there twice may be written back twice, unless it was asked for.
//
// Reading opens nodes, so a tree is not safe for concurrent use.
package jsontree

import (
	"encoding/json"
	"math"
	"sync"
)

// keptTokens take 16 MiB.
const keptTokens = 1 << 20

// A Parser scans documents and reuses its memory: each Parse invalidates the
// tree of the one before. The zero value is ready.
type Parser struct {
	scanner
	// spare has this parser's own tokens while it reads another's.
	spare   []token
	nodes   []Node
	members []member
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
func (p *Parser) Parse(text string) (*Node, error) {
	if len(text) > math.MaxInt32 {
		return nil, errTooLong
	}
	end := p.scan(scanner{text: text, mostTokens: math.MaxInt32}, skipSpace(text, 0), 0)
	if end >= 0 {
		p.scanEnd(end)
	}
	if p.err != nil {
		return nil, p.err
	}
	return p.nodeAt(0), nil
}

// Reparse is Parse for the text of another parser's value, without a second scan if that parser has noted
// enough. It changes neither, and its tree is valid as long as the value is.
func (p *Parser) Reparse(value *Node) (*Node, error) {
	if !value.hasTokens() || !value.isRaw() {
		return p.Parse(value.String())
	}
	p.scanner, p.nodes, p.members = value.parser.scanner, p.nodes[:0], p.members[:0]
	return p.nodeAt(value.token), nil
}

func (p *Parser) scan(with scanner, at, depth int) (end int) {
	p.scanner, p.nodes, p.members = with, p.nodes[:0], p.members[:0]
	p.tokens = p.spare[:0]
	end = p.scanRoot(at, depth)
	p.spare = p.tokens
	return end
}

// Release lets go of the last text and its tree, so that a parser can wait in a
// pool without keeping a large request in memory.
func (p *Parser) Release() {
	clear(p.nodes)
	clear(p.members)
	p.scanner = scanner{}
	if cap(p.spare) > keptTokens {
		p.spare = nil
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
	if count > slabSize/4 {
		return make([]member, 0, count)
	}
	if len(p.members)+count > cap(p.members) {
		p.members = make([]member, 0, max(count, min(2*cap(p.members)+4, 2*slabSize)))
	}
	start := len(p.members)
	p.members = p.members[:start+count]
	return p.members[start : start : start+count]
}
