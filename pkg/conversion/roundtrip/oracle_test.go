package roundtrip_test

import (
	"flag"
	"slices"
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
		"a default, in either direction": {
			"{a: {x: str, z: str}}", "{a: {x: str, z: str}}", "default: {path: spec.a.x, value: new, oldValue: old}",
		},
		"a default in forProvider": {"{for: {x: str}}", "{for: {x: str}}", "default: {path: x, value: a}"},
		"cel in place, and in a block": {
			"{x: str, b: {u: str, z: str}}", "{x: str, b: {v: int, z: str}}",
			`{cel: {path: spec.x, up: "self + '!'", down: self}}, {cel: {in: spec.b, up: {v: int(self.u)}, down: {u: string(self.v)}}}`,
		},
		"a move into schemaless content": {
			"{image: str, config: {'*': any}}", "{config: {'*': any}}", "move: {from: spec.image, to: spec.config.a.image}",
		},
		"values that change and leave initProvider": {
			"{for: {t: str, l: str}, init: {t: str, l: str}}", "{for: {t: int, l: [str]}, init: {}}",
			"{duration: {path: t, unit: s}}, {split: {path: l, separator: ','}}",
		},
		"nulls that the laws leave out": {
			"{for: {m: {'*': {x: str}}, aSecretRef: {name: str}}}", "{for: {m: {'*': {'?': '', x: str}}, aSecretRef: {name: 'str?'}}}", "",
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
		"spec.x": {"{x: str}", "{x: str, copied: str}", "copy: {from: spec.x, to: spec.copied}"},
		"spec.d": {"{d: str}", "{d: str}", "default: {path: spec.d, value: a}"},
		"spec.b.z": {
			"{b: {u: str, z: str}}", "{b: {v: str, z: str}}", "cel: {in: spec.b, up: {v: self.u}, down: {u: self.v}}",
		},
		"spec.forProvider.m.*.z": {
			"{for: {m: {'*': {x: str, z: str}}}}", "{for: {m: {'*': {x: str, z: str}}}}",
			"map: {path: m.*.x, values: {a: b}}",
		},
	} {
		kind := c.kind(t)
		hop := &kind.Plan.Hops[0]
		hide := conversion.Step{Stash: &conversion.Stash{Path: hidden, Old: true, New: true}}
		hop.Steps = slices.Insert(hop.Steps, 0, conversion.Step{Via: &conversion.Via{Name: "hide", Types: []byte("{}"), Steps: []conversion.Step{hide}}})
		violation := firstViolation(newChecker(t, kind, conversion.New(kind.Plan)))
		name := hidden[strings.LastIndex(hidden, "."):]
		if violation == nil || !strings.Contains(violation.String(), name+": want") {
			t.Errorf("%s is hidden, and the check gives %v", hidden, violation)
		}
	}
}

func TestWhatTheAPIServerPrunesFromAnOpenMapRaisesNoAlarm(t *testing.T) {
	const outline = "{m: {'*': bool}}"
	crd := strings.ReplaceAll(testkit.CRD(t, "Thing", outline, "{}"), `{"type":"boolean"}`, "true")
	kind := load(t, migration.Sources{CRDs: []string{testkit.Write(t, t.TempDir(), "crd.yaml", crd)}}).Kinds[0]
	if violation := firstViolation(newChecker(t, kind, conversion.New(kind.Plan))); violation != nil {
		t.Error(violation)
	}
}

func TestRandomObjectsHaveWhatTellsARulesCasesApart(t *testing.T) {
	kind := change{
		"{a: {t: str}, zones: str, tags: [{k: str, v: str}], config: any}", "{seconds: int, zones: [str], tags: {'*': str}, image: str, config: any}",
		"{move: {from: spec.a.t, to: spec.t}}, {duration: {from: spec.t, to: spec.seconds, unit: s}}, {split: {path: spec.zones, separator: ;}}, " +
			"{pairs: {path: spec.tags, key: k, value: v}}, {move: {from: spec.config.image, to: spec.image}}",
	}.kind(t)
	checker := newChecker(t, kind, conversion.New(kind.Plan))
	var objects strings.Builder
	for run := range 1000 {
		objects.Write(checker.RandomObject("v1beta1", 1, run))
		objects.Write(checker.RandomObject("v1beta2", 1, run))
	}
	testkit.Contains(t, objects.String(), `"t":"90s"`, `"t":"1d"`, `"zones":"a;b"`, `"zones":["a;b"`,
		`{"k":"a","v":"a"},{"k":"a","v":"b"}`, `"config":{"image":"a"}`)
}
