package jsontree

import (
	"encoding/binary"
	"encoding/json"
	"math/bits"
	"strings"
	"unicode/utf8"
)

const ones, highs = 0x0101010101010101, 0x8080808080808080

// wordAt returns eight bytes of a text. The compiler makes it one load.
func wordAt(text string, at int) uint64 { return binary.LittleEndian.Uint64([]byte(text[at : at+8])) }

// specials sets the high bit of a word's first quote, backslash or control character, and none before it.
func specials(word uint64) uint64 {
	return (((word ^ ones*'"') - ones) | ((word ^ ones*'\\') - ones) | (word - ones*' ')) &^ word & highs
}

// plainEnd finds the next quote, backslash or control character, eight bytes
// at a time: strings are most of an object.
func plainEnd(text string, at int) int {
	for ; at+8 <= len(text); at += 8 {
		if hits := specials(wordAt(text, at)); hits != 0 {
			return at + bits.TrailingZeros64(hits)/8
		}
	}
	for at < len(text) && text[at] != '"' && text[at] != '\\' && text[at] >= ' ' {
		at++
	}
	return at
}

// asciiEnd is a quicker plainEnd for the usual string, and is inlined. It
// also stops at a byte that is not ASCII, and may stop early near the text's end.
func asciiEnd(text string, at int) int {
	for ; at <= len(text)-8; at += 8 {
		// With one bit flipped, the quote comes right after the control characters.
		word := wordAt(text, at)
		if hits := (((word ^ ones*2) - ones*'!') | ((word ^ ones*'\\') - ones)) & highs; hits != 0 {
			return at + bits.TrailingZeros64(hits)>>3
		}
	}
	return at
}

// has reports whether a text has a byte at an offset.
func has(text string, at int, c byte) bool { return uint(at) < uint(len(text)) && text[at] == c }

// escapeSize is the length of the escape that text starts with, or 0.
func escapeSize(text string) int {
	switch {
	case len(text) >= 2 && (text[1] == '"' || strings.IndexByte(`\/bfnrt`, text[1]) >= 0):
		return 2
	case len(text) >= 6 && text[1] == 'u' && strings.Trim(text[2:6], "0123456789abcdefABCDEF") == "":
		return 6
	}
	return 0
}

// stringEnd skips a string that is known to be valid.
func stringEnd(text string, at int) int {
	for at++; ; at += 2 {
		at = plainEnd(text, at)
		if text[at] == '"' {
			return at + 1
		}
	}
}

// unquote decodes a string that is known to be valid.
func unquote(quoted string) string {
	inner := quoted[1 : len(quoted)-1]
	if utf8.ValidString(inner) {
		if strings.IndexByte(inner, '\\') < 0 {
			return inner
		}
		if plain, ok := unescapeQuotes(inner); ok {
			return plain
		}
	}
	var plain string
	_ = json.Unmarshal([]byte(quoted), &plain) // cannot fail on a valid string
	return plain
}

// unescapeQuotes handles JSON inside a string, such as convgen's annotation.
func unescapeQuotes(inner string) (string, bool) {
	var plain strings.Builder
	plain.Grow(len(inner))
	for {
		at := strings.IndexByte(inner, '\\')
		if at < 0 {
			plain.WriteString(inner)
			return plain.String(), true
		}
		if inner[at+1] != '"' && inner[at+1] != '\\' {
			return "", false
		}
		plain.WriteString(inner[:at])
		plain.WriteByte(inner[at+1])
		inner = inner[at+2:]
	}
}

// AppendQuoted appends text as a JSON string, escaping only what it must.
func AppendQuoted(out []byte, text string) []byte {
	const hex = "0123456789abcdef"
	if !utf8.ValidString(text) {
		text = string([]rune(text)) // a replacement for each bad byte, as in encoding/json
	}
	out = append(out, '"')
	for {
		at := plainEnd(text, 0)
		out = append(out, text[:at]...)
		if at == len(text) {
			return append(out, '"')
		}
		switch c := text[at]; c {
		case '"', '\\':
			out = append(out, '\\', c)
		case '\n':
			out = append(out, '\\', 'n')
		default:
			out = append(out, '\\', 'u', '0', '0', hex[c>>4], hex[c&0xf])
		}
		text = text[at+1:]
	}
}
