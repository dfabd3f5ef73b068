package xslices

import (
	"reflect"
	"strings"
	"testing"
)

func TestResults(t *testing.T) {
	words := []string{"b c", "a", "b c", "d"}
	isShort := func(word string) bool { return len(word) == 1 }
	for name, test := range map[string]struct{ got, want []string }{
		"Map":                {Map(words, strings.ToUpper), []string{"B C", "A", "B C", "D"}},
		"Map of nothing":     {Map([]string{}, strings.ToUpper), nil},
		"FlatMap":            {FlatMap(words, strings.Fields), []string{"b", "c", "a", "b", "c", "d"}},
		"FlatMap of nothing": {FlatMap([]string{""}, strings.Fields), nil},
		"Filter":             {Filter(words, isShort), []string{"a", "d"}},
		"Filter of nothing":  {Filter(words[:1], isShort), nil},
		"Find":               {[]string{Find(words, isShort), Find(words[:1], isShort)}, []string{"a", ""}},
		"GroupBy":            {GroupBy(words, isShort)[true], []string{"a", "d"}},
		"Unique":             {Unique(words), []string{"b c", "a", "d"}},
		"Sorted":             {Sorted(words), []string{"a", "b c", "b c", "d"}},
		"SortedSet":          {SortedSet(words), []string{"a", "b c", "d"}},
		"the input":          {words, []string{"b c", "a", "b c", "d"}},
	} {
		if !reflect.DeepEqual(test.got, test.want) {
			t.Errorf("%s: got %#v, want %#v", name, test.got, test.want)
		}
	}
}
