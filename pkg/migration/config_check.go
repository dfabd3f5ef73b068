package migration

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/support/nearest"
	"github.com/convgen/convgen/internal/support/xslices"
)

// checkKinds finds the patterns and versions that name nothing.
func checkKinds(settings *config.Config, crds []*crd.CRD) error {
	var errs []error
	firstMatch := func(pattern config.Pattern) *crd.CRD {
		c := xslices.Find(crds, func(c *crd.CRD) bool { return pattern.Matches(c.KindName()) })
		if c == nil {
			hint := nearest.Hint(pattern.Text, xslices.Map(crds, (*crd.CRD).KindName))
			errs = append(errs, pattern.At.Errorf("no CRD has the kind %q%s", pattern.Text, hint))
		}
		return c
	}
	for _, pattern := range slices.Concat(settings.Typed, settings.Replaceable) {
		firstMatch(pattern)
	}
	for _, entry := range settings.Kinds {
		c := firstMatch(entry.Kind)
		if c == nil {
			continue
		}
		for _, name := range entry.Versions {
			hasIt := func(c *crd.CRD) bool {
				return entry.Kind.Matches(c.KindName()) && slices.Contains(c.Versions, name)
			}
			if !slices.ContainsFunc(crds, hasIt) {
				hint := nearest.Hint(name, c.Versions)
				errs = append(errs, entry.Kind.At.Errorf("%s has no version %s%s", c.KindName(), name, hint))
			}
		}
		hasPair := func(c *crd.CRD) bool { return appliesTo(entry, c) }
		if entry.From != "" && !slices.ContainsFunc(crds, hasPair) {
			errs = append(errs, entry.Kind.At.Errorf("%s does not go from %s to %s; name two neighbours, "+
				"the older first, of its versions: %s; or reorder them with versions:",
				c.KindName(), entry.From, entry.To, strings.Join(c.Versions, ", ")))
		}
	}
	return errors.Join(errs...)
}

// checkRules finds the rules that cannot work, and those that apply to no kind.
func checkRules(settings *config.Config, kinds []*Kind) error {
	var errs []error
	for _, entry := range settings.Kinds {
		for _, rule := range entry.Rules {
			errs = append(errs, checkRule(rule, kinds))
		}
	}
	return errors.Join(errs...)
}

func checkRule(rule *config.Rule, kinds []*Kind) error {
	var unmatched error
	applied := false
	for _, kind := range kinds {
		outcome, tried := kind.outcomes[rule]
		if outcome == nil {
			applied = applied || tried
			continue
		}
		err := rule.At.Errorf("%s: %w", kind.Name(), outcome)
		if _, invalid := errors.AsType[invalidRule](outcome); invalid {
			return err
		}
		unmatched = cmp.Or(unmatched, err)
	}
	if applied {
		return nil
	}
	return unmatched
}
