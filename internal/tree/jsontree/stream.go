package jsontree

import "math"

// streamTokens take 1 MiB.
const streamTokens = 1 << 16

// A Stream goes through a text once, and validates as it goes. Only the values that it is asked to read get a tree,
// so a long list can be handled item by item, each while the processor's cache has it. A copy goes on independently.
//
// After Next reports more, and at the start, the caller must take the value with Enter, Read or Skip.
// After an error, these do nothing.
type Stream struct {
	scanner
	at int
	// closers are those of the containers that it is in, the innermost last.
	closers string
	// isFirst says that the innermost container has just been entered.
	isFirst bool
}

// NewStream starts at a text's root.
func NewStream(text string) Stream {
	s := Stream{scanner: scanner{text: text}, at: skipSpace(text, 0)}
	if len(text) > math.MaxInt32 {
		s.err = errTooLong
	}
	return s
}

// Err returns the first syntax error.
func (s *Stream) Err() error { return s.err }

// Depth counts the containers that the stream is in. After an error there are none.
func (s *Stream) Depth() int {
	if s.err != nil {
		return 0
	}
	return len(s.closers)
}

// Offset is where the next value starts, or where the last one ended.
func (s *Stream) Offset() int { return s.at }

// Rest returns the text from the offset on.
func (s *Stream) Rest() string { return s.text[s.at:] }

// Enter goes into the value, if it is that kind of container.
func (s *Stream) Enter(kind Kind) bool {
	opener, closer := kind.brackets()
	if s.err != nil || !has(s.text, s.at, opener) {
		return false
	}
	s.at, s.closers, s.isFirst = s.at+1, s.closers+string(rune(closer)), true
	return true
}

// Next goes to the container's next member or item. If there is none, it leaves the container.
func (s *Stream) Next() (name string, more bool) {
	if s.Depth() == 0 {
		return "", false
	}
	at, closer := skipSpace(s.text, s.at), s.closers[len(s.closers)-1]
	switch {
	case has(s.text, at, closer):
		s.closers = s.closers[:len(s.closers)-1]
		s.SkipTo(at + 1)
		return "", false
	case s.isFirst:
	case has(s.text, at, ','):
		at = skipSpace(s.text, at+1)
	default:
		s.failAfterValue(at, closer)
		return "", false
	}
	if closer == '}' {
		key := at
		if at = s.scanKey(key); at < 0 {
			return "", false
		}
		name = unquote(s.text[key:stringEnd(s.text, key)])
	}
	s.at = at
	return name, true
}

// Read returns the value as a tree in p, or nil after an error. Its tokens take at most twice
// the rest of the text, and 1 MiB. The price is that each level may be scanned again,
// so look at only the top few, and give the value to [Parser.Reparse] for more.
func (s *Stream) Read(p *Parser) *Node {
	if s.err != nil {
		return nil
	}
	end := p.scan(scanner{text: s.text, mostTokens: min(len(s.Rest())/8, streamTokens)}, s.at, s.Depth())
	if s.err = p.err; s.err != nil {
		return nil
	}
	s.SkipTo(end)
	return p.nodeAt(0)
}

// Skip passes the value. It returns a string's content, and "" for any other value.
func (s *Stream) Skip() (text string) {
	if s.err != nil {
		return ""
	}
	end := s.scanValue(s.at, s.Depth())
	if end < 0 {
		return ""
	}
	if s.text[s.at] == '"' {
		text = unquote(s.text[s.at:end])
	}
	s.SkipTo(end)
	return text
}

// SkipTo passes the values up to an offset, which a copy has read.
func (s *Stream) SkipTo(end int) {
	if s.at, s.isFirst = end, false; s.closers == "" {
		s.scanEnd(end)
	}
}

// Part returns a copy that sees only the text between two offsets, as if a value of this container started there.
func (s *Stream) Part(start, end int) Stream {
	return Stream{scanner: scanner{text: s.text[:end]}, at: start, closers: s.closers}
}
