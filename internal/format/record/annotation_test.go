package record

import (
	"slices"
	"strings"
	"testing"
)

func entries(text string) []Entry {
	annotation := Parse(text)
	var incoming Record
	annotation.Consume("b", "a", &incoming)
	return incoming.Remaining()
}

func TestOtherRecordsPassThroughWhole(t *testing.T) {
	annotation := Parse(`{"v":1,"v2>v3":{"future":{"a":[1.50]}},"v1>v2":{"saved":{"a":1}},"v2>v1":{"saved":{"stale":1}}}`)
	var incoming, outgoing Record
	if !annotation.Consume("v2", "v1", &incoming) || incoming.Take(Saved, []byte("a")) != "1" || incoming.Take(Saved, []byte("a")) != "" {
		t.Error("the opposite record's entry must be there, once")
	}
	outgoing.Put(Saved, "z", "2")
	outgoing.Put(Moved, "y", True)
	outgoing.Put(Saved, `x["\"]`, "3")
	annotation.Leave("v2", "v1", &outgoing)
	got, err := annotation.Encode(0)
	if want := `{"v":1,"v2>v1":{"moved":{"y":true},"saved":{"x[\"\\\"]":3,"z":2}},"v2>v3":{"future":{"a":[1.50]}}}`; got != want || err != nil {
		t.Errorf("got  %s (%v)\nwant %s", got, err, want)
	}
}

func TestWhatDoesNotParseIsIgnored(t *testing.T) {
	bomb := smallest(`{"v":1,"a>b":{"saved":{"x":"` + strings.Repeat("a", expandedLimit-40) + `"}}}`)
	if len(entries(bomb)) != 1 {
		t.Fatal("a record within the limit is lost")
	}
	for _, text := range []string{
		`{{{`, `[]`, `{"a>b":{"saved":{"x":1}}}`, `{"v":2,"a>b":{"saved":{"x":1}}}`, `{"v":1,"a>b":[]}`, `{"v":1,"a>b":{"saved":1}}`,
		`{"v":1,"gzip":"!"}`, `{"v":1,"gzip":5}`, bomb[:len(bomb)-30] + `"}`, smallest(bomb),
	} {
		if found := entries(text); len(found) > 0 && text != bomb {
			t.Errorf("%.60s gave %v", text, found)
		}
	}
}

func FuzzReadingAndWritingKeepsEveryEntry(f *testing.F) {
	f.Add(`{"v":1,"a>b":{"saved":{"x":1,"x":2,"status.y":[{}]},"moved":{"":true}}}`)
	f.Add(smallest(`{"v":1,"a>b":{"saved":{"x":"` + strings.Repeat("a", 500) + `"}}}`))
	f.Fuzz(func(t *testing.T, text string) {
		var outgoing Record
		outgoing.Reset(entries(text))
		var annotation Annotation
		annotation.Leave("a", "b", &outgoing)
		if got := entries(smallest(annotation.plain())); !slices.Equal(got, outgoing.Remaining()) {
			t.Errorf("got %v, want %v", got, outgoing.Remaining())
		}
	})
}
