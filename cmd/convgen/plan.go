package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/convgen/convgen/internal/command/plan"
)

func planCommand() *cobra.Command {
	var flags projectFlags
	var options plan.Options
	cmd := &cobra.Command{
		Use:   "plan OLD NEW",
		Short: "Say which changes to manifests update a resource, and which replace it",
		Long: `Compare two files or folders of manifests, in any API versions; - is stdin.
Exit 1 if a change takes a replacement or may, or an object needs the provider's hook.`,
		Example: `  convgen plan old.yaml new.yaml
  git show main:db.yaml | convgen plan - db.yaml --objects live.yaml -o json`,
		Args: twoPaths,
	}
	set := flags.addSources(cmd)
	set.StringVar(&options.Immutable, "immutable", "",
		"`file` of each kind's immutable fields (default what is stamped into the CRDs)")
	set.StringArrayVar(&options.Objects, "objects", nil, "`path` of a file or folder of live objects; may repeat")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options.Sources, options.Old, options.New, options.Stdin = flags.sources(), args[0], args[1], cmd.InOrStdin()
		result, err := plan.Make(options)
		if err != nil {
			return err
		}
		flags.record(slices.Concat(result.Notices, result.Replacements())...)
		for _, f := range result.Notices { // text calls an object that is left out a warning too
			fmt.Fprintln(cmd.ErrOrStderr(), "warning:", f)
		}
		if flags.output.value == "json" {
			return result.WriteJSON(cmd.OutOrStdout())
		}
		return result.WriteText(cmd.OutOrStdout())
	}
	flags.reportFindings(cmd, "text", "json")
	return cmd
}
