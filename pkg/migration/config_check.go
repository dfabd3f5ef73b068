package migration

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/support/nearest"
	"github.com/convgen/convgen/internal/support/xslices"
)

// checkKinds finds the patterns and versions that name nothing. Those of a family's
// other providers are one warning, if there is anyone to warn.
func checkKinds(settings *config.Config, crds []*crd.CRD, warn func(string)) error {
	var errs []error
	var absent []config.Pattern
	firstMatch := func(pattern config.Pattern) *crd.CRD {
		c := xslices.Find(crds, func(c *crd.CRD) bool { return pattern.Matches(c.KindName()) })
		switch {
		case c != nil:
		case warn != nil && crd.IsOfAnotherProvider(pattern, crds):
			absent = append(absent, pattern)
		default:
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
	if absent != nil && errs == nil {
		warn(describeAbsent(absent, crds))
	}
	return errors.Join(errs...)
}

// describeAbsent names every group, since a misspelled one shows in no other way.
func describeAbsent(patterns []config.Pattern, crds []*crd.CRD) string {
	groups := xslices.SortedSet(xslices.Map(patterns, func(p config.Pattern) string {
		_, group, _ := strings.Cut(p.Text, ".")
		return group
	}))
	first := patterns[0]
	hint := nearest.Hint(first.Text, xslices.Map(crds, (*crd.CRD).KindName))
	return fmt.Sprintf("%s: no CRD has the kind %q%s; the config is not used for %s, where the CRDs have no kind",
		first.At, first.Text, hint, strings.Join(groups, ", "))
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
