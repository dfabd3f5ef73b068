package migration_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/migration"
)

func renamedFields(t testing.TB, count int) migration.Sources {
	var old, next []string
	for i := range count {
		old, next = append(old, fmt.Sprintf("oldName%d: str", i)), append(next, fmt.Sprintf("newName%d: str", i))
	}
	crd := testkit.CRD(t, "Thing", "for: {"+strings.Join(old, ", ")+"}", "for: {"+strings.Join(next, ", ")+"}")
	return migration.Sources{CRDs: []string{testkit.Write(t, t.TempDir(), "crd.json", crd)}}
}

func TestSuggestionsInALargeBlock(t *testing.T) {
	project, err := migration.Load(renamedFields(t, 500))
	testkit.Must(t, err)
	right := 0
	for _, c := range project.Changes() {
		number := strings.TrimPrefix(c.Path, "spec.forProvider.oldName")
		if c.Rule == fmt.Sprintf("- move: {from: oldName%s, to: newName%[1]s}", number) {
			right++
		}
	}
	if right != 500 {
		t.Errorf("%d of 500 suggestions are right", right)
	}
}

// The time for a field should be about the same in each row.
func BenchmarkSuggestions(b *testing.B) {
	for _, count := range []int{20, 200, 2000} {
		b.Run(fmt.Sprint(count, " fields"), func(b *testing.B) {
			sources := renamedFields(b, count)
			for b.Loop() {
				_, err := migration.Load(sources)
				testkit.Must(b, err)
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*count), "µs/field")
		})
	}
}
