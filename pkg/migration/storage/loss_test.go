package storage

import (
	"slices"
	"testing"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/testkit"
)

func TestAValueThatLostToAnEqualOneIsNoLoss(t *testing.T) {
	o := &object{}
	testkit.Must(t, o.UnmarshalJSON([]byte(`{"kind":"DB","spec":{"forProvider":{"zone":"a","size":1,"tier":"x","disks":[{"type":"ssd"}]}}}`)))
	saved := savedSettings(o, []record.Entry{
		{Mark: record.Lost, Path: "spec.initProvider.zone", Value: `"a"`},
		{Mark: record.Lost, Path: "spec.initProvider.disks[0].type", Value: `"ssd"`},
		{Mark: record.Lost, Path: "spec.initProvider.size", Value: `2`},
		{Mark: record.Lost, Path: "spec.initProvider.region", Value: `"a"`},
		{Mark: record.Saved, Path: "spec.initProvider.tier", Value: `"x"`},
	})
	got := pathsOf(saved)
	want := []string{"spec.initProvider.size", "spec.initProvider.region", "spec.initProvider.tier"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
