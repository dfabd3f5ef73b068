package crd

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/support/xslices"
)

// offer is a composite and its claim, each as Kind.group.
type offer struct{ composite, claim string }

// ShareWithClaims returns a config in which what is said of a composite holds for its claim, and the reverse.
// The two must convert alike, since Crossplane copies the claim's spec and annotations to the composite.
func ShareWithClaims(settings *config.Config, crds []*CRD) (*config.Config, error) {
	shared := *settings
	for _, claim := range xslices.Filter(crds, (*CRD).IsClaim) {
		composite := xslices.Find(crds, func(c *CRD) bool { return c.Name == claim.XRD })
		if composite == nil {
			continue
		}
		if err := (offer{composite.KindName(), claim.KindName()}).share(&shared); err != nil {
			return nil, err
		}
	}
	return &shared, nil
}

// share puts a copy for the other kind after each entry that names only one, which keeps the rules in order.
func (o offer) share(settings *config.Config) error {
	var entries []config.Entry
	for _, entry := range settings.Kinds {
		entries = append(entries, entry)
		other := o.other(entry.Kind)
		if other == "" {
			continue
		}
		copied := config.Entry{Kind: config.Pattern{At: entry.Kind.At, Text: other}, Versions: entry.Versions}
		own, others := o.leavingOut(settings, entry, other), o.leavingOut(settings, entry, o.other(copied.Kind))
		switch {
		case others == nil:
			copied.From, copied.To, copied.Rules = entry.From, entry.To, entry.Rules
		case own != nil && !areSame(own, others):
			return entry.Kind.At.Errorf("%s and its claim %s must convert alike, but %s has other rules from %s "+
				"to %s; give them all to one of the two", o.composite, o.claim, others[0].At, entry.From, entry.To)
		}
		if copied.Rules != nil || copied.Versions != nil {
			entries = append(entries, copied)
		}
	}
	settings.Kinds = entries
	for _, accept := range settings.Accept {
		if other := o.other(accept.Kind); other != "" {
			accept.Kind.Text = other
			settings.Accept = append(slices.Clip(settings.Accept), accept)
		}
	}
	return nil
}

// other returns the kind that a pattern leaves out, or "" if it names both or neither.
func (o offer) other(pattern config.Pattern) string {
	switch composite, claim := pattern.Matches(o.composite), pattern.Matches(o.claim); {
	case composite == claim:
		return ""
	case composite:
		return o.claim
	}
	return o.composite
}

// leavingOut returns the rules for an entry's versions that leave out one kind.
func (o offer) leavingOut(settings *config.Config, like config.Entry, without string) (rules []*config.Rule) {
	for _, entry := range settings.Kinds {
		if entry.From == like.From && entry.To == like.To && o.other(entry.Kind) == without {
			rules = append(rules, entry.Rules...)
		}
	}
	return rules
}

// stampFor returns an XRD's stamp with all its rules under one of the two kinds.
// It leaves a stamp with a mistake as it is, for planning to report.
func (o offer) stampFor(kind, text string) string {
	stamped, err := config.ParseStamp(document.Position{}, text)
	isOthers := func(e config.Entry) bool { return o.other(e.Kind) == kind }
	if err != nil || !slices.ContainsFunc(stamped.Kinds, isOthers) || o.share(stamped) != nil {
		return text
	}
	isOwn := func(e config.Entry) bool { return e.From != "" && e.Kind.Matches(kind) }
	own, err := json.Marshal(config.Config{Kinds: append([]config.Entry{}, xslices.Filter(stamped.Kinds, isOwn)...)})
	if err != nil {
		return text
	}
	return document.EscapeForYAML(string(own))
}

func areSame(a, b []*config.Rule) bool {
	first, err := json.Marshal(a)
	second, otherErr := json.Marshal(b)
	return err == nil && otherErr == nil && bytes.Equal(first, second)
}
