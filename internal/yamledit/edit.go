package yamledit

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/convgen/convgen/internal/document"
	"github.com/convgen/convgen/internal/jsontree"
)

// Object picks an object of a file.
type Object struct{ Kind, Name string }

// Set gives the key at a path a value, or removes the key for nil. It makes the
// mappings on the way, and checks that nothing else has changed its meaning.
func Set(text []byte, object Object, path []string, value *jsontree.Node) ([]byte, error) {
	return edit(text, object, path, func(s source, root *yaml.Node) (source, error) { return s.set(root, path, value) },
		func(root *jsontree.Node) {
			for _, name := range path[:len(path)-1] {
				if root.Get(name) == nil {
					if value == nil {
						return
					}
					root.Set(name, jsontree.NewObject())
				}
				root = root.Get(name)
			}
			if root.Kind() == jsontree.Object {
				root.Set(path[len(path)-1], value)
			}
		})
}

// edit changes the object's text, and holds the result against the same change to its JSON.
func edit(text []byte, object Object, path []string, change func(source, *yaml.Node) (source, error), expect func(*jsontree.Node)) ([]byte, error) {
	for _, part := range document.Split(text) {
		s := source(text[part.Start:part.End])
		var root yaml.Node
		if !bytes.Contains(s, []byte(object.Name)) || yaml.Unmarshal(s, &root) != nil || len(root.Content) == 0 {
			continue
		}
		node := findNode(root.Content[0], object)
		if node == nil {
			continue
		}
		changed, err := change(s, node)
		if err == nil {
			err = verify(s, changed, object, expect)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot edit %s of %s: %w; write that part in plain block style, without anchors", strings.Join(path, "."), object.Name, err)
		}
		return slices.Concat(text[:part.Start], changed, text[part.End:]), nil
	}
	return nil, fmt.Errorf("cannot edit %s in this file; give it a YAML document or a JSON file of its own", object.Name)
}

func verify(before, after source, object Object, expect func(*jsontree.Node)) error {
	var trees [2]*jsontree.Node
	for i, s := range []source{before, after} {
		documents, err := document.Parse("the result", s)
		if err != nil || len(documents) != 1 {
			return errors.Join(errors.New("the result would not be one valid document"), err)
		}
		trees[i], _ = jsontree.Parse(documents[0].JSON) // documents hold only valid JSON
	}
	if target := findTree(trees[0], object); target != nil {
		expect(target)
	}
	if !jsontree.Equal(trees[0], trees[1]) {
		return errors.New("something else would change too")
	}
	return nil
}

func findTree(root *jsontree.Node, object Object) *jsontree.Node {
	for _, item := range document.ListItems(root).Items() {
		if found := findTree(item, object); found != nil {
			return found
		}
	}
	if root.Get("kind").Text() == object.Kind && root.Get("metadata").Get("name").Text() == object.Name {
		return root
	}
	return nil
}

func findNode(node *yaml.Node, object Object) *yaml.Node {
	_, kind := entry(node, "kind")
	_, metadata := entry(node, "metadata")
	if _, name := entry(metadata, "name"); kind != nil && name != nil && kind.Value == object.Kind && name.Value == object.Name {
		return node
	}
	if _, items := entry(node, "items"); items != nil {
		node = items
	}
	if node.Kind == yaml.SequenceNode {
		for _, item := range node.Content {
			if found := findNode(item, object); found != nil {
				return found
			}
		}
	}
	return nil
}

func entry(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	for i := 0; mapping != nil && mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == name {
			key, value = mapping.Content[i], mapping.Content[i+1]
		}
	}
	return key, value
}

func (s source) set(mapping *yaml.Node, path []string, value *jsontree.Node) (source, error) {
	key, current := entry(mapping, path[0])
	if len(path) > 1 && current != nil && current.Kind == yaml.MappingNode {
		return s.set(current, path[1:], value)
	}
	if value == nil && (key == nil || len(path) > 1) {
		return s, nil
	}
	for i := len(path) - 1; i >= 0 && value != nil; i-- {
		outer := jsontree.NewObject()
		outer.Set(path[i], value)
		value = outer
	}
	if mapping.Style&yaml.FlowStyle != 0 {
		return s.setInFlow(mapping, key, value), nil
	}
	if value == nil {
		return s.removeFromBlock(mapping, key), nil
	}
	return s.setInBlock(mapping, key, path[0], value)
}

// setInFlow writes JSON, which YAML's flow style accepts. pair is an object with the one key.
func (s source) setInFlow(mapping, key *yaml.Node, pair *jsontree.Node) source {
	text := strings.TrimSuffix(strings.TrimPrefix(pair.String(), "{"), "}")
	if key == nil {
		if len(mapping.Content) > 0 {
			text += ", "
		}
		opener := s.offset(mapping)
		opener += bytes.IndexByte(s[opener:], '{') + 1
		return s.replace(opener, opener, text)
	}
	start := s.offset(key)
	end := s.flowEnd(start)
	switch at := slices.Index(mapping.Content, key); {
	case pair != nil:
	case at+2 < len(mapping.Content):
		end = s.offset(mapping.Content[at+2])
	case at > 0:
		start = s.flowEnd(s.offset(mapping.Content[at-2]))
	}
	return s.replace(start, end, text)
}

// setInBlock puts a new key in alphabetical order, as generated YAML has them.
func (s source) setInBlock(mapping, key *yaml.Node, name string, pair *jsontree.Node) (source, error) {
	first := s.offset(mapping.Content[0])
	indent := s.newline() + strings.Repeat(" ", first-s.lineStart(first))
	text, err := blockText(pair, indent)
	if key != nil {
		start := s.offset(key)
		return s.replace(start, s.blockEnd(start, true), text), err
	}
	var previous *yaml.Node
	for i := 0; i < len(mapping.Content) && mapping.Content[i].Value < name; i += 2 {
		previous = mapping.Content[i]
	}
	if previous == nil && mapping.Content[0].HeadComment == "" {
		return s.replace(first, first, text+indent), err
	}
	if previous == nil {
		previous = mapping.Content[0] // its comment stays above it
	}
	end := s.blockEnd(s.offset(previous), true)
	return s.replace(end, end, indent+text), err
}

func (s source) removeFromBlock(mapping, key *yaml.Node) source {
	start := s.offset(key)
	end := s.blockEnd(start, true)
	switch {
	case len(mapping.Content) == 2:
		return s.replace(start, end, "{}")
	case len(bytes.TrimSpace(s[s.lineStart(start):start])) > 0: // it follows a dash
		return s.replace(start, s.offset(mapping.Content[2]), "")
	case s.lineStart(start) == 0:
		return s.replace(0, end+len(s.newline()), "")
	}
	return s.replace(s.lineStart(start)-len(s.newline()), end, "")
}

// blockText writes a value as YAML whose later lines start with indent.
func blockText(value *jsontree.Node, indent string) (string, error) {
	text, err := document.ToYAML(value)
	lines := strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
	for i := 1; i < len(lines); i++ {
		if lines[i] == "" {
			lines[i] = strings.TrimRight(indent, " ")
		} else {
			lines[i] = indent + lines[i]
		}
	}
	return strings.Join(lines, ""), err
}
