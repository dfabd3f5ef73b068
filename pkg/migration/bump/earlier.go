package bump

import (
	"slices"

	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/plural"
)

// hooked warns of the bumped kinds that keep upjet's converters, in which storage migrate retires nothing.
func hooked(bumps []*kindBump, settings *config.Config) finding.List {
	isHook := func(rule *config.Rule) bool { return rule.Hook == step.UpjetHook }
	var kinds []string
	var at finding.Place
	for _, b := range bumps {
		for _, entry := range settings.Kinds {
			if entry.Kind.Matches(b.Kind) && slices.ContainsFunc(entry.Rules, isHook) {
				kinds, at = append(kinds, b.Kind), finding.Place{File: entry.Kind.At.File}
				break
			}
		}
	}
	if kinds == nil {
		return nil
	}
	return finding.List{finding.NeedsHook.At(at,
		"users can retire no version of "+plural.Some(kinds, 3, "kind")+", because of the hook "+step.UpjetHook,
		"before the phase removed, restate the converters as rules, or remove their older version").AsWarning()}
}
