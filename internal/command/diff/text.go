// Package diff writes changes for people and for their CI.
package diff

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/plural"
	"github.com/convgen/convgen/internal/tree/gojson"
	"github.com/convgen/convgen/pkg/migration"
)

// Text writes a summary, then what breaks and what needs a decision, and then the rest.
func Text(w io.Writer, changes []migration.Change) {
	fmt.Fprintln(w, summary(changes))
	if len(changes) > 0 {
		fmt.Fprintln(w, tally(changes))
	}
	for _, part := range parts(changes) {
		fmt.Fprintf(w, "\n%s\n", part.title)
		for _, reason := range distinct(part.changes, func(c migration.Change) string { return c.Warning }) {
			types := distinct(part.changes, func(c migration.Change) string {
				return onlyIf(c.Warning == reason, string(c.Change))
			})
			fmt.Fprintf(w, "  (%s: %s)\n", strings.Join(types, ", "), reason)
		}
		for _, section := range sections(part.changes) {
			fmt.Fprintf(w, "  %s\n", heading(section[0]))
			for _, c := range section {
				what := oneLine(strings.TrimSpace(c.Path + inParentheses(finding.Join(": ", c.Step, c.Detail))))
				fmt.Fprintf(w, "    %s\n", strings.TrimSpace(fmt.Sprintf("%-15s %s", c.Change, what)))
			}
			if rules := distinct(section, func(c migration.Change) string { return c.Rule }); len(rules) > 0 {
				fmt.Fprintf(w, "    rules to paste, if they are right:\n      %s\n", strings.Join(rules, "\n      "))
			}
		}
	}
}

// JSON writes {"changes": [...]}.
func JSON(w io.Writer, changes []migration.Change) error {
	return gojson.Write(w, map[string][]migration.Change{"changes": append([]migration.Change{}, changes...)}, "  ")
}

func summary(changes []migration.Change) string {
	if len(changes) == 0 {
		return "No changes."
	}
	crds, all := distinct(changes, func(c migration.Change) string { return c.CRD }), bySeverity(changes)
	return fmt.Sprintf("%s in %s: %d breaking, %s.", plural.Count(len(changes), "change"),
		plural.Count(len(crds), "CRD"), len(all[0].changes), plural.Count(len(all[1].changes), "warning"))
}

func tally(changes []migration.Change) string {
	counts := map[migration.ChangeType]int{}
	for _, c := range changes {
		counts[c.Change]++
	}
	var entries []string
	for _, change := range slices.Sorted(maps.Keys(counts)) {
		entries = append(entries, fmt.Sprintf("%s %d", change, counts[change]))
	}
	return strings.Join(entries, ", ")
}

type part struct {
	title   string
	changes []migration.Change
}

func parts(changes []migration.Change) []part {
	return slices.DeleteFunc(bySeverity(condensed(changes)), func(p part) bool { return p.changes == nil })
}

func bySeverity(changes []migration.Change) []part {
	all := []part{{title: "Breaking changes"}, {title: "Warnings"}, {title: "Other changes"}}
	for _, c := range changes {
		at := 2
		if c.Breaking {
			at = 0
		} else if c.Warning != "" {
			at = 1
		}
		all[at].changes = append(all[at].changes, c)
	}
	return all
}

// condensed joins the warnings about spec.conversion, which a provider tends to
// have for all of its CRDs or for none.
func condensed(changes []migration.Change) []migration.Change {
	const mostListed = 3
	var others, unhooked []migration.Change
	for _, c := range changes {
		if c.Change == migration.NoWebhook && !c.Breaking {
			unhooked = append(unhooked, c)
		} else {
			others = append(others, c)
		}
	}
	if len(unhooked) <= mostListed {
		return changes
	}
	joined := unhooked[0]
	joined.CRD += " and " + plural.Count(len(unhooked)-1, "other CRD")
	return append([]migration.Change{joined}, others...)
}

// sections cuts changes wherever the CRD or the versions change.
func sections(changes []migration.Change) (cut [][]migration.Change) {
	for i, c := range changes {
		if i == 0 || c.CRD != changes[i-1].CRD || c.From != changes[i-1].From || c.To != changes[i-1].To {
			cut = append(cut, nil)
		}
		cut[len(cut)-1] = append(cut[len(cut)-1], c)
	}
	return cut
}

func heading(c migration.Change) string {
	versions := slices.Compact([]string{c.From, c.To})
	return finding.Join(" ", c.CRD, finding.Join(" to ", versions...))
}

func inParentheses(text string) string { return onlyIf(text != "", " ("+text+")") }

// distinct returns the texts that are not empty, each once, in order.
func distinct(changes []migration.Change, text func(migration.Change) string) (texts []string) {
	seen := map[string]bool{"": true}
	for _, c := range changes {
		if t := text(c); !seen[t] {
			texts, seen[t] = append(texts, t), true
		}
	}
	return texts
}

func onlyIf(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// oneLine keeps a schema's text from breaking lines or steering a terminal.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
