package manifest

import (
	"iter"

	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// matchParts pairs the members or items of a rule's input with those of its result, so that comments can follow.
func matchParts(input, result *jsontree.Node) (matches []origin) {
	places := map[string][]fieldpath.Segment{}
	for to, name := range namedParts(result, input) {
		places[name] = append(places[name], to)
	}
	for from, name := range namedParts(input, result) {
		if len(places[name]) > 0 {
			match := origin{fieldpath.Path{from}, fieldpath.Path{places[name][0]}}
			matches, places[name] = append(matches, inPair(match, input, result)...), places[name][1:]
		}
	}
	return matches
}

// inPair narrows a match between a scalar and a key-value pair to the pair's fields.
func inPair(match origin, input, result *jsontree.Node) (matches []origin) {
	before, after := match.from.In(input), match.to.In(result)
	for name, member := range before.Members() {
		if after.Kind() < jsontree.Array && jsontree.Equal(member, after) {
			return []origin{{match.from.Child(name), match.to}}
		}
	}
	if before.Kind() >= jsontree.Array || after.Kind() != jsontree.Object {
		return []origin{match}
	}
	for name := range after.Members() {
		matches = append(matches, origin{match.from, match.to.Child(name)})
	}
	return matches
}

// namedParts names a member by its key. An item has the key that it has in the other value, or else its content.
func namedParts(value, other *jsontree.Node) iter.Seq2[fieldpath.Segment, string] {
	return func(yield func(fieldpath.Segment, string) bool) {
		for name := range value.Members() {
			if !yield(fieldpath.Segment{Name: name}, name) {
				return
			}
		}
		key := keyField(value, other)
		for i, item := range value.Items() {
			name := item.Content()
			if key != "" {
				name = item.Get(key).Text()
			}
			if !yield(fieldpath.Segment{Kind: fieldpath.Index, Index: i}, name) {
				return
			}
		}
	}
}

// keyField returns the field in which most of a list's items have one of a map's keys, or "".
func keyField(list, members *jsontree.Node) (best string) {
	counts := map[string]int{}
	for _, item := range list.Items() {
		for name, value := range item.Members() {
			if value.Kind() == jsontree.String && members.Member(value.Text()) != nil {
				counts[name]++
			}
			if counts[name] > counts[best] {
				best = name
			}
		}
	}
	return best
}
