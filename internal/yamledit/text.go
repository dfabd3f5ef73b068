// Package yamledit changes single keys of a YAML or JSON file, and leaves every
// other byte as it is.
package yamledit

import (
	"bytes"
	"errors"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/convgen/convgen/internal/document"
)

// Decode returns a file's text as UTF-8, and the function that encodes text as the file was.
func Decode(name string, content []byte) (text []byte, encode func([]byte) ([]byte, error), err error) {
	var codec encoding.Encoding
	switch {
	case bytes.HasPrefix(content, []byte{0x1f, 0x8b}):
		return nil, nil, errors.New(name + ": a compressed file cannot be edited; unpack it")
	case bytes.HasPrefix(content, []byte{0xff, 0xfe}):
		codec = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(content, []byte{0xfe, 0xff}):
		codec = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case bytes.HasPrefix(content, []byte("\ufeff")):
		codec = unicode.UTF8BOM
	default:
		codec = encoding.Nop
	}
	text, err = document.Text(name, content)
	return text, codec.NewEncoder().Bytes, err
}

// source is the text of one document.
type source []byte

// offset returns where a node starts. The parser counts lines as YAML 1.1 does,
// and columns in characters.
func (s source) offset(node *yaml.Node) int {
	at := 0
	for line := 1; line < node.Line && at < len(s); {
		r, size := utf8.DecodeRune(s[at:])
		at += size
		if r == '\n' || r == '\u0085' || r == '\u2028' || r == '\u2029' || r == '\r' && !bytes.HasPrefix(s[at:], []byte("\n")) {
			line++
		}
	}
	for range node.Column - 1 {
		_, size := utf8.DecodeRune(s[at:])
		at += size
	}
	return at
}

func (s source) lineStart(at int) int {
	return bytes.LastIndexByte(s[:at], '\n') + 1
}

// lineEnd returns the offset of the line's break, or of the end of the text.
func (s source) lineEnd(at int) int {
	length := bytes.IndexByte(s[at:], '\n')
	if length < 0 {
		return len(s)
	}
	return at + len(bytes.TrimSuffix(s[at:at+length], []byte("\r")))
}

func (s source) newline() string {
	if at := bytes.IndexByte(s, '\n'); at > 0 && s[at-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// blockEnd returns the end of the last line of a block entry that starts at an
// offset. A key's list may be indented as far as the key itself.
func (s source) blockEnd(start int, isKey bool) int {
	column, end := start-s.lineStart(start), s.lineEnd(start)
	next := end + bytes.IndexByte(s[end:], '\n') + 1
	if next == end {
		return end
	}
	for line := range bytes.Lines(s[next:]) {
		content := bytes.TrimLeft(line, " ")
		indent, content := len(line)-len(content), bytes.TrimSpace(content)
		isItem := isKey && (bytes.HasPrefix(content, []byte("- ")) || string(content) == "-")
		switch {
		case len(content) == 0 || content[0] == '#' && indent <= column:
		case indent > column || indent == column && isItem:
			end = s.lineEnd(next)
		default:
			return end
		}
		next += len(line)
	}
	return end
}

// flowEnd returns the end of a flow entry: its last byte before a comma or a closing bracket.
func (s source) flowEnd(at int) (end int) {
	for depth := 0; at < len(s); at++ {
		switch c := s[at]; {
		case c == ' ' || c == '\t' || c == '\r' || c == '\n':
			continue
		case c == '#' && at > end:
			at = s.lineEnd(at)
			continue
		case depth == 0 && (c == ',' || c == '}' || c == ']'):
			return end
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		case (c == '"' || c == '\'') && (end == 0 || bytes.IndexByte([]byte("{[,:'"), s[end-1]) >= 0):
			for at++; at < len(s)-1 && s[at] != c; at++ {
				if c == '"' && s[at] == '\\' {
					at++
				}
			}
		}
		end = min(at+1, len(s))
	}
	return end
}

func (s source) replace(start, end int, text string) source {
	return append(append(append(make(source, 0, len(s)+len(text)), s[:start]...), text...), s[end:]...)
}
