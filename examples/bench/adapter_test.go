package main

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/convgen/convgen/internal/testkit"
)

// An adapter that took no part would be fast, and would not fail.
func checkAdapted(t *testing.T, s *subjects) {
	t.Helper()
	up, down, upByJSON, downByJSON := new(typedHub), new(typedSpoke), new(jsonHub), new(jsonSpoke)
	up.TypeMeta, upByJSON.TypeMeta = s.converted.TypeMeta, s.converted.TypeMeta
	down.TypeMeta, downByJSON.TypeMeta = s.typical.TypeMeta, s.typical.TypeMeta
	testkit.Must(t, (&typedSpoke{Cluster: *s.typical}).ConvertTo(up))
	testkit.Must(t, (&jsonSpoke{Cluster: *s.typical}).ConvertTo(upByJSON))
	testkit.Must(t, down.ConvertFrom(up))
	testkit.Must(t, downByJSON.ConvertFrom(upByJSON))
	diff := cmp.Diff(*s.converted, up.Cluster) + cmp.Diff(*s.converted, upByJSON.Cluster) +
		cmp.Diff(*s.typical, down.Cluster) + cmp.Diff(*s.typical, downByJSON.Cluster)
	if diff != "" {
		t.Error(diff)
	}
}
