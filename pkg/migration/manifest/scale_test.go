package manifest

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/convgen/convgen/internal/testkit"
)

// BenchmarkRepository migrates copies of the cases of every form, and reports what ten times the files cost.
func BenchmarkRepository(b *testing.B) {
	catalog := demoCatalog(b)
	var dirs []string
	for _, size := range []int{1000, 10_000} {
		dir := b.TempDir()
		for count, team := 0, 0; count < size; team++ {
			for _, name := range []string{"moves", "composition", "overlays-merge", "helm", "gotemplating", "kcl"} {
				archive, err := txtar.ParseFile(testkit.Path("pkg", "migration", "manifest", "testdata", name+".txtar"))
				testkit.Must(b, err)
				for _, f := range archive.Files[:len(archive.Files)-1] {
					testkit.Write(b, dir, fmt.Sprint(team, "/", name, "/", f.Name), string(f.Data))
					count++
				}
			}
		}
		dirs = append(dirs, dir)
	}
	var took, peak [2]float64
	for b.Loop() {
		for i, dir := range dirs {
			runtime.GC()
			start := time.Now()
			peak[i] = max(peak[i], float64(peakOfDiff(b, catalog, dir)))
			took[i] += time.Since(start).Seconds()
		}
	}
	b.ReportMetric(took[0]/float64(b.N), "s/1000")
	b.ReportMetric(peak[0]/(1<<20), "live-MiB/1000")
	b.ReportMetric(took[1]/took[0], "x-time")
	b.ReportMetric(peak[1]/peak[0], "x-memory")
}
