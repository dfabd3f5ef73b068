package record

import (
	"slices"
	"testing"
)

func TestRetireKeepsTheOtherRecords(t *testing.T) {
	annotation := Parse(`{"v":1,"v1>v2":{"saved":{"spec.a":1}},"v3>v2":{}}`)
	entries, found := annotation.Retire("v1")
	if want := []Entry{{Mark: Saved, Path: "spec.a", Value: "1"}}; !found || !slices.Equal(entries, want) {
		t.Errorf("got %v and %t, want %v", entries, found, want)
	}
	if text, err := annotation.Encode(0); err != nil || text != `{"v":1,"v3>v2":{}}` {
		t.Errorf("left %s, with the error %v", text, err)
	}
	if _, found := annotation.Retire("v1"); found {
		t.Error("found a record that is gone")
	}
	if _, found := annotation.Retire("v3"); !found {
		t.Error("did not find the empty record")
	}
}
