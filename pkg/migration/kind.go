package migration

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/pkg/conversion"
)

func planKind(c *crd.CRD, settings *config.Config, ignoreStamps bool) (*Kind, error) {
	kind := &Kind{crd: c, outcomes: map[*config.Rule]error{}}
	if len(c.Versions) < 2 {
		return kind, nil
	}
	kind.Typed = settings.Typed == nil ||
		slices.ContainsFunc(settings.Typed, func(p config.Pattern) bool { return p.Matches(c.KindName()) })
	definition, err := c.Decode()
	if err != nil {
		return kind, err
	}
	rules := settings
	if stamp := definition.Annotations[config.StampKey]; stamp != "" && !hasRules(settings, c) && !ignoreStamps {
		rules, err = config.ParseStamp(c.Position, stamp)
		if err != nil {
			return kind, err
		}
	}
	if err := kind.planHops(definition, rules); err != nil {
		return kind, err
	}
	if rules != settings {
		if err := checkRules(rules, []*Kind{kind}); err != nil {
			return kind, err
		}
	}
	hasSteps := slices.ContainsFunc(kind.Plan.Hops, func(h conversion.Hop) bool { return len(h.Steps) > 0 })
	if hasSteps && !crd.UsesWebhook(definition) && !settings.PackagingAddsConversion {
		change := Change{CRD: c.Name, Path: "spec.conversion", Change: NoWebhook, Warning: noWebhookWarning}
		kind.Changes = append(kind.Changes, change)
	}
	return kind, nil
}

const noWebhookWarning = "without a conversion webhook the API server silently prunes what differs " +
	"between versions; run generate --stamp, or set packagingAddsConversion in convgen.yaml"

func (k *Kind) planHops(definition *apiextensionsv1.CustomResourceDefinition, rules *config.Config) error {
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
			entry := k.planHop(c.Versions[i-1], name, previous, current, rules)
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
func (k *Kind) planHop(from, to string, old, next *schema.Node, settings *config.Config) config.Entry {
	var rules []*config.Rule
	for _, entry := range settings.Kinds {
		if entry.Kind.Matches(k.Name()) && entry.From == from && entry.To == to {
			rules = append(rules, entry.Rules...)
		}
	}
	p, err := planRules(old, next, rules)
	if err != nil {
		k.Incomplete = k.crd.Errorf("%s %s to %s: %w", k.crd.Name, from, to, err)
	}
	k.Plan.Hops = append(k.Plan.Hops, conversion.Hop{From: from, To: to, Steps: p.steps(), Lists: p.lists})
	slices.SortStableFunc(p.changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	for _, change := range p.changes {
		change.CRD, change.From, change.To = k.crd.Name, from, to
		k.Changes = append(k.Changes, change)
	}
	maps.Copy(k.outcomes, p.outcomes)
	applied := slices.DeleteFunc(rules, func(rule *config.Rule) bool { return p.outcomes[rule] != nil })
	return config.Entry{Kind: config.Pattern{Text: k.Name()}, From: from, To: to, Rules: applied}
}

func hasRules(settings *config.Config, c *crd.CRD) bool {
	return slices.ContainsFunc(settings.Kinds, func(e config.Entry) bool { return appliesTo(e, c) })
}

func appliesTo(entry config.Entry, c *crd.CRD) bool {
	return crd.AreNeighbours(c.Versions, entry.From, entry.To) && entry.Kind.Matches(c.KindName())
}
