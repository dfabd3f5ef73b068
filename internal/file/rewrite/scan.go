package rewrite

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// scanner finds where each node's text starts and ends. The library has parsed
// the text already, so its tree says what comes next.
type scanner struct {
	text     string
	at       int
	isJSON   bool
	comments []string
	nodes    map[*yaml.Node]*node
	// line counts the line breaks before counted, and lineStart follows the last.
	line, lineStart, counted int
	err                      error
}

func scan(text string, isJSON bool) (*syntax, error) {
	outline, err := outlineOf(text, isJSON)
	if err != nil {
		return nil, err
	}
	s := &scanner{text: text, isJSON: isJSON, nodes: map[*yaml.Node]*node{}}
	root, start := s.node(outline, -1, isJSON)
	end := s.at
	s.trivia()
	if s.at < len(text) {
		s.fail()
	}
	return &syntax{prefix: text[:start], suffix: text[end:], root: root, comments: s.comments}, s.err
}

func outlineOf(text string, isJSON bool) (*yaml.Node, error) {
	if isJSON { // YAML parsers refuse some of JSON's escapes
		value, err := jsontree.Parse(text)
		return document.YAMLNode(value, func(text string) *yaml.Node {
			return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: text}
		}), err
	}
	var root yaml.Node
	err := yaml.Unmarshal([]byte(text), &root)
	if err != nil || len(root.Content) != 1 {
		return nil, errors.Join(errors.New("its YAML is unusual"), err)
	}
	return root.Content[0], nil
}

// node scans a value whose entry is at a column, and returns where its text starts.
func (s *scanner) node(outline *yaml.Node, column int, inFlow bool) (n *node, start int) {
	n = &node{kind: outline.Kind, anchor: outline.Anchor, linked: outline.Anchor != ""}
	s.nodes[outline] = n
	s.properties(outline, n)
	n.flow = (n.kind == mapping || n.kind == sequence) && (inFlow || outline.Style&yaml.FlowStyle != 0)
	if n.isBlock() {
		start = s.block(outline, n, column)
	} else {
		if isEmpty := n.kind == scalar && outline.Value == "" && isPlain(outline); !isEmpty {
			s.trivia()
		}
		start, n.indent = s.at, s.lineIndent()
		switch {
		case n.flow:
			s.flow(outline, n, column)
		case n.kind == alias:
			n.target, n.linked = s.nodes[outline.Alias], true
			s.expect("*" + outline.Value)
		default:
			s.scalar(outline, column)
		}
	}
	n.text = s.text[start:s.at]
	s.evaluate(outline, n)
	return n, start
}

func (s *scanner) properties(outline *yaml.Node, n *node) {
	for anchor, tag := outline.Anchor != "", outline.Style&yaml.TaggedStyle != 0; (anchor || tag) && s.err == nil; {
		s.trivia()
		atAnchor := anchor && s.accept("&"+outline.Anchor)
		if atAnchor {
			anchor = false
			continue
		}
		start := s.at
		s.expect("!")
		s.skipUntil(" \t\r\n")
		n.tag, tag = s.text[start:s.at], false
	}
}

// block scans a block collection, and stops at the start of a line.
func (s *scanner) block(outline *yaml.Node, n *node, outer int) (start int) {
	for parts := range entriesOf(outline) {
		e, lead := &entry{parent: n}, s.at
		s.trivia()
		s.countLines()
		e.start, e.line, e.indent = s.at, s.line, strings.Repeat(" ", s.at-s.lineStart)
		if len(n.entries) == 0 {
			// The rest of the parent's line is its gap, and the document's first comments are its prefix.
			n.indent = e.indent
			switch {
			case outer < 0 && lead <= s.lineStart:
				lead = s.lineStart
			case lead > s.lineStart:
				lead = s.at
			default:
				lead = s.nextLine(lead)
			}
			start = lead
		}
		if lead < s.lineStart {
			e.lead = s.text[lead:s.lineStart]
		}
		if n.kind == sequence {
			s.expect("-")
		}
		s.entry(e, parts, len(e.indent), false)
		if !e.value.isBlock() {
			rest := s.at
			s.skipComments(s.nextLine(s.at), len(e.indent))
			e.rest = s.text[rest:s.at]
		}
		e.end = s.at
	}
	if foot := s.at; outer >= 0 {
		s.skipComments(foot, outer)
		n.foot = s.text[foot:s.at]
	}
	return start
}

func (s *scanner) flow(outline *yaml.Node, n *node, column int) {
	// [a: b] is a mapping without braces.
	bracketed := s.accept("{") || n.kind == sequence && s.accept("[")
	pending := ""
	for parts := range entriesOf(outline) {
		e := &entry{parent: n, lead: pending + s.trivia()}
		s.countLines()
		e.start, e.line, e.indent = s.at, s.line, s.lineIndent()
		s.entry(e, parts, column, true)
		e.end = s.at
		if !bracketed {
			return
		}
		pending = s.trivia()
		n.trailingComma = s.accept(",")
		if n.trailingComma {
			pending = strings.TrimRight(pending, " \t") + s.trivia()
		}
		if line, _, _ := strings.Cut(pending, "\n"); strings.Contains(line, "#") {
			e.rest = strings.TrimSuffix(line, "\r")
			pending = pending[len(e.rest):]
		}
	}
	n.foot = pending + s.trivia()
	s.expect(closers[n.kind])
}

func (s *scanner) entry(e *entry, parts []*yaml.Node, column int, inFlow bool) {
	if e.parent.kind == mapping {
		if strings.HasPrefix(s.text[s.at:], "? ") {
			s.at++
		}
		key, _ := s.node(parts[0], column, inFlow)
		e.name, e.merges = key.value.Text(), parts[0].Tag == "!!merge"
		if key.value.Kind() != jsontree.String {
			e.name = key.value.String()
		}
		e.parent.linked = e.parent.linked || key.linked
		ahead := *s
		colonFollows := ahead.trivia() == "" || ahead.accept(":")
		if colonFollows {
			s.trivia()
			s.accept(":")
		}
	}
	gap, start := s.at, 0
	e.key = s.text[e.start:gap]
	e.value, start = s.node(parts[len(parts)-1], column, inFlow)
	e.gap, e.value.holder = s.text[gap:start], e
	e.parent.entries, e.parent.linked = append(e.parent.entries, e), e.parent.linked || e.value.linked
}

// entriesOf yields each item of a sequence alone, and each key of a mapping with its value.
func entriesOf(outline *yaml.Node) iter.Seq[[]*yaml.Node] {
	if outline.Kind == yaml.MappingNode {
		return slices.Chunk(outline.Content, 2)
	}
	return slices.Chunk(outline.Content, 1)
}

// skipComments passes the rest of a line, and then the comment lines indented beyond a column.
func (s *scanner) skipComments(from, column int) {
	end := from
	for line := range strings.Lines(s.text[from:]) {
		content := strings.TrimLeft(line, " \t")
		from += len(line)
		if strings.TrimSpace(content) == "" {
			continue
		}
		if content[0] != '#' || len(line)-len(content) <= column {
			break
		}
		end = from
	}
	s.comments, s.at = append(s.comments, commentsIn(s.text[s.at:end])...), end
}

// trivia passes space and comments, and returns them.
func (s *scanner) trivia() string {
	start := s.at
	for s.at < len(s.text) && strings.IndexByte(" \t\r\n#", s.text[s.at]) >= 0 {
		s.at++
		if s.text[s.at-1] == '#' {
			s.skipUntil("\n")
		}
	}
	s.comments = append(s.comments, commentsIn(s.text[start:s.at])...)
	return s.text[start:s.at]
}

func (s *scanner) skipUntil(stops string) {
	if length := strings.IndexAny(s.text[s.at:], stops); length >= 0 {
		s.at += length
	} else {
		s.at = len(s.text)
	}
}

func (s *scanner) accept(token string) bool {
	found := strings.HasPrefix(s.text[s.at:], token)
	if found {
		s.at += len(token)
	}
	return found
}

func (s *scanner) expect(token string) {
	found := s.accept(token)
	if !found {
		s.fail()
	}
}

func (s *scanner) fail() {
	s.countLines()
	if s.err == nil {
		s.err = fmt.Errorf("its YAML is unusual, %d lines down", s.line)
	}
}

func (s *scanner) nextLine(at int) int {
	if length := strings.IndexByte(s.text[at:], '\n'); length >= 0 {
		return at + length + 1
	}
	return len(s.text)
}

func (s *scanner) countLines() {
	for ; s.counted < s.at; s.counted++ {
		if s.text[s.counted] == '\n' {
			s.line, s.lineStart = s.line+1, s.counted+1
		}
	}
}

func (s *scanner) lineIndent() string {
	s.countLines()
	return indentOf(s.text[s.lineStart:s.at])
}

func indentOf(line string) string {
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}
