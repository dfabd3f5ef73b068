package promised

import (
	"encoding/json"
	"go/constant"
	"go/types"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/go/packages"

	"github.com/convgen/convgen/internal/config"
	"github.com/convgen/convgen/internal/jsontree"
	"github.com/convgen/convgen/internal/lock"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/migration"
)

// storedPlans loads them as generated code does.
func storedPlans(t *testing.T) *conversion.Converter {
	t.Helper()
	var plans []conversion.EmbeddedPlan
	for line := range strings.Lines(testkit.Read(t, "format1", "plans.jsonl")) {
		plan := conversion.EmbeddedPlan{JSON: line}
		testkit.Must(t, json.Unmarshal([]byte(line), &plan))
		plans = append(plans, plan)
	}
	return conversion.NewEmbedded(plans...)
}

// expectStoredObjects converts each that the converter knows, and compares the annotation too.
func expectStoredObjects(t *testing.T, converter *conversion.Converter) (count int) {
	t.Helper()
	for line := range strings.Lines(testkit.Read(t, "format1", "objects.jsonl")) {
		sample, err := jsontree.Parse(line)
		testkit.Must(t, err)
		stored, want := sample.Get("stored"), sample.Get("shows")
		if !converter.Converts(testkit.Group, stored.Get("kind").Text()) {
			continue
		}
		text, err := converter.Convert(stored.Append(nil), strings.TrimPrefix(want.Get("apiVersion").Text(), testkit.Group+"/"))
		testkit.Must(t, err)
		if got, _ := jsontree.Parse(string(text)); !jsontree.Equal(got, want) {
			t.Errorf("%s\nnow shows as\n%s\ninstead of\n%s", stored, got, want)
		}
		count++
	}
	return count
}

func TestStoredObjectsOpenWithStoredPlans(t *testing.T) {
	if got, want := expectStoredObjects(t, storedPlans(t)), strings.Count(testkit.Read(t, "format1", "objects.jsonl"), "\n"); got != want {
		t.Errorf("%d of %d objects have a plan", got, want)
	}
}

func TestStoredObjectsOpenWithPlansMadeToday(t *testing.T) {
	for name, file := range map[string]string{"from the config": "format1/convgen.yaml", "from the stamped rules": ""} {
		project, err := migration.Load(migration.Sources{CRDs: []string{"format1/crd.json"}, Config: file})
		testkit.Must(t, err)
		if expectStoredObjects(t, project.Converter()) == 0 {
			t.Errorf("the plan %s converts no object", name)
		}
	}
}

func TestEveryMarkIsInAStoredObject(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedTypes}, module+"internal/record")
	testkit.Must(t, err)
	objects, scope := testkit.Read(t, "format1", "objects.jsonl"), loaded[0].Types.Scope()
	for _, name := range scope.Names() {
		mark, ok := scope.Lookup(name).(*types.Const)
		if ok && mark.Type() == scope.Lookup("Mark").Type() && !strings.Contains(objects, `\"`+constant.StringVal(mark.Val())+`\":{`) {
			t.Errorf("add an object with the mark %s to objects.jsonl", name)
		}
	}
}

func TestStoredLockAndImmutableFieldsOpen(t *testing.T) {
	stored, err := lock.Load("format1/convgen.lock")
	testkit.Must(t, err)
	entry := stored.Bumps[0].Kinds[0]
	got := []string{string(entry.Phase), entry.Kind, entry.From, entry.To, strings.Join(entry.Removed, " "), strings.Join(entry.Inferred, " ")}
	entries, err := config.LoadImmutable("format1/immutable.yaml")
	testkit.Must(t, err)
	for _, path := range entries[0].Immutable.Add {
		got = append(got, path.Text)
	}
	if diff := cmp.Diff([]string{"stored", "Thing.demo.convgen.dev", "v1beta1", "v1beta2", "rules[*].id zone", "zone", "zone", "disk[*].type", "tags"}, got); diff != "" {
		t.Error(diff)
	}
}
