package main

import (
	"github.com/spf13/cobra"

	"github.com/convgen/convgen/internal/command/diff"
	"github.com/convgen/convgen/internal/model/finding"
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
version that users already have.

-o lines prints only errors and warnings, each with its file and line in the CRDs.`,
		Example: `  convgen diff
  convgen diff --base origin/main
  convgen diff --base v2.3.0 -o markdown`,
		Args: noArguments,
	}
	flags.add(cmd).StringVar(&base, "base", "", "the earlier release's CRDs: a `path`, or a git revision")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		changes, err := findChanges(flags.sources(), base)
		if err != nil {
			return err
		}
		flags.record(flags.findingsOf(changes)...)
		switch flags.output.value {
		case "json":
			err = diff.JSON(cmd.OutOrStdout(), changes)
		case "markdown":
			diff.Markdown(cmd.OutOrStdout(), changes)
		case "lines":
			diff.Lines(cmd.OutOrStdout(), changes, flags.crds)
		default:
			diff.Text(cmd.OutOrStdout(), changes)
		}
		return err
	}
	flags.reportFindings(cmd, "text", "json", "markdown", "lines")
	return cmd
}

// findingsOf gives kinds and lines only where JSON shows them, since that reads the CRDs again.
func (f *projectFlags) findingsOf(changes []migration.Change) finding.List {
	if f.asJSON {
		return diff.Findings(changes, f.crds)
	}
	return diff.Findings(changes, nil)
}

func findChanges(sources migration.Sources, base string) ([]migration.Change, error) {
	if base != "" {
		return migration.ChangesSince(base, sources)
	}
	project, err := migration.Load(sources)
	if err != nil {
		return nil, err
	}
	return project.Changes(), nil
}
