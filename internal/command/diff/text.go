// Package diff writes changes for people and for their CI.
package diff

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/plural"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/gojson"
	"github.com/convgen/convgen/pkg/migration"
)

// Text writes a summary, then what breaks and what needs a decision, and then the rest.
func (r Report) Text(w io.Writer) {
	fmt.Fprintln(w, r.summary())
	if len(r) > 0 {
		fmt.Fprintln(w, r.tally())
	}
	for _, part := range r.parts() {
		fmt.Fprintf(w, "\n%s\n", part.title)
		for _, reason := range part.distinct(func(e entry) string { return e.Warning }) {
			types := part.distinct(func(e entry) string { return onlyIf(e.Warning == reason, string(e.Change.Change)) })
			fmt.Fprintf(w, "  (%s: %s)\n", strings.Join(types, ", "), reason)
		}
		for _, section := range part.sections() {
			section.writeSection(w)
		}
	}
	if first := xslices.Find(r, func(e entry) bool { return e.Severity == finding.Error }); first.Kind != "" {
		fmt.Fprintf(w, "\nWhat is meant can go under accept: in convgen.yaml, such as\n")
		path := onlyIf(first.Path != "", ", path: "+strconv.Quote(first.Path))
		fmt.Fprintf(w, "  - {code: %s, kind: %s%s, reason: ...}\n", first.Code, first.Kind, path)
	}
}

func (r Report) writeSection(w io.Writer) {
	fmt.Fprintf(w, "  %s\n", heading(r[0].Change))
	for _, e := range r {
		what := oneLine(strings.TrimSpace(e.Path + inParentheses(finding.Join(": ", e.Step, e.Detail))))
		fmt.Fprintf(w, "    %s\n", strings.TrimSpace(fmt.Sprintf("%-15s %s", e.Change.Change, what)))
		switch {
		case e.Accepted != "":
			fmt.Fprintf(w, "      reason: %s\n", oneLine(e.Accepted))
		case e.CannotTell:
			fmt.Fprintln(w, "      cannot tell: there is neither a proof that this is safe, nor a witness")
		default:
			writeWitness(w, "      ", e.ReleaseChange)
		}
	}
	if rules := r.distinct(func(e entry) string { return e.Rule }); len(rules) > 0 {
		fmt.Fprintf(w, "    rules to paste, if they are right:\n      %s\n", strings.Join(rules, "\n      "))
	}
}

// JSON writes {"changes": [...]}.
func (r Report) JSON(w io.Writer) error {
	return gojson.Write(w, map[string]Report{"changes": append(Report{}, r...)}, "  ")
}

func (r Report) summary() string {
	if len(r) == 0 {
		return "No changes."
	}
	crds, all := r.distinct(func(e entry) string { return e.CRD }), r.bySeverity()
	unsure, accepted := len(all[mayBreak].Report), len(all[isAccepted].Report)
	return fmt.Sprintf("%s in %s: %d breaking, %s%s%s.", plural.Count(len(r), "change"), plural.Count(len(crds), "CRD"),
		len(all[breaks].Report), onlyIf(unsure > 0, fmt.Sprint(unsure, " that may break, ")),
		plural.Count(len(all[warns].Report), "warning"), onlyIf(accepted > 0, fmt.Sprint(", ", accepted, " accepted")))
}

func (r Report) tally() string {
	counts := map[migration.ChangeType]int{}
	for _, e := range r {
		counts[e.Change.Change]++
	}
	var entries []string
	for _, change := range slices.Sorted(maps.Keys(counts)) {
		entries = append(entries, fmt.Sprintf("%s %d", change, counts[change]))
	}
	return strings.Join(entries, ", ")
}

type part struct {
	title string
	Report
}

func (r Report) parts() []part {
	return slices.DeleteFunc(r.condensed().bySeverity(), func(p part) bool { return p.Report == nil })
}

const (
	breaks = iota
	mayBreak
	warns
	isAccepted
	isRoutine
)

func (r Report) bySeverity() []part {
	all := []part{
		breaks: {title: "Breaking changes"}, mayBreak: {title: "Changes that may break"}, warns: {title: "Warnings"},
		isAccepted: {title: "Accepted changes"}, isRoutine: {title: "Other changes"},
	}
	for _, e := range r {
		at := isRoutine
		switch {
		case e.Severity == finding.Error && e.CannotTell:
			at = mayBreak
		case e.Severity == finding.Error:
			at = breaks
		case e.Severity == finding.Warning:
			at = warns
		case e.Accepted != "":
			at = isAccepted
		}
		all[at].Report = append(all[at].Report, e)
	}
	return all
}

// condensed joins the warnings about spec.conversion, which a provider tends to
// have for all of its CRDs or for none.
func (r Report) condensed() Report {
	const mostListed = 3
	var others, unhooked Report
	for _, e := range r {
		if e.Change.Change == migration.NoWebhook && e.Severity == finding.Warning {
			unhooked = append(unhooked, e)
		} else {
			others = append(others, e)
		}
	}
	if len(unhooked) <= mostListed {
		return r
	}
	joined := unhooked[0]
	joined.CRD += " and " + plural.Count(len(unhooked)-1, "other CRD")
	return append(Report{joined}, others...)
}

// sections cuts a report wherever the CRD or the versions change.
func (r Report) sections() (cut []Report) {
	for i, e := range r {
		if i == 0 || e.CRD != r[i-1].CRD || e.From != r[i-1].From || e.To != r[i-1].To {
			cut = append(cut, nil)
		}
		cut[len(cut)-1] = append(cut[len(cut)-1], e)
	}
	return cut
}

func heading(c migration.Change) string {
	versions := slices.Compact([]string{c.From, c.To})
	return finding.Join(" ", c.CRD, finding.Join(" to ", versions...))
}

func inParentheses(text string) string { return onlyIf(text != "", " ("+text+")") }

// distinct returns the texts that are not empty, each once, in order.
func (r Report) distinct(text func(entry) string) []string {
	return xslices.Filter(xslices.Unique(xslices.Map(r, text)), func(t string) bool { return t != "" })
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
