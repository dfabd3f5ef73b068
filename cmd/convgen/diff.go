package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/convgen/convgen/internal/command/diff"
	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/pkg/migration"
)

func diffCommand() *cobra.Command {
	var flags projectFlags
	var base string
	cmd := &cobra.Command{
		Use:   "diff",
		Short: "List the changes between versions, or between two releases",
		Long: `List the changes between each kind's versions, with the step that converts each.
With --base, list what this release changes instead, and exit 1 if it breaks a
version that users already have, or if convgen cannot tell. A break comes with
a witness: an object that the earlier release accepts and this one does not.

-o lines prints only errors and warnings, each with its file and line in the CRDs.`,
		Example: `  convgen diff
  convgen diff --base origin/main
  convgen diff --base v2.3.0 -o markdown
  convgen diff --base @cluster --crds xpkg.example.org/acme/provider-sql:v2.4.0`,
		Args: noArguments,
	}
	flags.addSources(cmd).StringVar(&base, "base", "",
		"`source` of the earlier release's CRDs: a git revision, "+anySource)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		report, err := flags.diff(base)
		if err != nil {
			return err
		}
		flags.record(report.Findings(flags.crdsForLines())...)
		switch flags.output.value {
		case "json":
			err = report.JSON(cmd.OutOrStdout())
		case "markdown":
			report.Markdown(cmd.OutOrStdout())
		case "lines":
			report.Lines(cmd.OutOrStdout(), flags.crds)
		default:
			report.Text(cmd.OutOrStdout())
		}
		return err
	}
	flags.reportFindings(cmd, "text", "json", "markdown", "lines")
	return cmd
}

// crdsForLines is nil unless JSON shows the lines, since finding those reads the CRDs again.
func (f *projectFlags) crdsForLines() []string {
	if f.asJSON {
		return f.crds
	}
	return nil
}

func (f *projectFlags) findingsOf(changes []migration.Change) finding.List {
	return diff.Findings(changes, f.crdsForLines())
}

func (f *projectFlags) diff(base string) (diff.Report, error) {
	base, err := f.basePath(base)
	if err != nil {
		return nil, err
	}
	sources := f.sources()
	settings, err := config.Load(sources.Config)
	if err == nil {
		err = diff.CheckCodes(settings)
	}
	var crds []*crd.CRD
	if err == nil && settings.Accept != nil {
		crds, _ = crd.Load(f.crds...) // planning reports any error
		settings, err = crd.ShareWithClaims(settings, crds)
	}
	if err != nil {
		return nil, err
	}
	if base == "" {
		project, err := migration.Load(sources)
		if err != nil {
			return nil, err
		}
		return diff.BetweenVersions(settings, project.Kinds...), nil
	}
	changes, err := migration.CompareRelease(base, sources)
	if errors.Is(err, crd.ErrNoRevision) && resemblesReference(base) {
		return nil, errors.Join(err, errNoReference)
	}
	if err != nil {
		return nil, err
	}
	report := diff.NewReport(changes, settings)
	unmatched := slices.DeleteFunc(report.Unmatched(settings.Accept), func(accept config.Accept) bool {
		return accept.Code != finding.CRDRemoved.String() && crd.IsOfAnotherProvider(accept.Kind, crds)
	})
	return report, f.reportUnused(unmatched, settings, sources)
}

// wholly keeps an entry that is shared with a claim only if its copy is among the given ones too.
func wholly(accepts []config.Accept, settings *config.Config) []config.Accept {
	return xslices.Filter(accepts, func(accept config.Accept) bool {
		return !slices.ContainsFunc(settings.Accept, func(other config.Accept) bool {
			return isCopy(accept, other) && !slices.Contains(accepts, other)
		})
	})
}

func isCopy(a, b config.Accept) bool {
	a.Kind.Text = b.Kind.Text
	return a == b
}

// reportUnused passes over the entries that diff needs without --base.
func (f *projectFlags) reportUnused(accepts []config.Accept, settings *config.Config, sources migration.Sources) error {
	if len(accepts) == 0 {
		return nil
	}
	catalog, err := migration.Open(sources)
	if err != nil {
		return err
	}
	for _, name := range catalog.Names() {
		if !slices.ContainsFunc(accepts, func(accept config.Accept) bool { return accept.Kind.Matches(name) }) {
			continue
		}
		kind, err := catalog.Kind(name)
		if err != nil {
			return err
		}
		accepts = diff.BetweenVersions(settings, kind).Unmatched(accepts)
	}
	accepts = wholly(accepts, settings)
	for i, accept := range accepts {
		if slices.ContainsFunc(accepts[:i], func(earlier config.Accept) bool { return isCopy(accept, earlier) }) {
			continue
		}
		unused := diff.Unused(accept, settings)
		f.report(unused)
		finding.WriteText(f.cmd.ErrOrStderr(), finding.Error, finding.List{unused})
	}
	return nil
}
