package migration

import (
	"maps"
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// planRules plans a hop. Rules that one planner can apply together stay together, so
// that their marks in stored records keep their paths. The others, and each rule that
// touches their fields, go first and one at a time. Its error is that of [Kind.Incomplete].
func planRules(old, next *schema.Node, rules []*config.Rule) (*planner, error) {
	p := newPlanner(old, next, rules)
	err := p.plan()
	s := newSequence(p)
	s.apply(p.dependent())
	last, lastErr := s.finish()
	isGained := func(rule *config.Rule) bool { return !p.applied(rule) && last.applied(rule) }
	if slices.ContainsFunc(rules, isGained) {
		p, err = last, lastErr
	} else {
		// The sequence knows what each rule found, so it says best what is wrong.
		for _, rule := range xslices.Filter(rules, func(rule *config.Rule) bool { return !p.applied(rule) }) {
			if outcome, tried := last.outcomes[rule]; tried {
				p.outcomes[rule] = outcome
			}
		}
	}
	p.noteTightened(old, next)
	return p, err
}

func (p *planner) applied(rule *config.Rule) bool {
	outcome, tried := p.outcomes[rule]
	return tried && outcome == nil
}

// dependent returns the rules that did not apply, and those that share a field with one of these.
func (p *planner) dependent() []*config.Rule {
	paths := map[*config.Rule][]fieldpath.Path{}
	found := map[*config.Rule]bool{}
	for _, rule := range p.rules {
		from, to := pathsOf(rule)
		paths[rule] = xslices.FlatMap(slices.Concat(from, to), p.roots.expand)
		if readsBlock(rule) {
			paths[rule] = xslices.Map(paths[rule], parentOf)
		}
		if paths[rule] != nil && !p.applied(rule) {
			found[rule] = true
		}
	}
	for queue := slices.Collect(maps.Keys(found)); len(queue) > 0; queue = queue[1:] {
		for _, rule := range p.rules {
			if !found[rule] && anyOverlap(paths[rule], paths[queue[0]]) {
				found[rule], queue = true, append(queue, rule)
			}
		}
	}
	return xslices.Filter(p.rules, func(rule *config.Rule) bool { return found[rule] })
}

// pathsOf returns the fields that a rule takes and gives, or nothing if it changes no schema.
func pathsOf(rule *config.Rule) (from, to []string) {
	switch {
	case rule.Move != nil:
		return []string{rule.Move.From}, []string{rule.Move.To}
	case rule.Map != nil:
		return []string{rule.Map.Path}, []string{rule.Map.Path}
	case rule.Step != nil:
		return rule.Step.From, rule.Step.To
	}
	return nil, nil
}

// readsBlock is true for a cel rule whose self is the block that its fields are in.
func readsBlock(rule *config.Rule) bool {
	return rule.Step != nil && rule.Step.Settings["block"] != nil
}

func overlap(a, b fieldpath.Path) bool {
	a, b = a.Names(), b.Names()
	return a.StartsWith(b) || b.StartsWith(a)
}

func anyOverlap(some, others []fieldpath.Path) bool {
	return slices.ContainsFunc(some, func(a fieldpath.Path) bool {
		return slices.ContainsFunc(others, func(b fieldpath.Path) bool { return overlap(a, b) })
	})
}
