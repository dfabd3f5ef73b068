package roundtrip_test

import (
	"flag"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/conversion/roundtrip"
	"github.com/convgen/convgen/pkg/migration"
)

var runs = flag.Int("runs", 100, "number of random objects for each kind")

// change is two outlines, and the rules between them.
type change struct{ old, next, rules string }

func (c change) kind(t *testing.T) *migration.Kind {
	t.Helper()
	dir := t.TempDir()
	config := "kinds: [{kind: Thing." + testkit.Group + ", from: v1beta1, to: v1beta2, rules: [" + c.rules + "]}]"
	sources := migration.Sources{CRDs: []string{testkit.Write(t, dir, "crd.yaml", testkit.CRD(t, "Thing", c.old, c.next))}}
	if c.rules != "" {
		sources.Config = testkit.Write(t, dir, "convgen.yaml", config)
	}
	return load(t, sources).Kinds[0]
}

func newChecker(t *testing.T, kind *migration.Kind, converter *conversion.Converter) *roundtrip.Checker {
	t.Helper()
	definition, err := kind.Definition()
	testkit.Must(t, err)
	checker, err := roundtrip.NewChecker(definition, converter)
	testkit.Must(t, err)
	return checker
}

func firstViolation(checker *roundtrip.Checker) (violation *roundtrip.Violation) {
	for run := 0; run < *runs && violation == nil; run++ {
		violation = checker.Random(1, run)
	}
	return violation
}

func TestCorrectRulesRaiseNoAlarm(t *testing.T) {
	for name, c := range map[string]change{
		"a move into a block that both have": {
			"{image: str, runtime: {user: str}}", "{runtime: {image: str, user: str}}",
			"move: {from: spec.image, to: spec.runtime.image}",
		},
		"a move out of a deep block that both have": {
			"{a: {b: {c: {x: str, z: str}}}}", "{a: {x: str, b: {c: {z: str}}}}",
			"move: {from: spec.a.b.c.x, to: spec.a.x}",
		},
		"a move into a list's first item": {
			"{for: {x: str, l: [{z: str}]}, init: {x: str, l: [{z: str}]}}",
			"{for: {l: [{x: str, z: str}]}, init: {l: [{x: str, z: str}]}}",
			"move: {from: x, to: 'l[0].x'}",
		},
		"a map rule in a map's values": {
			"{m: {'*': {x: str}}}", "{m: {'*': {x: str}}}", "map: {path: spec.m.*.x, values: {a: b}}",
		},
		"a rename in a map's values": {
			"{for: {m: {'*': {x: str, b: {z: str}}}}}", "{for: {m: {'*': {b: {x: str, z: str}}}}}",
			"move: {from: m.*.x, to: m.*.b.x}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			kind := c.kind(t)
			if violation := firstViolation(newChecker(t, kind, conversion.New(kind.Plan))); violation != nil {
				t.Error(violation)
			}
		})
	}
}

// A stash of a field that both versions have round-trips, so only the oracle can find it.
func TestARuleExcusesOnlyItsOwnValues(t *testing.T) {
	for hidden, c := range map[string]change{
		"spec.runtime.user": {
			"{image: str, runtime: {user: str}}", "{runtime: {image: str, user: str}}",
			"move: {from: spec.image, to: spec.runtime.image}",
		},
		"spec.forProvider.m.*.z": {
			"{for: {m: {'*': {x: str, z: str}}}}", "{for: {m: {'*': {x: str, z: str}}}}",
			"map: {path: m.*.x, values: {a: b}}",
		},
	} {
		kind := c.kind(t)
		hop := &kind.Plan.Hops[0]
		hop.Steps = append(hop.Steps, conversion.Step{Stash: &conversion.Stash{Path: hidden, Old: true, New: true}})
		violation := firstViolation(newChecker(t, kind, conversion.New(kind.Plan)))
		name := hidden[strings.LastIndex(hidden, "."):]
		if violation == nil || !strings.Contains(violation.String(), name+": want") {
			t.Errorf("%s is hidden, and the check gives %v", hidden, violation)
		}
	}
}
