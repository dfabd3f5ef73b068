// Package check runs the laws over a whole project, on all cores.
package check

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/support/nearest"
	"github.com/convgen/convgen/internal/support/parallel"
	"github.com/convgen/convgen/internal/support/progress"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/conversion/roundtrip"
	"github.com/convgen/convgen/pkg/migration"
)

// Options say what to check.
type Options struct {
	// Kind is a pattern as in convgen.yaml, or "" for all.
	Kind     string
	Runs     int
	Seed     uint64
	Objects  []document.Document
	Progress io.Writer
}

// Result is one kind's.
type Result struct {
	Kind         string
	Random, Real int
	// Skipped says why the kind was not checked.
	Skipped string
	// Notices name the real objects that could not be checked, and those on which a rule fails.
	Notices finding.List
	// Failures have the first random object that fails, and each real one.
	Failures []Failure
}

// Failure is a violation, and the object that led to it.
type Failure struct {
	*roundtrip.Violation
	// Run is a random object's number, from 0. At is set for a real object instead.
	Run int
	At  document.Position
}

// kindRun is the state that a kind's batches share.
type kindRun struct {
	checker func() (*roundtrip.Checker, error)
	rules   *ruleCheck
	left    atomic.Int64 // batches
	failed  atomic.Int64 // the lowest run that failed, plus one
}

type batch struct {
	kind       int
	start, end int
	objects    []document.Document
}

const runsPerBatch = 100

// Run checks the kinds that have a plan. Its results do not depend on the number of cores.
func Run(project *migration.Project, converter *conversion.Converter, options Options) ([]Result, error) {
	kinds, err := pick(project, options.Kind)
	if err != nil {
		return nil, err
	}
	results, runs := make([]Result, len(kinds)), make([]kindRun, len(kinds))
	given := xslices.GroupBy(document.Objects(options.Objects), kindOf)
	var batches []batch
	total := 0
	for i, kind := range kinds {
		results[i].Kind = kind.Name()
		if hooks := strings.Join(kind.Plan.Hooks(), ", "); hooks != "" {
			results[i].Skipped = "it needs the provider's hook " + hooks + "; the generated tests check it"
			continue
		}
		runs[i].checker, runs[i].rules = newChecker(kind, converter), newRuleCheck(kind, converter)
		first := len(batches)
		for start := 0; start < options.Runs; start += runsPerBatch {
			batches = append(batches, batch{kind: i, start: start, end: min(start+runsPerBatch, options.Runs)})
		}
		for objects := range slices.Chunk(given[kind.Name()], runsPerBatch) {
			batches = append(batches, batch{kind: i, objects: objects})
		}
		runs[i].left.Store(int64(len(batches) - first))
		total += options.Runs + len(given[kind.Name()])
	}
	meter := progress.New(options.Progress, "objects", total)
	defer meter.Finish()
	parts, err := parallel.Map(batches, func(b batch) (Result, error) {
		defer meter.Add(b.end - b.start + len(b.objects))
		return runs[b.kind].run(b, options.Seed)
	})
	for i, part := range parts {
		results[batches[i].kind].add(part, len(batches[i].objects) == 0)
	}
	return results, err
}

func pick(project *migration.Project, pattern string) ([]*migration.Kind, error) {
	kinds := project.Planned()
	if pattern == "" {
		return kinds, nil
	}
	known := xslices.Map(kinds, (*migration.Kind).Name)
	matches := config.Pattern{Text: pattern}.Matches
	kinds = xslices.Filter(kinds, func(k *migration.Kind) bool { return matches(k.Name()) })
	if len(kinds) == 0 {
		return nil, fmt.Errorf("no kind with several versions is %q%s", pattern, nearest.Hint(pattern, known))
	}
	return kinds, nil
}

func kindOf(d document.Document) string { return resource.TypeOf(d.Value()).Name() }

func newChecker(kind *migration.Kind, converter *conversion.Converter) func() (*roundtrip.Checker, error) {
	return sync.OnceValues(func() (*roundtrip.Checker, error) {
		definition, err := kind.Definition()
		if err != nil {
			return nil, err
		}
		return roundtrip.NewChecker(definition, converter)
	})
}

func (k *kindRun) run(b batch, seed uint64) (result Result, err error) {
	checker, err := k.checker()
	if k.left.Add(-1) == 0 {
		k.checker = nil // its schemas are large
	}
	if err != nil {
		return result, err
	}
	for run := b.start; run < b.end; run++ {
		if failed := k.failed.Load(); failed != 0 && failed <= int64(run) {
			break
		}
		result.Random++
		if violation := checker.Random(seed, run); violation != nil {
			k.failed.Store(int64(run) + 1)
			result.Failures = append(result.Failures, Failure{Violation: violation, Run: run})
			break
		}
	}
	for _, d := range b.objects {
		violation, err := checker.Object([]byte(d.JSON), seed)
		if err == nil && violation == nil && k.rules != nil {
			var failed finding.List
			failed, err = k.rules.check(d)
			result.Notices = append(result.Notices, failed...)
		}
		if err != nil {
			at := finding.Place{File: d.File, Line: d.Line}
			result.Notices = append(result.Notices, finding.ObjectUnchecked.Atf(at, "not checked: %v", err))
			continue
		}
		result.Real++
		if violation != nil {
			result.Failures = append(result.Failures, Failure{Violation: violation, At: d.Position})
		}
	}
	return result, nil
}

// add takes a kind's batches in order. Random ones count up to the first failure.
func (r *Result) add(part Result, isRandom bool) {
	if isRandom && len(r.Failures) > 0 {
		return
	}
	r.Random, r.Real = r.Random+part.Random, r.Real+part.Real
	r.Failures, r.Notices = append(r.Failures, part.Failures...), append(r.Notices, part.Notices...)
}
