package main

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// A ratio means something only if both sides do the same work, and succeed.
func TestBothSidesGiveTheSameObject(t *testing.T) {
	s, err := newSubjects()
	if err != nil {
		t.Fatal(err)
	}
	if text, err := json.Marshal(s.typical); err != nil || len(text) < 4500 || len(text) > 5500 {
		t.Errorf("the typical object has %d bytes (%v), not about 5 KB", len(text), err)
	}
	var hub upjetHub
	if err := (&upjetSpoke{Cluster: *s.typical}).ConvertTo(&hub); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(hub.Spec, s.converted.Spec) + cmp.Diff(hub.Status.AtProvider, s.converted.Status.AtProvider); diff != "" {
		t.Error(diff)
	}
	known := map[string]bool{}
	for _, c := range s.cases() {
		if known[c.name] = true; c.run() != nil {
			t.Errorf("%s: %v", c.name, c.run())
		}
	}
	for _, target := range targets {
		if !known[target.numerator] || !known[target.denominator] {
			t.Errorf("a target names no case: %+v", target)
		}
	}
}
