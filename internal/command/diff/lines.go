package diff

import (
	"cmp"
	"fmt"
	"io"

	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/pkg/migration"
)

const (
	breakingAdvice   = "this breaks users of the earlier release; undo it, or make the change in a new version"
	cannotTellAdvice = "cannot tell whether this breaks users of the earlier release; if not, accept it in convgen.yaml"
)

func (r Report) reportable() Report {
	return xslices.Filter(r, func(e entry) bool { return e.Severity != "" })
}

// Findings returns what breaks and what needs a decision. Lines come from the CRDs at the paths, if any.
func (r Report) Findings(crdPaths []string) (findings finding.List) {
	r = r.reportable()
	if len(r) == 0 {
		return nil
	}
	places := newLocator(crdPaths)
	for _, e := range r {
		advice := cmp.Or(e.Warning, onlyIf(e.CannotTell, cannotTellAdvice), breakingAdvice)
		what := string(e.Change.Change) + inParentheses(e.Detail)
		f := e.Code.Atf(places.place(e.ReleaseChange), "%s: %s", what, advice)
		f.Severity = e.Severity
		findings = append(findings, f)
	}
	return findings
}

// Lines writes the findings as compilers do, for editors and CI, with any witness or rule to paste under each.
func (r Report) Lines(w io.Writer, crdPaths []string) {
	r = r.reportable().condensed()
	shown := map[string]bool{}
	for i, f := range r.Findings(crdPaths) {
		fmt.Fprintln(w, oneLine(f.Diagnostic()))
		writeWitness(w, "    ", r[i].ReleaseChange)
		if rule := r[i].Rule; rule != "" && !shown[f.Subject+rule] {
			shown[f.Subject+rule] = true
			fmt.Fprintf(w, "    %s\n", oneLine(rule))
		}
	}
}

// Findings is [Report.Findings] where the config has no say.
func Findings(changes []migration.Change, crdPaths []string) finding.List {
	return reportOn("", changes, new(config.Config)).Findings(crdPaths)
}

// Lines is [Report.Lines] where the config has no say.
func Lines(w io.Writer, changes []migration.Change, crdPaths []string) {
	reportOn("", changes, new(config.Config)).Lines(w, crdPaths)
}
