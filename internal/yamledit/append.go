package yamledit

import (
	"bytes"
	"errors"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/convgen/convgen/internal/jsontree"
)

// Size measures text.
type Size struct{ Lines, Bytes int }

// SizeOf measures text.
func SizeOf(text []byte) Size {
	return Size{bytes.Count(text, []byte("\n")), len(text)}
}

// Append adds an item to the list at a path, which must have one already. It
// also returns the size of the items that were there. A number in the path picks
// an item of a list on the way.
func Append(text []byte, object Object, path []string, item *jsontree.Node) (changed []byte, earlier Size, err error) {
	changed, err = edit(text, object, path, func(s source, list *yaml.Node) (source, error) {
		for _, name := range path {
			if index, err := strconv.Atoi(name); err == nil && list != nil && list.Kind == yaml.SequenceNode && uint(index) < uint(len(list.Content)) {
				list = list.Content[index]
			} else {
				_, list = entry(list, name)
			}
		}
		if list == nil || list.Kind != yaml.SequenceNode || len(list.Content) == 0 {
			return nil, errors.New("it is no list with items")
		}
		first, last := s.offset(list.Content[0]), s.offset(list.Content[len(list.Content)-1])
		if list.Style&yaml.FlowStyle != 0 {
			end := s.flowEnd(last)
			earlier = SizeOf(s[first:end])
			return s.replace(end, end, ", "+item.String()), nil
		}
		dash := max(bytes.LastIndexByte(s[:last], '-'), 0)
		end := s.blockEnd(dash, false)
		earlier = SizeOf(s[s.lineStart(first)-len(s.newline()) : end])
		block, err := itemText(item, s.newline()+strings.Repeat(" ", dash-s.lineStart(dash)))
		return s.replace(end, end, block), err
	}, func(list *jsontree.Node) {
		for _, name := range path {
			if index, err := strconv.Atoi(name); err == nil && list.Kind() == jsontree.Array {
				list = list.Item(index)
			} else {
				list = list.Get(name)
			}
		}
		if list.Kind() == jsontree.Array {
			list.Push(item)
		}
	})
	return changed, earlier, err
}

// itemText writes an item as controller-gen does, at the depth of a CRD's
// versions, so that long lines fold alike. Each line starts with indent.
func itemText(item *jsontree.Node, indent string) (string, error) {
	text, err := kubeyaml.JSONToYAML([]byte(`{"a":{"b":[` + item.Canonical() + `]}}`))
	var block strings.Builder
	for line := range strings.Lines(strings.TrimPrefix(string(text), "a:\n  b:\n")) {
		if line = strings.TrimPrefix(strings.TrimSuffix(line, "\n"), "  "); line == "" {
			block.WriteString(strings.TrimRight(indent, " "))
		} else {
			block.WriteString(indent + line)
		}
	}
	return block.String(), err
}
