package roundtrip_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/conversion/roundtrip"
	"github.com/convgen/convgen/pkg/migration"
)

var cases = testkit.Path("testdata", "cases")

func load(t *testing.T, sources migration.Sources) *migration.Project {
	t.Helper()
	project, err := migration.Load(sources)
	testkit.Must(t, err)
	return project
}

// This is also where law 2 is held against mergo.
func TestTheCasesKindsKeepTheLaws(t *testing.T) {
	crds := []string{cases + "/widget/crd.yaml", cases + "/gadget/crd.yaml"}
	project := load(t, migration.Sources{CRDs: crds, Config: cases + "/gadget/convgen.yaml"})
	roundtrip.Suite{CRDs: crds, Converter: project.Converter(), Runs: 2000}.Test(t)
}

func TestNamesAndPoliciesKeepTheLaws(t *testing.T) {
	crds := []string{cases + "/vault/crd.yaml"}
	project := load(t, migration.Sources{CRDs: crds, Config: cases + "/vault/convgen.yaml"})
	roundtrip.Suite{CRDs: crds, Converter: project.Converter(), Runs: 2000}.Test(t)
}

// Each plan here round-trips, so only law 2 can find its mistake.
func TestAnotherResourceAndAWiderPolicyAreFound(t *testing.T) {
	for want, sabotage := range map[string]func([]conversion.Step) []conversion.Step{
		"the result allows": func(steps []conversion.Step) []conversion.Step {
			return append(slices.DeleteFunc(steps, func(s conversion.Step) bool { return s.Policies != nil }),
				conversion.Step{Stash: &conversion.Stash{Path: "spec.managementPolicy", Old: true}},
				conversion.Step{Stash: &conversion.Stash{Path: "spec.managementPolicies", New: true}})
		},
		"is not the ID of": func(steps []conversion.Step) []conversion.Step {
			steps[slices.IndexFunc(steps, func(s conversion.Step) bool { return s.ExternalName != nil })].ExternalName.Parameters = nil
			return steps
		},
	} {
		kind := load(t, migration.Sources{CRDs: []string{cases + "/vault/crd.yaml"}, Config: cases + "/vault/convgen.yaml"}).Kinds[0]
		kind.Plan.Hops[0].Steps = sabotage(kind.Plan.Hops[0].Steps)
		definition, err := kind.Definition()
		testkit.Must(t, err)
		checker, err := roundtrip.NewChecker(definition, conversion.New(kind.Plan))
		testkit.Must(t, err)
		var violation *roundtrip.Violation
		for run := 0; run < 100 && violation == nil; run++ {
			violation = checker.Random(1, run)
		}
		if violation == nil || violation.Law != roundtrip.SameResource || !strings.Contains(violation.String(), want) {
			t.Errorf("want %q, got %v", want, violation)
		}
	}
}

type widget struct {
	Spec struct {
		ForProvider struct {
			Region *string `json:"region,omitempty"`
		} `json:"forProvider"`
	} `json:"spec"`
}

func TestEachKindOfFaultIsFoundAndShrunk(t *testing.T) {
	stashInstead := func(hop *conversion.Hop, name string) {
		move := hop.Steps[0].Move
		move.Fields = slices.DeleteFunc(move.Fields, func(f conversion.MovedField) bool { return f.From == name })
		hop.Steps = append(hop.Steps, conversion.Step{Stash: &conversion.Stash{Path: "spec.initProvider." + name, Old: true}})
	}
	addHook := func(hop *conversion.Hop) { hop.Steps = append(hop.Steps, conversion.Step{Hook: "h"}) }
	calls := 0
	for name, test := range map[string]struct {
		sabotage func(*conversion.Hop)
		hook     func(source, result *widget) error
		law      roundtrip.Law
		want     string
	}{
		"a move is only a stash": {sabotage: func(hop *conversion.Hop) { stashInstead(hop, "zone") }, law: roundtrip.SameResource, want: "spec.forProvider.zone: want"},
		"a map wins whole": {sabotage: func(hop *conversion.Hop) {
			stashInstead(hop, "labels")
			hop.Steps, hop.Steps[0].Move.Fields = hop.Steps[:len(hop.Steps)-1], append(hop.Steps[0].Move.Fields, conversion.MovedField{From: "labels"})
		}, law: roundtrip.SameResource, want: "spec.forProvider.labels"},
		"a reference moves alone": {sabotage: func(hop *conversion.Hop) {
			move := hop.Steps[0].Move
			at := slices.IndexFunc(move.Fields, func(f conversion.MovedField) bool { return f.With != nil })
			move.Fields = append(move.Fields, move.Fields[at].With...)
			move.Fields[at].With = nil
		}, law: roundtrip.SameResource, want: "spec.forProvider.networkId"},
		"no unwrap": {sabotage: func(hop *conversion.Hop) {
			hop.Steps = slices.DeleteFunc(hop.Steps, func(s conversion.Step) bool { return s.Unwrap != nil })
		}, law: roundtrip.TargetStructure, want: ".disk"},
		"a value is lost": {sabotage: addHook, hook: func(_, result *widget) error {
			result.Spec.ForProvider.Region = nil
			return nil
		}, law: roundtrip.RoundTrip, want: "spec.forProvider.region: want"},
		"a panic": {sabotage: addHook, hook: func(source, _ *widget) error {
			calls += len(*source.Spec.ForProvider.Region)
			return nil
		}, law: roundtrip.AlwaysConverts, want: "nil pointer"},
		"state is kept": {sabotage: addHook, hook: func(_, result *widget) error {
			calls++
			result.Spec.ForProvider.Region = new(strings.Repeat("x", calls%2+1))
			return nil
		}, law: roundtrip.Pure, want: "a second conversion gave"},
	} {
		t.Run(name, func(t *testing.T) {
			kind := load(t, migration.Sources{CRDs: []string{cases + "/widget/crd.yaml"}}).Kinds[0]
			test.sabotage(&kind.Plan.Hops[0])
			definition, err := kind.Definition()
			testkit.Must(t, err)
			checker, err := roundtrip.NewChecker(definition, conversion.New(kind.Plan), conversion.WithHooks(conversion.NewHook(kind.Name(), "h", test.hook, test.hook)))
			testkit.Must(t, err)
			for run := range 500 {
				if violation := checker.Random(1, run); violation != nil && violation.Law == test.law {
					testkit.Contains(t, violation.String(), test.want)
					if len(violation.Object) > 250 {
						t.Errorf("the object is not small: %s", violation.Object)
					}
					return
				}
			}
			t.Errorf("%s was never broken", test.law)
		})
	}
}

// Generated tests have no function for it, and must not ask for one.
func TestTheHookForUpjetsConvertersNeedsNoFunction(t *testing.T) {
	dir := t.TempDir()
	crds := []string{testkit.Write(t, dir, "crd.json", testkit.CRD(t, "Thing", "{for: {a: str}}", "{for: {b: str}}"))}
	const rules = "kinds: [{kind: '*', from: v1beta1, to: v1beta2, rules: [hook: upjetConverters]}]"
	project := load(t, migration.Sources{CRDs: crds, Config: testkit.Write(t, dir, "convgen.yaml", rules)})
	roundtrip.Suite{CRDs: crds, Converter: project.Converter(), Runs: 20}.Test(t)
}
