package main

import (
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

func TestAFamilysConfigWorksWithPartOfItsCRDs(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Write(t, "package/crds", "thing.json", testkit.CRD(t, "Thing", "for: {name: str}", "for: {dbName: str}"))
	configure := func(kind string) {
		const rest = ", from: v1beta1, to: v1beta2, rules: [move: {from: name, to: dbName}]}\n"
		testkit.Write(t, "", "convgen.yaml", "kinds:\n- {kind: Thing.demo.convgen.dev"+rest+"- {kind: '"+kind+"'"+rest+
			"accept: [{code: field-removed, kind: Topic.queue.convgen.dev, path: spec.a, reason: r}]\n")
	}
	const thing = `{"apiVersion":"demo.convgen.dev/v1beta1","kind":"Thing","spec":{"forProvider":{"name":"a"}}}`
	for _, kind := range []string{
		"Topic.queue.convgen.dev", "Thing.memo.convgen.dev", "Thing.demo.m.convgen.dev", "*.queue.*convgen.dev",
	} {
		configure(kind)
		got := convgen(t, exitClean, thing, "convert", "-")
		testkit.Contains(t, got.stdout, "dbName: a")
		testkit.Contains(t, got.stderr, "warning: convgen.yaml:3: no CRD has the kind \""+kind)
	}
	found := convgen(t, exitClean, "", "diff", "--base", "package/crds", "-o", "findings").stdout
	if strings.Count(found, `"code"`) != 1 || !strings.Contains(found, "config-unused") {
		t.Errorf("want only config-unused in\n%s", found)
	}
	testkit.Contains(t, convgen(t, exitFailure, "", "generate", "--verify").stderr, "no CRD has the kind")

	for _, kind := range []string{"Thng.demo.convgen.dev", "Thng.demo.*convgen.dev", "Thing.demo.covngen.dev", "Thing", "Thing.demo"} {
		configure(kind)
		testkit.Contains(t, convgen(t, exitFailure, thing, "convert", "-").stderr, `the nearest is "Thing.demo.convgen.dev"`)
	}
}
