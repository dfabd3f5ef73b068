package jsontree_test

import (
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/tree/jsontree"
)

// reading is what a stream has made of a text.
type reading struct {
	value any
	err   error
}

// streamed enters so many levels, and reads what is below them.
func streamed(text string, levels int) reading {
	stream := jsontree.NewStream(text)
	value := readLevels(&stream, levels)
	return reading{value, stream.Err()}
}

func readLevels(s *jsontree.Stream, levels int) any {
	switch {
	case levels > 0 && s.Enter(jsontree.Object):
		members := map[string]any{}
		for name, more := s.Next(); more; name, more = s.Next() {
			members[name] = readLevels(s, levels-1)
		}
		return members
	case levels > 0 && s.Enter(jsontree.Array):
		items := []any{}
		for _, more := s.Next(); more; _, more = s.Next() {
			items = append(items, readLevels(s, levels-1))
		}
		return items
	}
	skipper := *s
	text, value := skipper.Skip(), s.Read(new(jsontree.Parser))
	if text != value.Text() || skipper.Offset() != s.Offset() || (skipper.Err() == nil) != (s.Err() == nil) {
		return "Skip and Read differ"
	}
	if value == nil {
		return nil
	}
	whole, err := new(jsontree.Parser).Reparse(value)
	if err != nil {
		return err
	}
	tried := 0
	for name, member := range whole.Clone().Members() {
		if tried++; tried < 10 && value.Find(name).Canonical() != member.Canonical() {
			return "Find and Members differ"
		}
	}
	if !reflect.DeepEqual(opened(whole), opened(value)) {
		return "Reparse and Read differ"
	}
	return opened(whole)
}

func checkStream(t *testing.T, text string, want any) {
	t.Helper()
	for levels := range 3 {
		if got := streamed(text, levels); got.err != nil || !reflect.DeepEqual(got.value, want) {
			t.Fatalf("below %d levels of %.100s, a stream gave %.100v", levels, text, got)
		}
	}
}

func TestAPartOfAStreamSeesNothingBeyondIt(t *testing.T) {
	stream := jsontree.NewStream(`[1, {"a":2}, {"b":3}]`)
	stream.Enter(jsontree.Array)
	var parser jsontree.Parser
	if cut := stream.Part(4, 10); cut.Read(&parser) != nil || cut.Err() == nil {
		t.Error("half an object was read")
	}
	part := stream.Part(4, 13)
	if got := part.Read(&parser).String(); got != `{"a":2}` {
		t.Errorf("the part starts with %s", got)
	}
	stream.SkipTo(part.Offset())
	if _, more := stream.Next(); !more || stream.Read(&parser).String() != `{"b":3}` {
		t.Errorf("the stream does not go on after the part: %v", stream.Err())
	}
}

func TestSkipCountsTheLevelsThatWereEntered(t *testing.T) {
	for _, depth := range []int{jsontree.MaxDepth, jsontree.MaxDepth + 1} {
		stream := jsontree.NewStream(strings.Repeat("[", depth) + strings.Repeat("]", depth))
		stream.Enter(jsontree.Array)
		stream.Next()
		if stream.Skip(); (stream.Err() != nil) != (depth > jsontree.MaxDepth) {
			t.Errorf("%d levels: %v", depth, stream.Err())
		}
	}
}

// A review's objects are read before their turn, so nothing else bounds this.
func TestReadingADenseValueTakesLittleMemory(t *testing.T) {
	stream := jsontree.NewStream("[" + strings.Repeat("[],", 1<<20) + "[]]")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	value := stream.Read(new(jsontree.Parser))
	runtime.ReadMemStats(&after)
	if size := after.TotalAlloc - before.TotalAlloc; value == nil || size > 8<<20 { // growing to 1 MiB takes five
		t.Errorf("it allocated %d bytes (%v)", size, stream.Err())
	}
}

func TestReparseKeepsEdits(t *testing.T) {
	value, _ := jsontree.Parse(`{"a":1,"b":"the end of the text"}`)
	value.Set("a", jsontree.NewInt(2))
	if again, err := new(jsontree.Parser).Reparse(value); err != nil || again.String() != value.String() {
		t.Errorf("%s became %s (%v)", value, again, err)
	}
}
