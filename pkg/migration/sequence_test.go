package migration_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/conversion/roundtrip"
)

// Saving everything would keep the laws too, so one object must also come out as the rules say.
func TestRandomSequencesOfRulesComposeAndKeepTheLaws(t *testing.T) {
	for seed := range uint64(*randomKinds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			w := &ruleWriter{Rand: rand.New(rand.NewPCG(seed, 2))}
			w.root = w.block(2)
			oldOutline, given := w.root.render(true), w.root.render(false)
			for count := 1 + w.IntN(6); len(w.rules) < count; {
				w.addRule()
			}
			// In a managed resource, all of it also leaves initProvider. No default is for status.
			status := map[bool]string{false: "at", true: "for"}[strings.Contains(fmt.Sprint(w.rules), "default:")]
			inKind := func(value any, inInit bool) testkit.Object {
				switch {
				case seed%2 == 0:
					return value.(testkit.Object)
				case inInit:
					return testkit.Object{"for": value, "init": value, status: value}
				}
				return testkit.Object{"for": value, status: value}
			}
			crd := testkit.CRDFromOutlines("Thing", inKind(oldOutline, true), inKind(w.root.render(true), false))
			project := load(t, crd, "packagingAddsConversion: true\n"+rules(w.rules...))
			defer func() {
				if t.Failed() {
					t.Logf("from %s\nrules:\n%s\nplan: %s", testkit.JSON(t, oldOutline), strings.Join(w.rules, "\n"),
						testkit.JSON(t, project.Kinds[0].Plan.Hops))
				}
			}()

			object := testkit.Expand(inKind(given, true))
			object["apiVersion"], object["kind"] = testkit.Group+"/v1beta1", "Thing"
			converted, err := project.Converter().Convert([]byte(testkit.JSON(t, object)), "v1beta2")
			testkit.Must(t, err)
			got := testkit.Decode(t, string(converted))
			want := testkit.Decode(t, testkit.JSON(t, testkit.Expand(inKind(w.root.render(false), false))))
			for _, name := range []string{"spec", "status"} {
				if diff := cmp.Diff(withoutEmptyBlocks(want[name]), withoutEmptyBlocks(got[name])); diff != "" {
					t.Fatalf("%s (-want +got):\n%s", name, diff)
				}
			}
			for _, change := range project.Changes() {
				if change.Warning != "" {
					t.Errorf("%s: %s", change, change.Warning)
				}
			}

			definition, err := project.Kinds[0].Definition()
			testkit.Must(t, err)
			checker, err := roundtrip.NewChecker(definition, project.Converter())
			testkit.Must(t, err)
			for run := range *randomObjects {
				if violation := checker.Random(seed, run); violation != nil {
					t.Fatal(violation)
				}
			}
		})
	}
}

func withoutEmptyBlocks(value any) any {
	switch value := value.(type) {
	case []any:
		for i := range value {
			value[i] = withoutEmptyBlocks(value[i])
		}
	case testkit.Object:
		for name, member := range value {
			if value[name] = withoutEmptyBlocks(member); value[name] == nil {
				delete(value, name)
			}
		}
		if len(value) == 0 {
			return nil
		}
	}
	return value
}
