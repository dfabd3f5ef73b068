package jsontree

import "sync"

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
