package restate

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/migration"
)

// ruleSet is the rules that are added to each hop.
type ruleSet [][]*config.Rule

// search looks for rules with which the engine does what upjet did.
type search struct {
	*kind
	evidence
	// given are the config's rules for the kind.
	given []config.Entry
	// dir takes the configs that are tried, since the planner reads files.
	dir string
}

func (s *search) has(hop int, matches func(*config.Rule) bool) bool {
	return slices.ContainsFunc(s.given, func(e config.Entry) bool {
		return e.From == s.versions[hop].Version && slices.ContainsFunc(e.Rules, matches)
	})
}

// saysHow is true of a rule by which the maintainer has said how a hop converts.
func saysHow(r *config.Rule) bool { return r.Drop == "" && !isUpjetHook(r) }

func isUpjetHook(r *config.Rule) bool { return r.Hook == step.UpjetHook }

func (s *search) entries(rules ruleSet) (entries []config.Entry) {
	for hop, added := range rules {
		if len(added) > 0 {
			from, to := s.versions[hop].Version, s.versions[hop+1].Version
			name := config.Pattern{Text: s.name}
			entries = append(entries, config.Entry{Kind: name, From: from, To: to, Rules: added})
		}
	}
	return entries
}

// engine returns nil if the planner refuses the rules.
func (s *search) engine(rules ruleSet) (*conversion.Converter, error) {
	kinds := []json.RawMessage{encode(object{"kind": s.name, "versions": s.planned.Versions()})}
	for _, entry := range slices.Concat(s.given, s.entries(rules)) {
		kinds = append(kinds, encode(entry))
	}
	file := filepath.Join(s.dir, config.DefaultFile)
	if err := os.WriteFile(file, encode(object{"kinds": kinds}), 0o600); err != nil {
		return nil, err
	}
	definitions := []*apiextensionsv1.CustomResourceDefinition{s.definition}
	sources := migration.Sources{Config: file, IgnoreStamps: true}
	if project, err := migration.LoadDefinitions(definitions, sources); err == nil {
		return project.Converter(), nil
	}
	return nil, nil
}

// attempt is rules with their engine, and the number of differences that they leave in some trials.
type attempt struct {
	rules  ruleSet
	engine *conversion.Converter
	score  int
}

const unlimited = 1 << 30

// count stops at a limit.
func (s *search) count(engine *conversion.Converter, trials []*trial, limit int) (count int) {
	for _, t := range trials {
		if count += len(s.differences(engine, t)); count >= limit {
			break
		}
	}
	return count
}

// best returns the rules that come closest in the versions from first on, and the trials in which they differ. It
// chooses on a few trials, which gain each one that the choice then fails.
func (s *search) best(first int) (found attempt, failing []*trial, err error) {
	all := xslices.Filter(s.trials, func(t *trial) bool { return slices.Min(t.route) >= first })
	few := xslices.Filter(all, func(t *trial) bool { return t.helpsToChoose })
	for rounds := 5; ; rounds-- {
		if found, err = s.choose(first, few); err != nil {
			return found, nil, err
		}
		failing = xslices.Filter(all, func(t *trial) bool { return s.differences(found.engine, t) != nil })
		if failing == nil || found.score > 0 || rounds == 0 {
			return found, failing, nil
		}
		few = append(few, failing[:min(len(failing), runsToChoose)]...)
	}
}

// choose takes the best rule of each choice that helps, and goes round again, since one can make room for another.
func (s *search) choose(first int, trials []*trial) (best attempt, err error) {
	best = attempt{rules: make(ruleSet, len(s.versions)-1), engine: conversion.New(s.planned.Plan)}
	best.score = s.count(best.engine, trials, unlimited)
	for before := unlimited; 0 < best.score && best.score < before; {
		before = best.score
		for hop := first; hop < len(best.rules); hop++ {
			if s.has(hop, saysHow) {
				continue
			}
			for _, c := range s.choices(hop) {
				if best, err = s.improve(best, hop, c, trials); err != nil {
					return best, err
				}
			}
		}
	}
	return best, nil
}

func (s *search) improve(base attempt, hop int, c choice, trials []*trial) (attempt, error) {
	best := base
	for _, text := range c {
		rule := parseRule(text)
		if rule == nil || best.score == 0 {
			continue
		}
		rules := slices.Clone(base.rules)
		rules[hop] = append(slices.Clip(rules[hop]), rule)
		engine, err := s.engine(rules)
		if err != nil {
			return best, err
		}
		if engine == nil {
			continue
		}
		if score := s.count(engine, trials, best.score); score < best.score {
			best = attempt{rules, engine, score}
		}
	}
	return best, nil
}

// parseRule returns nil for a guess that is no rule.
func parseRule(text string) *config.Rule {
	text = "kinds:\n- kind: a\n  from: a\n  to: b\n  rules:\n  - " + strings.ReplaceAll(text, "\n", "\n  ")
	parsed, err := config.Parse(config.DefaultFile, []byte(text))
	if err != nil {
		return nil
	}
	return parsed.Kinds[0].Rules[0]
}
