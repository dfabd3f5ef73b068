package rewrite

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

const (
	quotedStyles = yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle
	blockStyles  = yaml.LiteralStyle | yaml.FoldedStyle
)

func isPlain(outline *yaml.Node) bool { return outline.Style&(quotedStyles|blockStyles) == 0 }

func (s *scanner) scalar(outline *yaml.Node, column int) {
	switch {
	case outline.Style&quotedStyles != 0:
		if strings.IndexAny(s.text[s.at:], `'"`) != 0 {
			s.fail()
			return
		}
		s.at = max(s.at, document.ClosingQuote(s.text, s.at)) + 1
	case outline.Style&blockStyles != 0:
		s.blockScalar(column)
	default: // its words are as written, whatever is between them
		isSpace := func(r rune) bool { return strings.ContainsRune(" \t\r\n", r) }
		for word := range strings.FieldsFuncSeq(outline.Value, isSpace) {
			s.at = len(s.text) - len(strings.TrimLeft(s.text[s.at:], " \t\r\n"))
			s.expect(word)
		}
	}
}

// blockScalar stops at the end of its last line, before the break.
func (s *scanner) blockScalar(column int) {
	start := s.at
	s.skipUntil(" \t\r\n#")
	header, indent := s.text[start:s.at], 0
	if digit := strings.IndexAny(header, "123456789"); digit >= 0 {
		indent = max(column, 0) + int(header[digit]-'0')
	}
	s.skipUntil("\r\n")
	s.comments = append(s.comments, commentsIn(s.text[start:s.at])...)
	next := s.nextLine(s.at)
	for line := range strings.Lines(s.text[next:]) {
		text := strings.TrimRight(line, "\r\n")
		spaces := len(text) - len(strings.TrimLeft(text, " "))
		blank := spaces == len(text)
		if !blank && indent == 0 {
			indent = max(spaces, column+1, 1)
		}
		if !blank && spaces < indent {
			break
		}
		if !blank || strings.Contains(header, "+") || indent > 0 && spaces > indent {
			s.at = next + len(text)
		}
		next += len(line)
	}
}

// evaluate gives a node its value, and a mapping its members. As in kubectl's
// parser, the last entry for a key wins, merged or not.
func (s *scanner) evaluate(outline *yaml.Node, n *node) {
	switch n.kind {
	case alias:
		if n.target == nil || n.target.value == nil {
			s.fail()
			n.kind = scalar
			return
		}
		n.value = n.target.value
	case sequence:
		n.value = jsontree.NewArray()
		for _, e := range n.entries {
			n.value.Push(e.value.value)
		}
	case mapping:
		n.value, n.members = jsontree.NewObject(), map[string]*entry{}
		for _, e := range n.entries {
			if !e.merges {
				n.setMember(e)
				continue
			}
			for _, source := range slices.Backward(e.mergeSources()) {
				merged := place{value: source}.resolved().value
				for name := range merged.value.Members() {
					n.setMember(merged.members[name])
				}
			}
		}
	case scalar:
		n.value = s.scalarValue(outline, n)
	}
}

func (n *node) setMember(e *entry) {
	n.members[e.name] = e
	n.value.Set(e.name, e.value.value)
}

func (s *scanner) scalarValue(outline *yaml.Node, n *node) *jsontree.Node {
	switch {
	case n.tag == "" && (!isPlain(outline) || outline.Value != "" && !document.MayNotBeText(outline.Value)):
		return jsontree.NewString(outline.Value)
	case s.isJSON:
		value, _ := jsontree.Parse(n.text) // nil if the scan has failed
		return value
	}
	return cmp.Or(read("key: "+n.tag+" "+n.text).Member("key"), jsontree.NewString(outline.Value))
}

// read returns what YAML means, or nil.
func read(text string) *jsontree.Node {
	parsed, err := document.Parse("", []byte(text))
	if err != nil || len(parsed) != 1 {
		return nil
	}
	return parsed[0].Value()
}

// spell writes a scalar on one line, quoted like the text that it replaces.
func (p *printer) spell(value *jsontree.Node, like string, inFlow bool) string {
	if value.Kind() != jsontree.String {
		return value.String()
	}
	text := value.Text()
	quoted := strconv.Quote(text) // YAML has all of Go's escapes
	switch {
	case p.isJSON:
		return string(jsontree.AppendQuoted(nil, text))
	case strings.HasPrefix(like, `"`), strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }),
		looksLikeANumber(text):
		return quoted
	case strings.HasPrefix(like, "'"):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	probe := "key: " + text
	if inFlow {
		probe = "{" + probe + "}"
	}
	got := read(probe)
	if got.Len() == 1 && got.Get("key").Kind() == jsontree.String && got.Get("key").Text() == text && text != "<<" {
		return text
	}
	if strings.Contains(text, `"`) && !strings.Contains(text, "'") {
		return "'" + text + "'"
	}
	return quoted
}

// looksLikeANumber includes what only some parsers take as one: 1:30, 2026-01-01.
func looksLikeANumber(text string) bool {
	return strings.Trim(text, "0123456789+-.:_eETZ ") == ""
}
