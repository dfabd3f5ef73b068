package roundtrip

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/shape"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/conversion/typed"
)

// Suite tests a converter against CRD files, with a subtest for each kind.
type Suite struct {
	// CRDs are files and folders.
	CRDs      []string
	Converter *conversion.Converter
	Options   []conversion.Option
	// Runs is the number of random objects for each kind; 0 is 100. The
	// environment's CONVGEN_RUNS overrides it, and CONVGEN_SEED overrides Seed.
	Runs int
	Seed uint64
}

const regenerate = "run convgen generate"

// Test checks the laws, and that the plans are those of these CRDs.
func (s Suite) Test(t *testing.T) {
	t.Helper()
	crds := s.prepare(t)
	for _, name := range s.Converter.Kinds() {
		if !slices.ContainsFunc(crds, func(c *crd.CRD) bool { return c.KindName() == name }) {
			t.Errorf("%s has a plan, and no CRD with several versions; %s", name, regenerate)
		}
	}
	for _, c := range crds {
		s.subtest(t, c, func(t *testing.T, checker *Checker) {
			if checker.isStale() {
				t.Errorf("the plan was made for other schemas than those at %s; %s", c.Position, regenerate)
			}
			for run := range s.Runs {
				s.failOn(t, checker.Random(s.Seed, run), run)
			}
		})
	}
}

// TestFunctions checks that typed functions give what the engine gives, and
// share no memory with their source.
func (s Suite) TestFunctions(t *testing.T, functions []typed.Function) {
	t.Helper()
	for _, c := range s.prepare(t) {
		ofKind := func(f typed.Function) bool { return f.From.Group == c.Group && f.From.Kind == c.Kind }
		if !slices.ContainsFunc(functions, ofKind) {
			continue
		}
		s.subtest(t, c, func(t *testing.T, checker *Checker) {
			total := 0
			for run := range s.Runs {
				compared, violation := checker.randomTyped(functions, s.Seed, run)
				s.failOn(t, violation, run)
				total += compared
			}
			if total == 0 {
				t.Error("the Go types could hold none of the objects that their CRD allows")
			}
		})
	}
}

func (s Suite) subtest(t *testing.T, c *crd.CRD, test func(*testing.T, *Checker)) {
	t.Run(c.KindName(), func(t *testing.T) {
		t.Parallel()
		checker, err := s.checker(c)
		if err != nil {
			t.Fatal(err)
		}
		test(t, checker)
	})
}

// Fuzz lets Go's fuzzer choose the kind and the seed, or write the object itself.
func (s Suite) Fuzz(f *testing.F) {
	f.Helper()
	crds := s.prepare(f)
	if len(crds) == 0 {
		f.Skip("no kind has several versions")
	}
	checkers := make([]func() (*Checker, error), len(crds))
	for i, c := range crds {
		checkers[i] = sync.OnceValues(func() (*Checker, error) { return s.checker(c) })
		if i < 3 {
			f.Add(uint16(i), s.Seed, []byte{})
			if checker, err := checkers[i](); err == nil {
				f.Add(uint16(i), s.Seed, checker.RandomObject(c.Versions[0], s.Seed, 0))
			}
		}
	}
	f.Fuzz(func(t *testing.T, kind uint16, seed uint64, text []byte) {
		checker, err := checkers[int(kind)%len(checkers)]()
		if err != nil {
			t.Fatal(err)
		}
		violation, err := checker.Object(text, seed)
		if err != nil { // it is no object of this kind
			violation = checker.Random(seed, 0)
		}
		if violation != nil {
			t.Fatal(violation)
		}
	})
}

// prepare settles the runs and the seed, and returns the CRDs with several versions.
func (s *Suite) prepare(t testing.TB) []*crd.CRD {
	t.Helper()
	const defaultRuns = 100
	s.Runs = int(fromEnvironment(t, "CONVGEN_RUNS", uint64(cmp.Or(s.Runs, defaultRuns))))
	s.Seed = fromEnvironment(t, "CONVGEN_SEED", s.Seed)
	// The adapter leaves such a hop to upjet, so there is no function, and the laws bind only its other steps.
	var idle []conversion.Hook
	for _, kind := range s.Converter.Kinds() {
		idle = append(idle, conversion.NewHook[struct{}, struct{}](kind, step.UpjetHook, nil, nil))
	}
	s.Options = append(slices.Clip(s.Options), conversion.WithHooks(idle...))
	if err := s.Converter.CheckHooks(s.Options...); err != nil {
		t.Fatalf("%v\nIn generated tests, set OptionsForTests from the init function of a test file of your own.", err)
	}
	crds, err := crd.Load(s.CRDs...)
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(crds, func(c *crd.CRD) bool { return len(c.Versions) < 2 })
}

func fromEnvironment(t testing.TB, name string, fallback uint64) uint64 {
	t.Helper()
	text := os.Getenv(name)
	if text == "" {
		return fallback
	}
	value, err := strconv.ParseUint(text, 10, 63)
	if err != nil {
		t.Fatalf("%s is %q; set it to a whole number", name, text)
	}
	return value
}

func (s Suite) checker(c *crd.CRD) (*Checker, error) {
	if !s.Converter.Converts(c.Group, c.Kind) {
		return nil, fmt.Errorf("%s has several versions and no plan; %s", c.KindName(), regenerate)
	}
	definition, err := c.Decode()
	if err != nil {
		return nil, err
	}
	return NewChecker(definition, s.Converter, s.Options...)
}

func (s Suite) failOn(t *testing.T, violation *Violation, run int) {
	t.Helper()
	if violation != nil {
		t.Fatalf("%s\nrepeat with: CONVGEN_SEED=%d CONVGEN_RUNS=%d go test -run '%s'",
			violation, s.Seed, run+1, t.Name())
	}
}

func (c *Checker) isStale() bool {
	plan, err := c.converter.Plan(c.group, c.kind)
	isCurrent := func(planned conversion.Version, v *version) bool {
		types, err := decode(planned.Types)
		wanted := v.schema.Shape()
		if !c.bias.nulls {
			forgetNullable(wanted)
		}
		current, _ := decode(wanted.JSON())
		return err == nil && planned.Name == v.name && bytes.Equal(encode(types), encode(current))
	}
	return err != nil || !slices.EqualFunc(plan.Versions, c.versions, isCurrent)
}

// forgetNullable makes types as the first release's plans have them.
func forgetNullable(s *shape.Shape) {
	if s == nil {
		return
	}
	s.Nullable = false
	for _, field := range s.Fields {
		forgetNullable(field)
	}
	forgetNullable(s.Items)
	forgetNullable(s.Others)
}
