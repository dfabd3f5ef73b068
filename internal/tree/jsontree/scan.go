package jsontree

import (
	"fmt"
	"math"
)

// MaxDepth is how deep values may nest. It equals encoding/json's limit.
const MaxDepth = 10000

// token says where a value is, so that it need not be scanned again. Tokens are in the order of the text.
// A scalar in an array has none: there may be millions.
type token struct {
	start, end int32
	next       int32 // index of the first token that is not inside this one
	// nameSize is that of a member's name, if the member is compact: it has no space around its key or
	// value, and its key is ASCII without escapes. For any other member it is negative.
	nameSize int32
}

// scanner validates a text, and notes its first values' tokens.
type scanner struct {
	text       string
	tokens     []token
	mostTokens int
	err        error
}

var errTooLong = syntaxError(math.MaxInt32, "the text is longer than 2 GiB")

func syntaxError(offset int, reason string) error {
	return fmt.Errorf("invalid JSON at byte %d: %s", offset, reason)
}

func (s *scanner) fail(at int, want string) int {
	found := "the end"
	if at < len(s.text) {
		found = fmt.Sprintf("%q", s.text[at:at+1])
	}
	s.err = syntaxError(at, "expected "+want+", found "+found)
	return -1
}

func (s *scanner) failAfterValue(at int, closer byte) int {
	return s.fail(at, "a comma or "+string(rune(closer)))
}

// The scan functions return the offset after what they read, or -1.
func (s *scanner) scanRoot(at, depth int) int {
	s.tokens = append(s.tokens, token{})
	end := s.scanValue(at, depth)
	s.tokens[0] = token{start: int32(at), end: int32(end), next: int32(len(s.tokens))}
	return end
}

func (s *scanner) scanEnd(at int) {
	if at = skipSpace(s.text, at); at < len(s.text) {
		s.fail(at, "the end of the text")
	}
}

func (s *scanner) scanValue(at, depth int) int {
	if at >= len(s.text) {
		return s.fail(at, "a value")
	}
	switch s.text[at] {
	case '"':
		return s.scanString(at)
	case '{':
		return s.scanContainer(at, depth+1, '}')
	case '[':
		return s.scanContainer(at, depth+1, ']')
	case 't':
		return s.scanWord(at, "true")
	case 'f':
		return s.scanWord(at, "false")
	case 'n':
		return s.scanWord(at, "null")
	}
	end, ok := numberEnd(s.text, at)
	if !ok {
		return s.fail(end, "a value")
	}
	return end
}

func (s *scanner) scanContainer(at, depth int, closer byte) int {
	if depth > MaxDepth {
		s.err = syntaxError(at, fmt.Sprintf("values nest more than %d deep", MaxDepth))
		return -1
	}
	text := s.text
	if end := skipSpace(text, at+1); has(text, end, closer) {
		return end + 1
	}
	for {
		nameSize := -1
		if at++; closer == ']' {
			at = skipSpace(text, at)
		} else if end := asciiEnd(text, at+1); isCompactKey(text, at, end) {
			nameSize, at = end-at-1, end+2
		} else if at = s.scanKey(skipSpace(text, at)); at < 0 {
			return -1
		}
		self, end := len(s.tokens), 0
		isNoted := self < s.mostTokens && (closer == '}' || startsContainer(text, at))
		if isNoted {
			s.tokens = append(s.tokens, token{start: int32(at), nameSize: int32(nameSize)})
		}
		if has(text, at, '"') { // the usual string needs no call
			end = asciiEnd(text, at+1) + 1
		}
		if !has(text, end-1, '"') {
			if end = s.scanValue(at, depth); end < 0 {
				return -1
			}
		}
		at = skipSpace(text, end)
		if isNoted {
			t := &s.tokens[self]
			if t.end, t.next = int32(end), int32(len(s.tokens)); at > end {
				t.nameSize = -1
			}
		}
		if has(text, at, closer) {
			return at + 1
		} else if !has(text, at, ',') {
			return s.failAfterValue(at, closer)
		}
	}
}

// isCompactKey reports whether there are quotes at two offsets, then a colon, and no space.
func isCompactKey(text string, start, end int) bool {
	return end+2 < len(text) && text[start] == '"' && text[end:end+2] == `":` && text[end+2] > ' '
}

func startsContainer(text string, at int) bool {
	return at < len(text) && (text[at] == '{' || text[at] == '[')
}

func (s *scanner) scanKey(at int) int {
	text := s.text
	if !has(text, at, '"') {
		return s.fail(at, "a quoted key")
	}
	at = s.scanString(at)
	if at < 0 {
		return -1
	}
	at = skipSpace(text, at)
	if !has(text, at, ':') {
		return s.fail(at, "a colon")
	}
	return skipSpace(text, at+1)
}

func (s *scanner) scanString(at int) int {
	text := s.text
	for at++; ; {
		at = plainEnd(text, at)
		switch {
		case at >= len(text) || text[at] < ' ':
			return s.fail(at, "a closing quote")
		case text[at] == '"':
			return at + 1
		}
		size := escapeSize(text[at:])
		if size == 0 {
			return s.fail(at+1, "an escape sequence")
		}
		at += size
	}
}

func (s *scanner) scanWord(at int, word string) int {
	if end := at + len(word); end <= len(s.text) && s.text[at:end] == word {
		return end
	}
	return s.fail(at, word)
}

func skipSpace(text string, at int) int {
	for at < len(text) && text[at] <= ' ' &&
		(text[at] == ' ' || text[at] == '\n' || text[at] == '\t' || text[at] == '\r') {
		at++
	}
	return at
}
