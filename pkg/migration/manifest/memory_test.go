package manifest

import (
	"fmt"
	"runtime"
	"runtime/metrics"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/migration"
)

// longManifest has about 4 KB.
func longManifest(n int) string {
	rules := strings.Repeat("    - id: "+strings.Repeat("x", 70)+"\n", 48)
	return strings.NewReplacer("é", fmt.Sprint("db", n), "    region: eu\n", "    rules:\n"+rules).Replace(plain)
}

func asList(manifests ...string) string {
	text := "apiVersion: v1\nitems:\n"
	for _, manifest := range manifests {
		text += "# an item\n- " + strings.ReplaceAll(strings.TrimSpace(manifest), "\n", "\n  ") + "\n"
	}
	return text + "kind: List\n"
}

func liveHeap() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func TestAResultWithoutTextsIsSmall(t *testing.T) {
	catalog, dir := demoCatalog(t), t.TempDir()
	const count = 200
	for n := range count {
		testkit.Write(t, dir, fmt.Sprint(n, ".yaml"), longManifest(n)+"note: "+strings.Repeat("x", 20<<10)+"\n")
	}
	migrateText(t, catalog, plain, Options{}) // it plans the kind
	runtime.GC()
	before, diffs := liveHeap(), 0
	result, err := MigrateEach(catalog, []string{dir}, Options{}, func(f *File) (bool, error) {
		diffs += strings.Count(f.Diff(), "+apiVersion")
		return false, nil
	})
	testkit.Must(t, err)
	runtime.GC()
	runtime.GC() // pools empty on the second
	if held := int64(liveHeap() - before); held > count*(4<<10) || diffs != count {
		t.Errorf("%d diffs, and it holds %d bytes", diffs, held)
	}
	testkit.Contains(t, result.Summary(), "200 objects changed in 200 of 200 files")
	testkit.Must(t, result.Write())
	testkit.Contains(t, testkit.Read(t, dir, "0.yaml"), "v1beta1")
}

func TestALargeListMigratesLikeASmallOne(t *testing.T) {
	catalog := demoCatalog(t)
	anchored := strings.Replace(longManifest(0), "spec:", "spec: &spec", 1)
	aliased := "apiVersion: v1\nkind: Other\nspec: *spec\n"
	lossy := strings.Replace(longManifest(0), "    rules:", "    legacy: a\n    rules:", 1)
	for name, small := range map[string]string{
		"YAML":    asList(longManifest(1), lossy),
		"aliases": asList(anchored, aliased),
		"JSON":    `{"kind": "List", "items": [` + objectsIn(t, []byte(plain))[0].String() + ",\n" + objectsIn(t, []byte(lossy))[0].String() + "]}",
	} {
		pad := func(text string) string {
			return strings.NewReplacer("kind: List\n", "kind: List\nnote: "+strings.Repeat("x", largeList)+"\n",
				`"List",`, `"List",`+strings.Repeat(" ", largeList)).Replace(text)
		}
		want, got := migrateText(t, catalog, small, Options{}), migrateText(t, catalog, pad(small), Options{})
		if !want.Changes() || string(got.After) != pad(string(want.After)) || fmt.Sprint(got.Findings) != fmt.Sprint(want.Findings) {
			t.Errorf("%s: got %v and\n%s\nwant %v and\n%s", name, got.Findings, got.Diff(), want.Findings, want.Diff())
		}
	}
}

func TestADocumentOverALimitStaysAndTheOthersMove(t *testing.T) {
	catalog := demoCatalog(t)
	for want, value := range map[string]string{
		"nested more than 100 deep": strings.Repeat("[", 9900) + strings.Repeat("]", 9900),
		"more than 100000 values":   strings.Repeat("[", 90) + strings.Repeat("1,", 20_000) + strings.Repeat("]", 90),
		"larger than 4 MiB":         strings.Repeat("x", mostDocumentSize),
	} {
		over := "note: " + value + "\n---\n"
		file := migrateText(t, catalog, plain+over+over+plain, Options{})
		if len(file.Findings) != 1 || string(file.After) != plain+over+over+plainMigrated {
			t.Fatalf("%s: got %v", want, file.Findings)
		}
		testkit.Contains(t, file.Findings[0].Message, want)
	}
}

// BenchmarkMemory reports the largest live heap that a collection saw, and that for each byte of input.
func BenchmarkMemory(b *testing.B) {
	catalog := demoCatalog(b)
	for _, c := range []struct{ files, each int }{{1000, 1}, {10_000, 1}, {1, 10_000}} {
		b.Run(fmt.Sprintf("%d files of %d", c.files, c.each), func(b *testing.B) {
			dir, size := b.TempDir(), 0
			for n := range c.files {
				text := strings.Repeat("---\n"+longManifest(n), c.each)
				testkit.Write(b, dir, fmt.Sprint(n, ".yaml"), text)
				size += len(text)
			}
			var peak uint64
			for b.Loop() {
				runtime.GC()
				peak = max(peak, peakOfDiff(b, catalog, dir))
			}
			b.ReportMetric(float64(peak)/(1<<20), "live-MiB")
			b.ReportMetric(float64(peak)/float64(size), "live/input")
		})
	}
}

func peakOfDiff(b *testing.B, catalog *migration.Catalog, dir string) (peak uint64) {
	_, err := MigrateEach(catalog, []string{dir}, Options{}, func(f *File) (bool, error) {
		f.Diff()
		peak = max(peak, liveHeap())
		return false, nil
	})
	testkit.Must(b, err)
	return peak
}
