package rewrite

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

func TestDiffsAgreeWithTheLibraryWhereverTheyAreCut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var before, after string
		var cuts []Cut
		for i := range 1 + random.IntN(60) {
			line := fmt.Sprintln(i, strings.Repeat("x", 200))
			before += line
			after += []string{"", "other\n", line + "more\n", line}[min(random.IntN(15), 3)]
			cuts = append(cuts, Cut{len(before) + random.IntN(3), len(after) + random.IntN(300)})
		}
		if random.IntN(3) == 0 {
			before, after = strings.TrimSuffix(before, "\n"), strings.TrimSuffix(after, "\n")
		}
		if got, err := udiff.Apply(before, LineEdits([]byte(before), []byte(after), cuts)); err != nil || got != after {
			t.Fatalf("the edits give %q, %v; want %q", got, err, after)
		}
		var out strings.Builder
		Hunks(&out, []byte(before), LineEdits([]byte(before), []byte(after), nil))
		if want := strings.TrimPrefix(udiff.Unified("a", "b", before, after), "--- a\n+++ b\n"); out.String() != want {
			t.Fatalf("got\n%s\nwant\n%s", &out, want)
		}
	}
}
