package celrule

import (
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

func TestWhatAProviderLinksImportsNoCEL(t *testing.T) {
	dependencies := testkit.MustGo(t, testkit.Path(), "list", "-deps",
		"./pkg/upjet", "./pkg/replace", "./pkg/conversion", "./pkg/conversion/webhook", "./pkg/conversion/typed")
	testkit.Contains(t, dependencies, "convgen/internal/jsontree")
	if strings.Contains(dependencies, "cel-go") {
		t.Error("they import cel-go; `go mod why` says how")
	}
}
