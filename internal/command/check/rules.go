package check

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/json"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/crd/validator"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/migration"
)

// ruleCheck finds the rules that fail on real objects. That breaks no law, since the value is saved.
type ruleCheck struct {
	*resource.Kind
	validators map[string]func() (*validator.Validator, error)
}

// newRuleCheck returns nil for a kind whose rules cannot fail.
func newRuleCheck(kind *migration.Kind, converter *conversion.Converter) *ruleCheck {
	hasVia := func(hop conversion.Hop) bool { return len(hop.Steps) > 0 && hop.Steps[0].Via != nil }
	if !slices.ContainsFunc(kind.Plan.Hops, hasVia) {
		return nil
	}
	c := &ruleCheck{&resource.Kind{Kind: kind, Converter: converter}, map[string]func() (*validator.Validator, error){}}
	for _, name := range kind.Versions() {
		c.validators[name] = sync.OnceValues(func() (*validator.Validator, error) {
			definition, err := kind.Definition()
			if err != nil {
				return nil, err
			}
			return validator.New(crd.Version(definition, name).Schema.OpenAPIV3Schema)
		})
	}
	return c
}

// check takes an object of one of the kind's versions to the newest and to the oldest.
func (c *ruleCheck) check(d document.Document) (findings finding.List, err error) {
	version := resource.TypeOf(d.Value()).Version
	stored, err := c.stored(d, version)
	if err != nil {
		return nil, err
	}
	at := finding.Place{File: d.File, Line: d.Line}
	hops, start := c.Plan.Hops, slices.Index(c.Versions(), version)
	for _, up := range []bool{true, false} {
		way, object := hops[start:], stored
		if !up {
			way = slices.Clone(hops[:start])
			slices.Reverse(way)
		}
		for _, hop := range way {
			from, to := hop.From, hop.To
			if !up {
				from, to = to, from
			}
			object, err = c.Convert(object, to)
			if err != nil {
				return findings, err
			}
			var marks record.Record
			annotation := record.Parse(object.Get("metadata").Get("annotations").Get(record.Key).Text())
			annotation.Consume(to, from, &marks)
			findings = append(findings, failures(at, hop, up, marks.Remaining())...)
		}
	}
	return findings, nil
}

// stored returns an object with its defaults, since a rule never sees it without them.
func (c *ruleCheck) stored(d document.Document, version string) (*jsontree.Node, error) {
	v, err := c.validators[version]()
	if err != nil {
		return nil, err
	}
	var object validator.Object
	if err := json.UnmarshalCaseSensitivePreserveInts([]byte(d.JSON), &object); err != nil {
		return nil, err
	}
	return jsontree.Marshal(v.Read(object).Object)
}

// failures has a finding for each block in which a cel rule failed. The other rules have
// limits that are known, so they count only where the provider misses a value of the spec.
func failures(at finding.Place, hop conversion.Hop, up bool, marks []record.Entry) (findings finding.List) {
	for _, failed := range marks {
		if failed.Mark != record.Failed {
			continue
		}
		paths := []string{}
		for _, saved := range marks {
			if saved.Mark == record.Was && saved.Via == failed.Via && fieldpath.Within(saved.Path, failed.Path) {
				paths = append(paths, pathInSource(hop, up, saved))
			}
		}
		if len(paths) == 0 {
			continue // it had no value to lose
		}
		isCEL := slices.ContainsFunc(hop.Steps, func(s conversion.Step) bool {
			return s.Via != nil && s.Via.Name == failed.Via && len(s.Via.Steps) > 0 && s.Via.Steps[0].CEL != nil
		})
		at.Path = paths[0]
		values := strings.Join(paths, " and ")
		switch {
		case isCEL && up:
			findings = append(findings, finding.NoEffect.At(at,
				fmt.Sprintf("a cel rule's up fails on %s, which is preserved but has no effect in %s", values, hop.To),
				"correct the expression or the object"))
		case isCEL:
			findings = append(findings, finding.NoEffect.At(at,
				fmt.Sprintf("a cel rule's down fails on %s, which is preserved but not shown in %s", values, hop.From),
				"correct the expression or the object"))
		case up && fieldpath.Within(failed.Path, "spec"):
			findings = append(findings, finding.NoEffect.At(at,
				fmt.Sprintf("a rule cannot carry all of %s to %s, so the rest is preserved but has no effect",
					values, hop.To), "correct the object, or use a cel rule"))
		}
	}
	return findings
}

// pathInSource returns where the object had a saved value. Its mark has the path after the rules that ran first.
func pathInSource(hop conversion.Hop, up bool, saved record.Entry) string {
	path, err := fieldpath.Parse(saved.Path)
	at := slices.IndexFunc(hop.Steps, func(s conversion.Step) bool { return s.Via != nil && s.Via.Name == saved.Via })
	if err != nil || at < 0 {
		return saved.Path
	}
	first := conversion.Hop{Steps: hop.Steps[:at]}
	if !up {
		first.Steps = hop.Steps[at+1:]
	}
	trip := step.Trip{To: path, Down: up}
	var renames []step.Effect
	for _, s := range first.AllSteps() {
		if s.Rename != nil {
			renames = append(renames, step.EffectOf(s))
		}
	}
	trip.Follow(renames)
	return trip.To.String()
}
