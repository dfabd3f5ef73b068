package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/convgen/convgen/internal/format/lock"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/plural"
	"github.com/convgen/convgen/pkg/migration/bump"
)

func pruneCommand() *cobra.Command {
	var flags projectFlags
	var options bump.PruneOptions
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Apply the lock to the Go types that upjet has just written",
		Long: `Apply the lock, and only the lock, to the Go types and markers that upjet has
just written. Run it before controller-gen.`,
		Example: "  convgen prune --apis apis --lock config/convgen.lock --immutable config/immutable.yaml",
		Args:    noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			options.Config = flags.sources().Config
			if err := findLock(cmd, &options.Lock); err != nil {
				return err
			}
			pruning, err := bump.Prune(options)
			if err != nil {
				return err
			}
			written, err := pruning.Write()
			if err != nil {
				return err
			}
			flags.report(finding.Of(pruning)...)
			for _, kind := range pruning.Candidates {
				fmt.Fprintf(cmd.OutOrStdout(), "candidate for the next bump: %s %s: %s\n",
					kind.Name, kind.From, strings.Join(kind.Removed, ", "))
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s pruned in %s\n",
				plural.Count(pruning.Fields, "field"), plural.Count(len(written), "file"))
			return nil
		},
	}
	set := flags.addConfig(cmd)
	set.StringVar(&options.APIs, "apis", "apis", "`folder` of the Go API types")
	set.StringVar(&options.Lock, "lock", lock.DefaultFile, lockUsage)
	set.StringVar(&options.Immutable, "immutable", "",
		"`file` of immutable fields, to report candidates for the next bump")
	flags.reportFindings(cmd, "text")
	return cmd
}
