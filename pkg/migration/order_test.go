package migration_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/migration"
)

// thingWith has a field of its own in each version.
func thingWith(t *testing.T, versions string) string {
	var outlines, renames []string
	for i, name := range strings.Fields(versions) {
		outlines = append(outlines, fmt.Sprintf("for: {size: int, in%s: str}", name))
		renames = append(renames, fmt.Sprintf(`"name":"v1beta%d"`, i+1), fmt.Sprintf(`"name":%q`, name))
	}
	return strings.NewReplacer(renames...).Replace(testkit.CRD(t, "Thing", outlines...))
}

func pairRules(from, to string) string {
	return fmt.Sprintf("kinds: [{kind: Thing.*, from: %s, to: %s, rules: [drop: in%[1]s]}]", from, to)
}

func lockWith(from, to string) string {
	const text = "{format: 1, bumps: [{phase: served, kinds: [{kind: Thing.%s, from: %s, to: %s, removed: []}]}]}"
	return fmt.Sprintf(text, testkit.Group, from, to)
}

func TestOrderOfVersions(t *testing.T) {
	const three = "v1 v1beta1 v2beta1"
	listed := func(versions string) string { return "kinds: [{kind: Thing.*, versions: [" + versions + "]}]\n" }
	for name, test := range map[string]struct{ versions, rules, config, lock, want, fail string }{
		"by age": {
			versions: "v10 v2 v2beta1 v2alpha1 v1 v1beta10 v1beta2 v1alpha1 odd",
			want:     "odd v1alpha1 v1beta2 v1beta10 v1 v2alpha1 v2beta1 v2 v10",
		},
		"rules by age":          {versions: three, config: pairRules("v1", "v2beta1"), want: "v1beta1 v1 v2beta1"},
		"released rules":        {versions: three, config: pairRules("v2beta1", "v1"), want: "v1beta1 v2beta1 v1"},
		"released stamps":       {versions: three, rules: pairRules("v1beta1", "v2beta1"), want: "v1beta1 v2beta1 v1"},
		"a released lock":       {versions: "v1 v2 v2beta1", lock: lockWith("v1", "v2"), want: "v2beta1 v1 v2"},
		"a lock by age":         {versions: three, lock: lockWith("v1", "v2beta1"), want: "v1beta1 v1 v2beta1"},
		"a version since":       {versions: three, lock: lockWith("v1beta1", "v1"), want: "v1beta1 v1 v2beta1"},
		"listed":                {versions: three, config: listed("v2beta1, v1, v1beta1"), want: "v2beta1 v1 v1beta1"},
		"added since listed":    {versions: three, config: listed("v1, v1beta1"), want: "v1 v1beta1 v2beta1"},
		"a lock of no interest": {versions: "v1 v2", lock: "nonsense", want: "v1 v2"},

		"a lock that is needed": {versions: three, lock: "nonsense", fail: "depends on the lock"},
		"an older one unlisted": {versions: three, config: listed("v2beta1, v1"), fail: "without v1beta1"},
		"a misspelt version":    {versions: "v1 v2", config: listed("v1, v22"), fail: "has no version v22"},
		"two lists": {
			versions: "v1 v2", config: listed("v1, v2") + "---\n" + listed("v2, v1"), fail: "keep one",
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir, definition := t.TempDir(), thingWith(t, test.versions)
			if test.rules != "" {
				definition = withStamp(definition, "rules", test.rules)
			}
			write := func(name, text string) string {
				if text == "" {
					return ""
				}
				return testkit.Write(t, dir, name, text)
			}
			crds := []string{write("crd.json", definition)}
			sources := migration.Sources{
				CRDs: crds, Config: write("convgen.yaml", test.config), Lock: write("convgen.lock", test.lock),
			}
			if test.fail != "" {
				_, err := migration.Load(sources)
				testkit.Contains(t, fmt.Sprint(err), test.fail)
				return
			}
			stampAll(t, sources)
			for _, sources := range []migration.Sources{sources, {CRDs: crds}} {
				project, err := migration.Load(sources)
				testkit.Must(t, err)
				if got := strings.Join(project.Kinds[0].Versions(), " "); got != test.want {
					t.Errorf("with %+v: got %s, want %s", sources, got, test.want)
				}
			}
		})
	}
}

func TestAStampedOrderDoesNotOutliveItsConfig(t *testing.T) {
	dir := t.TempDir()
	file := testkit.Write(t, dir, "crd.json", withStamp(thingWith(t, "v1 v2"), "versions", "v2,v1"))
	config := testkit.Write(t, dir, "convgen.yaml", "")
	stampAll(t, migration.Sources{CRDs: []string{file}, Config: config, IgnoreStamps: true})
	if text := testkit.Read(t, file); strings.Contains(text, "convgen.dev/versions") {
		t.Errorf("it is still in %.200s", text)
	}
}
