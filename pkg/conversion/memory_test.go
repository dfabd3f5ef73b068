package conversion_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/conversion"
)

func thing(version, members string) string {
	return `{"apiVersion":"` + testkit.Group + "/" + version + `","kind":"Thing",` + members + "}"
}

func listOf(item string, count int) string {
	return "[" + strings.Repeat(item+",", count-1) + item + "]"
}

// convertWithin fails the test if a conversion allocates more than so many MiB.
func convertWithin(t *testing.T, most uint64, c *conversion.Converter, given, to string) (string, error) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	result, err := c.Convert([]byte(given), to)
	runtime.ReadMemStats(&after)
	if took := (after.TotalAlloc - before.TotalAlloc) >> 20; took > most {
		t.Errorf("%d KiB take %d MiB, want at most %d", len(given)>>10, took, most)
	}
	return string(result), err
}

func TestLongListsComeBackWholeInBoundedMemory(t *testing.T) {
	converter := converterFor(t, testkit.CRD(t, "Thing",
		"for: {disk: [{size: int}], ports: [str]}", "for: {disk: {size: int}, ports: [int]}"), "")
	for _, fields := range []string{
		`"disk":` + listOf("{}", 100_000),
		`"ports":` + listOf(`"1","22"`, 25_000),
		`"ports":` + strings.Replace(listOf(`"1"`, 3000), `"]`, `","01"]`, 1),
		`"ports":` + strings.Replace(listOf(`"1"`, 3000), `"]`, `","x"]`, 1),
	} {
		given := thing("v1beta1", `"spec":{"forProvider":{`+fields+"}}")
		there, err := convertWithin(t, 40, converter, given, "v1beta2")
		testkit.Must(t, err)
		if back, err := convertWithin(t, 40, converter, there, "v1beta1"); back != given {
			t.Errorf("%.30s came back as %.200s (%v)", fields, back, err)
		}
	}
}

// Each entry of the record repeats the key, so all of them would be 500 MB.
func TestARecordStopsGrowingOnceItCannotFit(t *testing.T) {
	const old, next = "{m: {'*': [{a: int}]}, b: int}", "{m: {'*': [{}]}}"
	converter := converterFor(t, testkit.CRD(t, "Thing", "{for: "+old+", at: "+old+"}", "{for: "+next+", at: "+next+"}"), "")
	long := `{"m":{"` + strings.Repeat("k", 100_000) + `":` + listOf(`{"a":1}`, 5000) + "}}"
	_, err := convertWithin(t, 250, converter, thing("v1beta1", `"spec":{"forProvider":`+long+"}"), "v1beta2")
	if testkit.Contains(t, fmt.Sprint(err), record.Key, "spec.forProvider.m.kkk"); len(fmt.Sprint(err)) > 3000 {
		t.Error("the error has whole paths")
	}
	given := thing("v1beta1", `"spec":{"forProvider":{"b":7}},"status":{"atProvider":`+long+"}")
	there, err := convertWithin(t, 250, converter, given, "v1beta2")
	testkit.Must(t, err)
	testkit.Contains(t, there, `{\"saved\":{\"spec.forProvider.b\":7}}`)
}

func TestUpjetsAnnotationCannotAskForMillionsOfItems(t *testing.T) {
	converter := converterFor(t, testkit.CRD(t, "Thing", "for: {free: any}", "for: {}"), "")
	fields := map[string]int{}
	for i := range 300 {
		fields[fmt.Sprint("spec.forProvider.free.k", i, strings.Repeat("[99]", 90))] = 1
	}
	given := annotated(whole(t, "Thing", "v1beta2", "for: {}"), record.UpjetKey, testkit.JSON(t, fields))
	_, err := convertWithin(t, 64, converter, testkit.JSON(t, given), "v1beta1")
	testkit.Must(t, err)
}
