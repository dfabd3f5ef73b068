package migration

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/pkg/conversion"
)

// addVia makes the schema the current one, by these steps.
func (s *sequence) addVia(next *schema.Node, name string, steps []conversion.Step, lists []conversion.KeyedList) {
	via := &conversion.Via{Steps: steps, Lists: lists}
	via.Types, _ = json.Marshal(s.old.Shape().ChangesTo(next.Shape())) // shapes always encode
	// The name comes from the rule, so that stored marks outlast a change to other rules.
	for hash := fnv.New32a(); via.Name == "" || slices.ContainsFunc(s.vias, hasName(via.Name)); {
		hash.Write([]byte(name))
		via.Name = fmt.Sprintf("%08x", hash.Sum32())
	}
	s.old, s.vias = next, append(s.vias, conversion.Step{Via: via})
}

func hasName(name string) func(conversion.Step) bool {
	return func(s conversion.Step) bool { return s.Via.Name == name }
}

// planVia has a planner of its own find the way to a schema, by a move or map rule with full paths, or by none.
// It reports that planner's warnings, and its other changes too if the user wrote the rule.
func (s *sequence) planVia(next *schema.Node, name string, rule *config.Rule, isWritten bool) error {
	p := newPlanner(s.old, next, xslices.Filter(s.rules, func(r *config.Rule) bool { return r.Drop != "" }))
	if rule != nil {
		p.rules = append(p.rules, rule)
	}
	p.roots, p.moves, p.targets, p.firsts = s.roots, slices.Clip(s.moves), s.targets, s.firsts
	p.filled = s.filled
	maps.Copy(p.renamed, s.renamed)
	_ = p.plan() // no policy field differs
	if p.outcomes[rule] != nil {
		return p.outcomes[rule]
	}
	s.dropped = append(s.dropped, xslices.Filter(p.rules, p.applied)...)
	s.report(xslices.Filter(p.changes, func(c Change) bool { return isWritten || c.Warning != "" }), s.moves)
	s.moves, s.targets, s.firsts, s.renamed = p.moves, p.targets, p.firsts, p.renamed
	maps.Copy(s.rewritten, p.rewritten)
	maps.Copy(s.mergedInto, p.mergedInto)
	s.addVia(next, name, p.steps(), p.lists)
	return nil
}

// report adds changes that were found after some moves, with the paths that the older version has.
func (s *sequence) report(changes []Change, moves []route) {
	for _, change := range changes {
		path, _ := fieldpath.Parse(change.Path)
		former := formerPaths(moves, path)
		if resolved, n := s.given[0].Resolve(former[len(former)-1]); n != nil && len(former) > 1 && change.Change != Added {
			change.Path = resolved.String()
		}
		s.changes = append(s.changes, change)
	}
}
