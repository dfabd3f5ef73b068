package words_test

import (
	"slices"
	"testing"

	"github.com/convgen/convgen/internal/support/words"
)

func TestSplit(t *testing.T) {
	want := []string{"http", "proxy", "url", "db", "name", "ipv", "6", "größe", "é"}
	if got := words.Split("HTTPProxyURL, `db_name` ipv6. Größe É"); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestNamesWithTheSameWords(t *testing.T) {
	for pair, same := range map[[2]string]bool{
		{"policy", "policies"}: true, {"deleted", "deletion"}: true, {"numberNodes", "nodeNum"}: true,
		{"addresses", "addr"}: true, {"exexcutionTime", "executionTime"}: true,
		{"name", "namespace"}: false, {"minSize", "maxSize"}: false, {"port100000", "port100001"}: false,
	} {
		if unlike := words.Of(pair[0]).Unlike(words.Of(pair[1])); (unlike == nil) != same {
			t.Errorf("%s differ by %q", pair, unlike)
		}
	}
}

func TestOverlapLeavesFillerOut(t *testing.T) {
	a, b := words.Of("This is the size of a disk.").Telling(), words.Of("Specifies the disk's type").Telling()
	if got := a.Overlap(b); got != 0.5 {
		t.Errorf("%q and %q overlap by %v", a, b, got)
	}
}
