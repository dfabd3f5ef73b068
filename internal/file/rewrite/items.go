package rewrite

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// List is a List or a bare array in parts, so that a large one need not be in memory as trees.
type List struct {
	// Items each parse alone. One in YAML is a bare array of one.
	Items []document.Part
	// Rest is the text with only the line ends of the items, and Value what stands around them.
	Rest  string
	Value *jsontree.Node
}

// List cuts a part into its items, and JSON values that follow each other into those. It returns nil for
// anything else, and for YAML with an item that is over a size or does not stand alone, as with an alias.
func (t *Text) List(part document.Part, size int) *List {
	text := t.Content[part.Start:part.End]
	list := jsonList(text, size)
	if list == nil {
		list = yamlList(text, size)
	}
	if list == nil {
		return nil
	}
	line, counted := part.Line, 0
	for i, item := range list.Items {
		line, counted = line+strings.Count(text[counted:item.Start], "\n"), item.Start
		list.Items[i] = document.Part{Start: part.Start + item.Start, End: part.Start + item.End, Line: line}
	}
	return list
}

// newList has the parser confirm a guess at the items, which leave no gaps but for commas. With one
// stand-in in their place, the text must be a List of only that. So no item can be left in the rest.
func newList(text string, items []document.Part, lead, end string, size int) *List {
	const name, standIn = "convgen-item", `{"convgen-item":1}`
	if items == nil {
		return nil
	}
	from, to := items[0].Start, items[len(items)-1].End
	before, after := text[:from], text[to:]
	if len(before)+len(after) > size || strings.Contains(before+after, name) {
		return nil
	}
	value := read(before + lead + standIn + end + after)
	if left := document.ListItems(value); left.Len() != 1 || left.Item(0).Get(name) == nil {
		return nil
	}
	return &List{items, before + strings.Repeat("\n", strings.Count(text[from:to], "\n")) + after, value}
}

func yamlList(text string, size int) *List {
	items, indent := yamlItems(text)
	list := newList(text, items, indent+"- ", "\n", size)
	fails := func(item document.Part) bool {
		return item.End-item.Start > size || read(text[item.Start:item.End]).Kind() != jsontree.Array
	}
	if list == nil || slices.ContainsFunc(items, fails) {
		return nil
	}
	return list
}

var itemsKey = regexp.MustCompile(`^["']?items["']?\s*:\s*(#.*)?$`)

// yamlItems guesses the items of a block sequence, and returns the indentation of their dashes.
func yamlItems(text string) (items []document.Part, indent string) {
	offset, root, isFirst, inItems := 0, "", true, false
	for line := range strings.Lines(text) {
		own, content := indentOf(line), strings.Trim(line, " \t\r\n")
		isDash := content == "-" || strings.HasPrefix(content, "- ") || strings.HasPrefix(content, "-\t")
		isBlank := content == "" || content[0] == '#'
		if isFirst && !isBlank {
			root, isFirst, inItems = own, false, isDash
		}
		switch {
		case isBlank:
		case !inItems:
			inItems = own == root && itemsKey.MatchString(content)
		case isDash && (items == nil || own == indent):
			indent, items = own, append(items, document.Part{Start: offset})
		case items == nil || len(own) <= len(indent):
			return items, indent
		}
		offset += len(line)
		if items != nil {
			items[len(items)-1].End = offset
		}
	}
	return items, indent
}

var jsonStart = regexp.MustCompile(`^(?:\s|#.*\n)*[{\[]`)

func jsonList(text string, size int) *List {
	start := len(jsonStart.FindString(text)) - 1
	if start < 0 {
		return nil
	}
	// JSON's items in a List that is YAML's flow style would be edited in the wrong style.
	items := jsonItems(text, start)
	if items != nil && isJSONAround(text[start:items[0].Start], text[items[len(items)-1].End:]) {
		if list := newList(text, items, "", "", size); list != nil {
			return list
		}
	}
	values := jsonValues(json.NewDecoder(strings.NewReader(text[start:])), start)
	if len(values) < 2 || strings.TrimSpace(text[values[len(values)-1].End:]) != "" {
		return nil
	}
	return &List{Items: values}
}

func isJSONAround(before, after string) bool {
	return json.NewDecoder(strings.NewReader(before+after)).Decode(new(json.RawMessage)) == nil
}

// jsonItems returns those of the array at an offset, or of the member items of the object there.
func jsonItems(text string, start int) []document.Part {
	decoder := json.NewDecoder(strings.NewReader(text[start:]))
	token, err := decoder.Token()
	if token == json.Delim('{') {
		for token, err = decoder.Token(); err == nil && token != "items"; token, err = decoder.Token() {
			if err := decoder.Decode(new(json.RawMessage)); err != nil {
				return nil
			}
		}
		token, _ = decoder.Token()
	}
	if err != nil || token != json.Delim('[') {
		return nil
	}
	return jsonValues(decoder, start)
}

// jsonValues returns nil unless all that are left are objects or arrays: a scalar alone would be read as YAML.
func jsonValues(decoder *json.Decoder, start int) (values []document.Part) {
	var value json.RawMessage
	for decoder.More() {
		if err := decoder.Decode(&value); err != nil || value[0] != '{' && value[0] != '[' {
			return nil
		}
		end := start + int(decoder.InputOffset())
		values = append(values, document.Part{Start: end - len(value), End: end})
	}
	return values
}
