package upgrade

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/convgen/convgen/internal/support/xslices"
)

// outline reads "v1 v2* (v3)": the stored version has a star, and one that is not served has brackets.
func outline(text string) (v versions) {
	for marked := range strings.FieldsSeq(text) {
		name := strings.Trim(marked, "()*")
		v.all = append(v.all, name)
		if !strings.Contains(marked, "(") {
			v.served = append(v.served, name)
		}
		if strings.Contains(marked, "*") {
			v.storage = name
		}
	}
	return v
}

func TestWhatAReleaseMeansForAKind(t *testing.T) {
	for _, c := range []struct{ now, next, want string }{
		{"v1*", "v1* v2", "retire [], move []: serves v2"},
		{"v1* v2", "v1* v2", "retire [], move [v1]: "},
		{"v1* v2", "v1 v2*", "retire [], move []: stores v2"},
		{"v1 v2*", "v1 v2*", "retire [v1], move [v1]: "},
		{"v1 v2*", "v2*", "retire [v1], move [v1]: removes v1"},
		{"v1 v2*", "(v1) v2*", "retire [v1], move [v1]: stops serving v1"},
		{"v1 v2*", "v2* v3", "retire [v1], move [v1]: serves v3, removes v1"},
		{"(v1) v2*", "v2*", "retire [v1], move []: removes v1"},
		{"v1 v2 v3*", "v1 v2 v3*", "retire [v1], move [v1 v2]: "},
		{"v1 v2 v3*", "v3*", "retire [v1 v2], move [v1 v2]: removes v1 and v2"},
		{"v2*", "v1 v2*", "back, retire [], move []: serves v1"},
		{"v1 v2*", "v1* v2", "back, retire [], move []: stores v1"},
		{"v1* v2", "v1*", "back, pause, retire [v2], move [v2]: removes v2"},
		{"v2*", "v1*", "back, pause, retire [v2], move [v2]: serves v1, stores v1, removes v2"},
		{"v1*", "v2*", "retire [v1], move [v1]: serves v2, stores v2, removes v1"},
	} {
		isInstalled, got := c.now == c.next, ""
		k := &kind{now: outline(c.now), next: outline(c.next), hasWebhook: true, isSame: isInstalled}
		k.stored = k.now.all
		if k.goesBack() {
			got += "back, "
		}
		if k.losesNewest() {
			got += "pause, "
		}
		moved := xslices.Filter(k.now.all, func(v string) bool { return k.isOutdated(v, isInstalled) })
		if got += fmt.Sprintf("retire %v, move %v: %s", k.leaving(isInstalled), moved, k.change()); got != c.want {
			t.Errorf("from %s to %s: got %q, want %q", c.now, c.next, got, c.want)
		}
	}
}

func TestEveryServerGetsItsTime(t *testing.T) {
	now, both := time.Unix(1e9, 0), []string{"v1", "v2"}
	for name, c := range map[string]struct {
		kind kind
		want time.Duration
	}{
		"changed just now":         {kind{stored: both, changed: now.Add(-10 * time.Second)}, 50 * time.Second},
		"changed long ago":         {kind{stored: both, changed: now.Add(-time.Hour)}, 0},
		"a clock that is behind":   {kind{stored: both, changed: now.Add(time.Hour)}, time.Minute},
		"a CRD that does not tell": {kind{stored: both}, time.Minute},
		"only ever one was stored": {kind{stored: both[:1], changed: now}, 0},
	} {
		if got := unsettled([]*kind{&c.kind}, time.Minute, now); got != c.want {
			t.Errorf("%s: waits %s, want %s", name, got, c.want)
		}
	}
}

func TestAShellReadsTheWordsAsTheyWere(t *testing.T) {
	words := []string{"plain/a:v1@b", "", "two words", "it's", `"$HOME" \`, "a;b|c&*", "~", "#", "new\nline", "é"}
	printed, err := exec.CommandContext(t.Context(), "sh", "-c", `printf '<%s>' `+line(words)).Output()
	if want := "<" + strings.Join(words, "><") + ">"; err != nil || string(printed) != want {
		t.Errorf("got %q, %v; want %q", printed, err, want)
	}
}
