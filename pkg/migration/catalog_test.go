package migration_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/migration"
)

// catalogSources has the kinds Thing and Other, and one more file.
func catalogSources(t *testing.T, extra, config string) migration.Sources {
	t.Helper()
	dir := t.TempDir()
	testkit.Write(t, dir, "crds/a.json", testkit.CRD(t, "Thing", "for: {a: str}", "for: {b: str}"))
	testkit.Write(t, dir, "crds/b.json", testkit.CRD(t, "Other", "for: {c: str}", "for: {d: str}"))
	testkit.Write(t, dir, "crds/c.yaml", extra)
	return migration.Sources{CRDs: []string{filepath.Join(dir, "crds")}, Config: testkit.Write(t, dir, "convgen.yaml", config)}
}

func TestACatalogsKindsAreTheProjects(t *testing.T) {
	sources := catalogSources(t, "", `kinds: [{kind: "*", from: v1beta1, to: v1beta2, rules: [move: {from: a, to: b}]}]`)
	project, err := migration.Load(sources)
	testkit.Must(t, err)
	catalog, err := migration.Open(sources)
	testkit.Must(t, err)
	for i, name := range catalog.Names() {
		kind, err := catalog.Kind(name)
		testkit.Must(t, err)
		if diff := cmp.Diff(project.Kinds[i].Plan, kind.Plan) + cmp.Diff(project.Kinds[i].Changes, kind.Changes); diff != "" || len(catalog.Names()) != 2 {
			t.Errorf("%s of %v: %s", name, catalog.Names(), diff)
		}
	}
	if kind, err := catalog.Kind("Nothing." + testkit.Group); kind != nil || err != nil {
		t.Errorf("got %v, %v", kind, err)
	}
}

func TestMistakesInFilesAndConfigStopLazyCallersToo(t *testing.T) {
	for want, sources := range map[string]migration.Sources{
		"c.yaml:3: invalid YAML":       catalogSources(t, "a:\n  b: 1\n   c: 2", ""),
		"is also defined, differently": catalogSources(t, testkit.CRD(t, "Other", "for: {}"), ""),
		`no CRD has the kind "Othr.*"`: catalogSources(t, "", "kinds: [{kind: Othr.*, from: v1beta1, to: v1beta2, rules: [drop: c]}]"),
		"convgen.yaml:1: Other.":       catalogSources(t, "", "kinds: [{kind: Other.*, from: v1beta1, to: v1beta2, rules: [drop: x]}]"),
	} {
		_, err := migration.Open(sources)
		testkit.Contains(t, fmt.Sprint(err), want)
		_, err = migration.ChangesSince(sources.CRDs[0], sources)
		testkit.Contains(t, fmt.Sprint(err), want)
	}
}

func TestAFaultInASchemaStopsOnlyThoseWhoNeedItsKind(t *testing.T) {
	const want = `c.yaml:1: brokens.demo.convgen.dev: version v1beta1: spec.forProvider.a has type "text"`
	sources := catalogSources(t, strings.ReplaceAll(testkit.CRD(t, "Broken", "for: {a: str}", "for: {}"), `"string"`, `"text"`), "")
	catalog, err := migration.Open(sources)
	testkit.Must(t, err)
	_, err = catalog.Kind("Thing." + testkit.Group)
	testkit.Must(t, err)
	_, err = migration.ChangesSince(sources.CRDs[0], sources)
	testkit.Must(t, err)

	_, err = catalog.Kind("Broken." + testkit.Group)
	testkit.Contains(t, fmt.Sprint(err), want)
	_, err = migration.ChangesSince(catalogSources(t, "", "").CRDs[0], sources)
	testkit.Contains(t, fmt.Sprint(err), want)
	_, err = migration.Load(sources)
	testkit.Contains(t, fmt.Sprint(err), want)
}
