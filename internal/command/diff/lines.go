package diff

import (
	"cmp"
	"fmt"
	"io"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/pkg/migration"
)

const breakingAdvice = "this breaks users of the earlier release; undo it, or make the change in a new version"

func reportable(changes []migration.Change) []migration.Change {
	return xslices.Filter(changes, func(c migration.Change) bool { return c.Breaking || c.Warning != "" })
}

// Findings returns what breaks and what needs a decision. Kinds and lines come from the CRDs at the paths, if any.
func Findings(changes []migration.Change, crdPaths []string) (findings finding.List) {
	changes = reportable(changes)
	if len(changes) == 0 {
		return nil
	}
	places := newLocator(crdPaths)
	for _, c := range changes {
		what := string(c.Change) + inParentheses(c.Detail)
		f := codeOf(c).Atf(places.place(c), "%s: %s", what, cmp.Or(c.Warning, breakingAdvice))
		if !c.Breaking {
			f = f.AsWarning()
		}
		findings = append(findings, f)
	}
	return findings
}

var codes = map[migration.ChangeType]finding.Code{
	migration.Removed:        finding.FieldRemoved,
	migration.ListToObject:   finding.TypeChanged,
	migration.ObjectToList:   finding.TypeChanged,
	migration.TypeChanged:    finding.TypeChanged,
	migration.NewlyRequired:  finding.NewlyRequired,
	migration.EnumNarrowed:   finding.EnumNarrowed,
	migration.PatternChanged: finding.PatternChanged,
	migration.NoWebhook:      finding.NoWebhook,
	migration.CRDRemoved:     finding.CRDRemoved,
	migration.NamesChanged:   finding.NamesChanged,
	migration.VersionRemoved: finding.VersionRemoved,
	migration.VersionAdded:   finding.VersionBetween,
	migration.StorageChanged: finding.RollbackBlocked,
}

func codeOf(c migration.Change) finding.Code {
	switch {
	case c.Change == migration.ValuesChanged && c.Path == "spec.managementPolicy":
		return finding.UnclearPolicy
	case !c.Breaking && c.Step != "":
		return finding.NoEffect
	case !c.Breaking && c.Change == migration.TypeChanged:
		return finding.NullDefaulted
	}
	return cmp.Or(codes[c.Change], finding.UnknownChange)
}

// Lines writes the findings as compilers do, for editors and CI, with any rule to paste under each.
func Lines(w io.Writer, changes []migration.Change, crdPaths []string) {
	changes = condensed(reportable(changes))
	shown := map[string]bool{}
	for i, f := range Findings(changes, crdPaths) {
		fmt.Fprintln(w, oneLine(f.Diagnostic()))
		if rule := changes[i].Rule; rule != "" && !shown[f.Subject+rule] {
			shown[f.Subject+rule] = true
			fmt.Fprintf(w, "    %s\n", oneLine(rule))
		}
	}
}
