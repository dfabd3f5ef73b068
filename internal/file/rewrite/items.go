package rewrite

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/file/document"
)

// Items cuts a part that is a List into a part for each item, so that a large one need not be in memory
// as trees. A YAML item is then a bare array of one. It returns nil for anything else, if an item is
// over a size, and if one does not stand alone, as with an alias of another's anchor.
func (t *Text) Items(part document.Part, size int) []document.Part {
	text, cut := t.Content[part.Start:part.End], yamlItems
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		cut = jsonItems
	}
	items := cut(text)
	if items == nil {
		return nil
	}
	rest := text[:items[0].Start] + text[items[len(items)-1].End:]
	fails := func(item document.Part) bool {
		return item.End-item.Start > size || read(text[item.Start:item.End]) == nil
	}
	isList := len(rest) <= size && strings.HasSuffix(read(rest).Get("kind").Text(), "List")
	if !isList || slices.ContainsFunc(items, fails) {
		return nil
	}
	line, counted := part.Line, 0
	for i, item := range items {
		line, counted = line+strings.Count(text[counted:item.Start], "\n"), item.Start
		items[i] = document.Part{Start: part.Start + item.Start, End: part.Start + item.End, Line: line}
	}
	return items
}

func yamlItems(text string) (items []document.Part) {
	offset, inItems, dash := 0, false, ""
	for line := range strings.Lines(text) {
		content := strings.TrimSpace(line)
		switch {
		case !inItems:
			inItems = strings.TrimRight(line, " \r\n") == "items:"
		case content == "" || content[0] == '#':
		case dash == "" && strings.HasPrefix(content, "- "), dash != "" && strings.HasPrefix(line, dash):
			dash, items = indentOf(line)+"- ", append(items, document.Part{Start: offset})
		case dash == "" || indentOf(line) == "":
			return items
		}
		offset += len(line)
		if items != nil {
			items[len(items)-1].End = offset
		}
	}
	return items
}

func jsonItems(text string) (items []document.Part) {
	decoder := json.NewDecoder(strings.NewReader(text))
	var value json.RawMessage
	name, err := decoder.Token() // the brace
	for err == nil && name != "items" {
		if name != json.Delim('{') {
			err = decoder.Decode(&value)
		}
		if err == nil {
			name, err = decoder.Token()
		}
	}
	if bracket, _ := decoder.Token(); err != nil || bracket != json.Delim('[') {
		return nil
	}
	for decoder.More() {
		if err := decoder.Decode(&value); err != nil {
			return nil
		}
		end := int(decoder.InputOffset())
		items = append(items, document.Part{Start: end - len(value), End: end})
	}
	return items
}
