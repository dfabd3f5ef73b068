package migration

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/support/nearest"
	"github.com/convgen/convgen/pkg/conversion"
)

// plannedKind is a kind, and what became of the rules that name it.
type plannedKind struct {
	*Kind
	outcomes map[*config.Rule]error
}

func planKind(c *crd.CRD, settings *config.Config, ignoreStamps bool) (plannedKind, error) {
	kind := plannedKind{Kind: &Kind{crd: c}, outcomes: map[*config.Rule]error{}}
	if len(c.Versions) < 2 {
		return kind, nil
	}
	kind.Typed = settings.Typed == nil || slices.ContainsFunc(settings.Typed, func(p config.Pattern) bool { return p.Matches(c.KindName()) })
	definition, err := c.Decode()
	if err != nil {
		return kind, err
	}
	rules := settings
	if stamp := definition.Annotations[config.StampKey]; stamp != "" && !hasRules(settings, c) && !ignoreStamps {
		if rules, err = config.ParseStamp(c.Position, stamp); err != nil {
			return kind, err
		}
	}
	if err := kind.planHops(definition, rules); err != nil {
		return kind, err
	}
	if rules != settings {
		if err := checkRules(rules, []plannedKind{kind}); err != nil {
			return kind, err
		}
	}
	hasSteps := slices.ContainsFunc(kind.Plan.Hops, func(h conversion.Hop) bool { return len(h.Steps) > 0 })
	if hasSteps && !crd.UsesWebhook(definition) && !settings.PackagingAddsConversion {
		kind.Changes = append(kind.Changes, Change{CRD: c.Name, Path: "spec.conversion", Change: NoWebhook, Warning: noWebhookWarning})
	}
	return kind, nil
}

const noWebhookWarning = "without a conversion webhook the API server silently prunes what differs between versions; run generate --stamp, or set packagingAddsConversion in convgen.yaml"

func (k plannedKind) planHops(definition *apiextensionsv1.CustomResourceDefinition, rules *config.Config) error {
	c := k.crd
	k.Plan = &conversion.Plan{Format: conversion.PlanFormat, Group: c.Group, Kind: c.Kind}
	var applied config.Config
	var previous *schema.Node
	for i, name := range c.Versions {
		current, err := schema.FromVersion(crd.Version(definition, name))
		if err != nil {
			return c.Errorf("%s: %w", c.Name, err)
		}
		k.Plan.Versions = append(k.Plan.Versions, conversion.Version{Name: name, Types: current.Shape().JSON()})
		if i > 0 {
			entry, err := k.planHop(c.Versions[i-1], name, previous, current, rules)
			if err != nil {
				k.Incomplete = c.Errorf("%s %s to %s: %w", c.Name, entry.From, entry.To, err)
			}
			if len(entry.Rules) > 0 {
				applied.Kinds = append(applied.Kinds, entry)
			}
		}
		previous = current
	}
	if applied.Kinds != nil {
		text, err := json.Marshal(applied)
		k.Rules = string(text)
		return err
	}
	return nil
}

// planHop returns the rules that applied.
func (k plannedKind) planHop(from, to string, old, next *schema.Node, settings *config.Config) (config.Entry, error) {
	var rules []*config.Rule
	for _, entry := range settings.Kinds {
		if entry.Kind.Matches(k.Name()) && entry.From == from && entry.To == to {
			rules = append(rules, entry.Rules...)
		}
	}
	hop, changes, outcomes, err := planHop(from, to, old, next, rules)
	k.Plan.Hops = append(k.Plan.Hops, hop)
	for _, change := range changes {
		change.CRD = k.crd.Name
		k.Changes = append(k.Changes, change)
	}
	applied := config.Entry{Kind: config.Pattern{Text: k.Name()}, From: from, To: to}
	for _, rule := range rules {
		if k.outcomes[rule] = outcomes[rule]; outcomes[rule] == nil {
			applied.Rules = append(applied.Rules, rule)
		}
	}
	return applied, err
}

func hasRules(settings *config.Config, c *crd.CRD) bool {
	return slices.ContainsFunc(settings.Kinds, func(e config.Entry) bool { return appliesTo(e, c) })
}

func appliesTo(entry config.Entry, c *crd.CRD) bool {
	at := slices.Index(c.Versions, entry.From)
	return at >= 0 && at+1 < len(c.Versions) && c.Versions[at+1] == entry.To && entry.Kind.Matches(c.KindName())
}

// checkKinds finds the patterns and versions that name nothing.
func checkKinds(settings *config.Config, crds []*crd.CRD) error {
	var faults []error
	firstMatch := func(pattern config.Pattern) *crd.CRD {
		known := make([]string, len(crds))
		for i, c := range crds {
			if known[i] = c.KindName(); pattern.Matches(known[i]) {
				return c
			}
		}
		faults = append(faults, pattern.At.Errorf("no CRD has the kind %q%s", pattern.Text, nearest.Hint(pattern.Text, known)))
		return nil
	}
	for _, pattern := range slices.Concat(settings.Typed, settings.Replaceable) {
		firstMatch(pattern)
	}
	for _, entry := range settings.Kinds {
		c := firstMatch(entry.Kind)
		for _, name := range entry.Versions {
			hasIt := func(c *crd.CRD) bool {
				return entry.Kind.Matches(c.KindName()) && slices.Contains(c.Versions, name)
			}
			if c != nil && !slices.ContainsFunc(crds, hasIt) {
				hint := nearest.Hint(name, c.Versions)
				faults = append(faults, entry.Kind.At.Errorf("%s has no version %s%s", c.KindName(), name, hint))
			}
		}
		hasPair := func(c *crd.CRD) bool { return appliesTo(entry, c) }
		if c != nil && entry.From != "" && !slices.ContainsFunc(crds, hasPair) {
			faults = append(faults, entry.Kind.At.Errorf("%s does not go from %s to %s; name two neighbours, "+
				"the older first, of its versions: %s; or reorder them with versions:",
				c.KindName(), entry.From, entry.To, strings.Join(c.Versions, ", ")))
		}
	}
	return errors.Join(faults...)
}

// checkRules finds the rules that cannot work, and those that apply to no kind.
func checkRules(settings *config.Config, kinds []plannedKind) error {
	var faults []error
	for _, entry := range settings.Kinds {
		for _, rule := range entry.Rules {
			faults = append(faults, checkRule(rule, kinds))
		}
	}
	return errors.Join(faults...)
}

func checkRule(rule *config.Rule, kinds []plannedKind) error {
	var unmatched error
	applied := false
	for _, kind := range kinds {
		outcome, tried := kind.outcomes[rule]
		if applied = applied || tried && outcome == nil; outcome == nil {
			continue
		}
		fault := rule.At.Errorf("%s: %w", kind.Name(), outcome)
		if _, invalid := errors.AsType[invalidRule](outcome); invalid {
			return fault
		}
		if unmatched == nil {
			unmatched = fault
		}
	}
	if applied {
		return nil
	}
	return unmatched
}
