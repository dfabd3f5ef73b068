// Package fieldpath reads and writes paths such as spec.rules[*].id,
// spec.rules[0].id, spec.labels["a.b"] and spec.labels.*.
package fieldpath

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Kind says what a segment selects.
type Kind uint8

// The kinds of segment.
const (
	Field    Kind = iota // a member, by name
	Index                // one item of a list
	AnyIndex             // every item of a list
	AnyKey               // every value of a map
)

// Segment is one level of a path.
type Segment struct {
	Kind  Kind
	Name  string
	Index int
}

// The two wildcards.
var (
	EveryItem = Segment{Kind: AnyIndex}
	EveryKey  = Segment{Kind: AnyKey}
)

// Path leads from an object's root to its values.
type Path []Segment

// Parse reads a path. A key in brackets may be unquoted, as Crossplane writes it.
func Parse(text string) (Path, error) {
	var path Path
	for rest := text; rest != ""; {
		var segment Segment
		var ok bool
		if rest[0] == '[' {
			segment, rest, ok = parseBrackets(rest[1:])
		} else {
			segment, rest, ok = parseName(rest, len(path) > 0)
		}
		if !ok {
			return nil, fmt.Errorf("%q is not a path: write it like spec.forProvider.rules[*].id", text)
		}
		path = append(path, segment)
	}
	return path, nil
}

func parseName(text string, needsDot bool) (segment Segment, rest string, ok bool) {
	text, hasDot := strings.CutPrefix(text, ".")
	end := strings.IndexAny(text, ".[]")
	if end < 0 {
		end = len(text)
	}
	if text[:end] == "*" {
		return EveryKey, text[end:], hasDot == needsDot
	}
	return Segment{Name: text[:end]}, text[end:], end > 0 && hasDot == needsDot
}

func parseBrackets(text string) (segment Segment, rest string, ok bool) {
	if strings.HasPrefix(text, `"`) {
		quoted, err := strconv.QuotedPrefix(text)
		name, _ := strconv.Unquote(quoted)
		rest, ok = strings.CutPrefix(text[len(quoted):], "]")
		return Segment{Name: name}, rest, ok && err == nil
	}
	inner, rest, ok := strings.Cut(text, "]")
	if inner == "*" {
		return EveryItem, rest, ok
	}
	if index, err := strconv.ParseUint(inner, 10, 31); err == nil {
		return Segment{Kind: Index, Index: int(index)}, rest, ok
	}
	return Segment{Name: strings.Trim(inner, "'")}, rest, ok && inner != ""
}

func (p Path) String() string {
	return string(p.Append(nil))
}

// Append extends the text of a path by another.
func (p Path) Append(path []byte) []byte {
	for _, segment := range p {
		path = segment.Append(path)
	}
	return path
}

// Append extends the text of a path by the segment.
func (s Segment) Append(path []byte) []byte {
	switch s.Kind {
	case Index:
		return AppendIndex(path, s.Index)
	case AnyIndex:
		return append(path, "[*]"...)
	case AnyKey:
		return append(appendDot(path), '*')
	default:
		return AppendField(path, s.Name)
	}
}

// AppendField extends the text of a path by a member's name.
func AppendField(path []byte, name string) []byte {
	if isPlain(name) {
		return append(appendDot(path), name...)
	}
	return append(strconv.AppendQuote(append(path, '['), name), ']')
}

// AppendIndex extends the text of a path by a list index.
func AppendIndex(path []byte, index int) []byte {
	return append(strconv.AppendInt(append(path, '['), int64(index), 10), ']')
}

// Join returns the text of a path to a member.
func Join(path, name string) string {
	return string(AppendField([]byte(path), name))
}

// Within reports whether a path's text is that of the block, or of something in it.
func Within(path, block string) bool {
	rest, ok := strings.CutPrefix(path, block)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// With returns a longer path, sharing nothing with p.
func (p Path) With(segments ...Segment) Path {
	return slices.Concat(p, segments)
}

// Child returns the path to a member.
func (p Path) Child(name string) Path {
	return p.With(Segment{Name: name})
}

// Names returns the path without its list segments, which is the same whether
// a block is a list or an object.
func (p Path) Names() Path {
	return slices.DeleteFunc(slices.Clone(p), Segment.IsItem)
}

func appendDot(path []byte) []byte {
	if len(path) > 0 {
		return append(path, '.')
	}
	return path
}

func isPlain(name string) bool {
	for i := range len(name) {
		if c := name[i]; c|0x20-'a' > 'z'-'a' && c-'0' > 9 && c != '_' && c != '-' {
			return false
		}
	}
	return name != ""
}

// Of returns the path through members with these names.
func Of(names ...string) Path {
	path := make(Path, len(names))
	for i, name := range names {
		path[i].Name = name
	}
	return path
}

// Item returns the path to a list's item.
func (p Path) Item(index int) Path { return p.With(Segment{Kind: Index, Index: index}) }

// IsItem reports whether a segment selects one or all of a list's items.
func (s Segment) IsItem() bool { return s.Kind == Index || s.Kind == AnyIndex }

// StartsWith reports whether a path is at or under one that may have wildcards.
func (p Path) StartsWith(pattern Path) bool {
	return len(p) >= len(pattern) && slices.EqualFunc(p[:len(pattern)], pattern, func(got, want Segment) bool {
		return got == want || want.Kind == AnyIndex && got.Kind == Index || want.Kind == AnyKey && got.Kind == Field
	})
}

// In returns the value at a path without wildcards, or nil if it is absent or null.
func (p Path) In(value *jsontree.Node) *jsontree.Node {
	for _, segment := range p {
		if segment.Kind == Field {
			value = value.Get(segment.Name)
		} else {
			value = value.Item(segment.Index)
		}
	}
	return value
}

// Walk visits all that is inside a value at a path, each block before its
// content. It enters only what visit returns true for.
func (p Path) Walk(value *jsontree.Node, visit func(Path, *jsontree.Node) bool) {
	enter := func(path Path, inner *jsontree.Node) {
		if visit(path, inner) {
			path.Walk(inner, visit)
		}
	}
	for name, member := range value.Members() {
		enter(p.Child(name), member)
	}
	for i, item := range value.Items() {
		enter(p.Item(i), item)
	}
}
