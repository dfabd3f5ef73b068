// Package strictyaml reads convgen's own YAML files. It collects every mistake,
// each with its file and line, and for an unknown key the nearest known one.
package strictyaml

import (
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/support/nearest"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// mostValues stops a file whose aliases multiply.
const mostValues = 2_000_000

type reader struct {
	file   string
	errs   []error
	values int
}

// Value is a place in the file. Reading it as the wrong type records a mistake.
type Value struct {
	reader *reader
	node   *yaml.Node
}

// Read hands each document that is not empty to read, and returns all the mistakes.
func Read(file string, content []byte, read func(Value)) error {
	text, err := document.Text(file, content)
	if err != nil {
		return err
	}
	r, decoder := &reader{file: file}, yaml.NewDecoder(strings.NewReader(text))
	if root := oneLineOfJSON(text); root != nil {
		r.document(root, read)
		return errors.Join(r.errs...)
	}
	for {
		var root yaml.Node
		err := decoder.Decode(&root)
		if errors.Is(err, io.EOF) {
			return errors.Join(r.errs...)
		}
		if err != nil {
			return document.YAMLError(document.Position{File: file, Line: 1}, err)
		}
		r.document(root.Content[0], read)
	}
}

func (r *reader) document(root *yaml.Node, read func(Value)) {
	if value := r.value(root); !value.isNull() {
		read(value)
	}
}

func (r *reader) value(node *yaml.Node) Value {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	r.values++
	if r.values == mostValues {
		Value{r, node}.Fail("the file has more than %d values; use fewer aliases", mostValues)
	}
	return Value{r, node}
}

func (r *reader) exhausted() bool { return r.values >= mostValues }

// Position returns where the value is.
func (v Value) Position() document.Position {
	return document.Position{File: v.reader.file, Line: v.node.Line}
}

// Fail records a mistake here.
func (v Value) Fail(format string, args ...any) {
	const mostErrors = 100
	if len(v.reader.errs) < mostErrors {
		v.reader.errs = append(v.reader.errs, v.Position().Errorf(format, args...))
	}
}

func (v Value) isNull() bool { return v.node.ShortTag() == "!!null" }

// IsMapping reports whether the value has keys.
func (v Value) IsMapping() bool { return v.node.Kind == yaml.MappingNode }

// IsList reports whether the value has items.
func (v Value) IsList() bool { return v.node.Kind == yaml.SequenceNode }

// Text returns a scalar as it is written.
func (v Value) Text() string {
	if v.node.Kind != yaml.ScalarNode || v.isNull() {
		v.Fail("expected a single value here")
	}
	return v.node.Value
}

// Path returns the text of a field's path.
func (v Value) Path() string {
	text := v.Text()
	if path, err := fieldpath.Parse(text); err != nil {
		v.Fail("%w", err)
	} else if len(path) == 0 || path[0].Kind != fieldpath.Field {
		v.Fail("the path %q must start with a field's name", text)
	}
	return text
}

// Bool returns true or false.
func (v Value) Bool() (value bool) {
	if v.node.Decode(&value) != nil {
		v.Fail("expected true or false here")
	}
	return value
}

// Items calls read for each item of a list. Null is an empty list.
func (v Value) Items(read func(Value)) {
	if v.node.Kind != yaml.SequenceNode {
		if !v.isNull() {
			v.Fail("expected a list here; start each item with a dash")
		}
		return
	}
	for _, item := range v.node.Content {
		if !v.reader.exhausted() {
			read(v.reader.value(item))
		}
	}
}

// Pairs calls read for each key and value of a mapping. Null is an empty mapping.
func (v Value) Pairs(read func(key, value Value)) {
	v.pairs(map[string]bool{}, 0, read)
}

// pairs reads merge keys last, since a mapping's own keys override theirs.
func (v Value) pairs(seen map[string]bool, depth int, read func(key, value Value)) {
	const deepestMerge = 32
	if v.node.Kind != yaml.MappingNode || depth > deepestMerge {
		if !v.isNull() {
			v.Fail("expected keys and values here")
		}
		return
	}
	var merged []Value
	for i := 0; i < len(v.node.Content) && !v.reader.exhausted(); i += 2 {
		key, value := v.reader.value(v.node.Content[i]), v.reader.value(v.node.Content[i+1])
		switch isMerge := key.node.ShortTag() == "!!merge"; {
		case isMerge && value.node.Kind == yaml.SequenceNode:
			value.Items(func(item Value) { merged = append(merged, item) })
		case isMerge:
			merged = append(merged, value)
		case !seen[key.Text()]:
			seen[key.node.Value] = true
			read(key, value)
		case depth == 0:
			key.Fail("%q is set twice; keep one", key.node.Value)
		}
	}
	for _, other := range merged {
		other.pairs(seen, depth+1, read)
	}
}

// Keys maps the keys that a mapping may have to what reads their values.
type Keys map[string]func(Value)

// Fields reads a mapping with known keys, and returns how many it had.
func (v Value) Fields(known Keys, required ...string) (count int) {
	before := len(v.reader.errs)
	v.Pairs(func(key, value Value) {
		count++
		name := key.node.Value
		required = slices.DeleteFunc(slices.Clone(required), func(other string) bool { return other == name })
		if read := known[name]; read != nil {
			read(value)
		} else {
			key.Fail("unknown key %q%s", name, nearest.Hint(name, slices.Collect(maps.Keys(known))))
		}
	})
	if len(required) > 0 && len(v.reader.errs) == before {
		v.Fail("the key %q is missing; add it", required[0])
	}
	return count
}

// AppendTo returns a reader that adds a list's items to a slice.
func AppendTo[T any](list *[]T, read func(Value) T) func(Value) {
	return func(v Value) {
		v.Items(func(item Value) { *list = append(*list, read(item)) })
	}
}

// Into returns a reader that stores text.
func Into(text *string) func(Value) {
	return func(v Value) { *text = v.Text() }
}
