package migration_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/conversion/roundtrip"
	"github.com/convgen/convgen/pkg/migration"
)

var (
	randomKinds   = flag.Int("kinds", 150, "number of random kinds")
	randomObjects = flag.Int("objects", 30, "number of random objects for each")
)

// Real providers show only some combinations of changes, so the kinds are random too.
func TestPlansOfRandomKindsKeepTheLaws(t *testing.T) {
	checkRandomKinds(t, func(_ *testing.T, seed uint64) (string, string) {
		return testkit.RandomKind("Thing", seed)
	})
}

func TestNullsKeepTheLaws(t *testing.T) {
	checkRandomKinds(t, func(t *testing.T, seed uint64) (string, string) {
		crd, entries := testkit.RandomKind("Thing", seed)
		return testkit.WithNullable(t, crd), entries
	})
}

func TestPlainKindsKeepTheLaws(t *testing.T) {
	checkRandomKinds(t, func(_ *testing.T, seed uint64) (string, string) {
		// Only a move rule works otherwise in a plain kind, so draw until there is one.
		for ; ; seed += uint64(*randomKinds) {
			crd, entries, ok := testkit.AsPlain(testkit.RandomKind("Thing", seed))
			if ok && strings.Contains(entries, "move") {
				return crd, entries
			}
		}
	})
}

func TestAMoveMayMakeABlockDirectlyInSpec(t *testing.T) {
	crd := testkit.CRD(t, "Thing", "{secure: bool, tls: {enabled: bool}}", "{tls: {enabled: bool}}")
	project := load(t, crd, rules("move: {from: spec.secure, to: spec.tls.enabled}"))
	definition, err := project.Kinds[0].Definition()
	testkit.Must(t, err)
	checker, err := roundtrip.NewChecker(definition, project.Converter())
	testkit.Must(t, err)
	for run := range 200 {
		if violation := checker.Random(1, run); violation != nil {
			t.Fatal(violation)
		}
	}
}

func checkRandomKinds(t *testing.T, kind func(t *testing.T, seed uint64) (crd, entries string)) {
	t.Helper()
	forSeeds(t, func(t *testing.T, seed uint64) {
		crd, entries := kind(t, seed)
		expectLaws(t, load(t, crd, "kinds:\n"+entries), seed)
	})
}

func forSeeds(t *testing.T, test func(t *testing.T, seed uint64)) {
	t.Helper()
	for seed := range uint64(*randomKinds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			test(t, seed)
		})
	}
}

func expectLaws(t *testing.T, project *migration.Project, seed uint64) {
	t.Helper()
	kind := project.Kinds[0]
	definition, err := kind.Definition()
	testkit.Must(t, err)
	checker, err := roundtrip.NewChecker(definition, project.Converter())
	testkit.Must(t, err)
	for run := range *randomObjects {
		if violation := checker.Random(seed, run); violation != nil {
			t.Fatalf("%s\nrules: %s\nplan: %s", violation, kind.Rules, testkit.JSON(t, kind.Plan))
		}
	}
}

func load(t *testing.T, crd, config string) *migration.Project {
	t.Helper()
	project, err := tryLoad(t, crd, config)
	if err != nil {
		t.Fatalf("%v\nconfig: %s", err, config)
	}
	return project
}

func tryLoad(t *testing.T, crd, config string) (*migration.Project, error) {
	t.Helper()
	dir := t.TempDir()
	return migration.Load(migration.Sources{
		CRDs:   []string{testkit.Write(t, dir, "crd.yaml", crd)},
		Config: testkit.Write(t, dir, "convgen.yaml", config),
	})
}
