package testkit

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// Promised compares facts with their record in the folder promised. With
// CONVGEN_PROMISE set it records new ones. It never removes one.
func Promised(t testing.TB, file string, facts []string) {
	t.Helper()
	path := Path("promised", file)
	recorded := strings.FieldsFunc(Read(t, path), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, fact := range recorded {
		if !slices.Contains(facts, fact) {
			t.Errorf("this is promised in %s, and has gone or changed; bring it back:\n%s", file, fact)
		}
	}
	added := slices.DeleteFunc(slices.Clone(facts), func(fact string) bool { return slices.Contains(recorded, fact) })
	if len(added) > 0 && os.Getenv("CONVGEN_PROMISE") == "" {
		t.Errorf("this is new; to keep it for ever, run make promise:\n%s", strings.Join(added, "\n"))
	} else if len(added) > 0 {
		all := slices.Compact(slices.Sorted(slices.Values(append(recorded, added...))))
		Must(t, os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o644))
	}
}
