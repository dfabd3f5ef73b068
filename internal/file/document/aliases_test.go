package document

import (
	"strings"
	"testing"
)

func TestAliasesAreLimitedForTheWholeFile(t *testing.T) {
	one := "a: &a " + strings.Repeat("x", 10_000) + "\nb: [" + strings.Repeat("*a, ", 1000) + "]\n---\n"
	if _, err := Parse("a.yaml", []byte(one)); err != nil {
		t.Error(err)
	}
	if _, err := Parse("a.yaml", []byte(one+one+one)); err == nil || !strings.Contains(err.Error(), "a.yaml:3: the file's aliases") {
		t.Errorf("got %v", err)
	}
}
