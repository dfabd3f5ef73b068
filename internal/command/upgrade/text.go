package upgrade

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/plural"
	"github.com/convgen/convgen/internal/support/xslices"
)

// mostAlike limits the names in a line, and the findings of one sort in one kind.
const mostAlike = 5

// WriteText prints the report, with its warnings apart. Kinds that stand alike share a line.
func (r Report) WriteText(w, warnings io.Writer) {
	writeFindings(warnings, "warning: ", slices.DeleteFunc(slices.Clone(r.Findings), finding.Finding.IsError))
	if r.Running != "" {
		fmt.Fprintf(w, "The Provider %s runs %s.\n", r.Provider, r.Running)
	}
	if r.Rollback {
		fmt.Fprintf(w, "%s is a rollback.\n", r.Package)
	}
	quiet := xslices.Filter(r.Kinds, func(k Kind) bool { return len(k.blockers) == 0 })
	alike := xslices.GroupBy(quiet, Kind.standing)
	for _, standing := range xslices.Unique(xslices.Map(quiet, Kind.standing)) {
		kinds := alike[standing]
		names := plural.Some(xslices.Map(kinds, func(k Kind) string { return k.Kind }), mostAlike, "kind")
		if standing == string(Installed) || standing == string(Ready) { // and so with nothing to tell
			names = plural.Count(len(kinds), "kind")
		}
		fmt.Fprintf(w, "%s (%s): %s\n", names, objectsOf(kinds...), standing)
	}
	for _, k := range r.Kinds {
		if len(k.blockers) > 0 {
			fmt.Fprintf(w, "%s (%s): %s\n", k.Kind, objectsOf(k), k.standing())
			writeFindings(w, "  ", k.blockers)
		}
	}
	writeFindings(w, "", r.blockers)
	if r.Backup != "" {
		fmt.Fprintf(w, "The backup is %s.\n", r.Backup)
	}
	if r.State != "" {
		fmt.Fprintf(w, "\n%s %s.\n", r.Package, verdicts[r.State])
	}
	if r.Next != nil && r.Next.Command != "" {
		fmt.Fprintf(w, "Next, %s:\n  %s\n", r.Next.Step, r.Next.Command)
	} else if r.Next != nil {
		fmt.Fprintf(w, "Next, %s.\n", r.Next.Step)
	}
}

var verdicts = map[State]string{
	Installed: "is installed, and nothing is left to do",
	Ready:     "is safe to install",
	ToRetire:  "needs a version retired, which --apply does",
	Blocked:   "needs a step that convgen does not take by itself",
}

func (k Kind) standing() string {
	parts := []string{strings.ReplaceAll(string(k.State), "-", " ")}
	if k.State == ToRetire {
		parts = nil
	}
	if len(k.Retired) > 0 {
		parts = append(parts, "retired "+strings.Join(k.Retired, " and "))
	}
	if len(k.ToRetire) > 0 {
		verb := " is"
		if len(k.ToRetire) > 1 {
			verb = " are"
		}
		parts = append(parts, strings.Join(k.ToRetire, " and ")+verb+" left to retire")
	}
	if k.Change != "" {
		parts = append(parts, "the package "+k.Change)
	}
	return strings.Join(parts, "; ")
}

func objectsOf(kinds ...Kind) string {
	count := 0
	for _, k := range kinds {
		count += k.Objects
	}
	return plural.Count(count, "object")
}

func writeFindings(w io.Writer, prefix string, found finding.List) {
	sortOf := func(f finding.Finding) string { return f.Kind + " " + f.Code.String() }
	alike := xslices.GroupBy(found, sortOf)
	for _, sort := range xslices.Unique(xslices.Map(found, sortOf)) {
		for i, f := range alike[sort] {
			if i == mostAlike && f.Kind != "" {
				fmt.Fprintf(w, "%sand %d more of %s; -o json has all\n", prefix, len(alike[sort])-i, f.Code)
				break
			}
			fmt.Fprintln(w, prefix+f.String())
		}
	}
}
