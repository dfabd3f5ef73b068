package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/format/lock"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/plural"
	"github.com/convgen/convgen/pkg/migration/bump"
)

func bumpCommand() *cobra.Command {
	var flags projectFlags
	var dryRun bool
	var phase string
	options := bump.Options{Source: "."}
	cmd := &cobra.Command{
		Use:   "bump",
		Short: "Add the next version, without the immutable fields in initProvider",
		Long: `Decide once which immutable fields leave initProvider. Write that to the lock,
and add the next version to the CRDs: served, and not yet stored.

With --phase, take the lock to the next release instead: stored, and then
removed, which also deletes the old version's Go files.`,
		Example: `  convgen bump --dry-run
  convgen bump
  convgen bump --phase stored`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			options.CRDs, options.Config = flags.crds, flags.sources().Config
			if _, err := os.Stat(options.APIs); err != nil && !cmd.Flags().Changed("apis") {
				options.APIs = ""
			}
			if err := findLock(cmd, &options.Lock); err != nil {
				return err
			}
			if _, err := os.Stat(lock.Journal(options.Lock)); err == nil && dryRun {
				return errors.New("an earlier bump was interrupted; run it again, without --dry-run")
			}
			if cmd.Flags().Changed("phase") {
				return advance(&flags, options, phase, dryRun)
			}
			findImmutable(cmd, &options)
			decision, err := bump.Decide(options)
			if err != nil || len(decision.Kinds) == 0 {
				err = cmp.Or(refuseXRDs(options.CRDs), err)
			}
			if err == nil && !dryRun {
				err = decision.Write()
			}
			if err != nil {
				return err
			}
			found, warnings := finding.Of(decision), len(decision.Warnings)
			flags.report(found[:warnings]...)
			flags.record(found[warnings:]...) // the mentions
			printDecision(cmd.OutOrStdout(), decision, dryRun)
			return nil
		},
	}
	set := flags.add(cmd)
	set.StringVar(&options.Immutable, "immutable", "",
		"`file` of each kind's immutable fields (default "+immutableFile+" beside the lock)")
	set.BoolVar(&options.TrustDescriptions, "trust-descriptions", false,
		"also take a field as immutable if its description says so")
	set.StringVar(&options.To, "to", "", "the new `version` (default the one after each kind's newest)")
	set.StringVar(&phase, "phase", "", "add no version, and move the lock to this `phase`: served, stored or removed")
	cmd.MarkFlagsMutuallyExclusive("phase", "to")
	cmd.MarkFlagsMutuallyExclusive("phase", "trust-descriptions")
	set.BoolVar(&dryRun, "dry-run", false, "report, and write nothing")
	set.StringVar(&options.Lock, "lock", lock.DefaultFile, lockUsage)
	set.StringVar(&options.APIs, "apis", "apis",
		"`folder` of the Go API types, to find hand-written uses of the old ones")
	flags.reportFindings(cmd, "text")
	return cmd
}

// refuseXRDs explains a bump that had nothing else to work on.
func refuseXRDs(paths []string) error {
	crds, _ := crd.Load(paths...) // the bump has met any error
	if len(crds) == 0 || slices.ContainsFunc(crds, func(c *crd.CRD) bool { return !c.InXRD }) {
		return nil
	}
	return crds[0].Errorf("%s is an XRD, and bump only takes fields out of a managed resource's initProvider; "+
		"add the version to the XRD by hand, and run convgen diff", crds[0].XRD)
}

func printDecision(w io.Writer, d *bump.Decision, dryRun bool) {
	if len(d.Kinds) == 0 {
		isGap := func(f finding.Finding) bool { return f.Code == finding.ImmutableUnknown }
		if slices.ContainsFunc(finding.Of(d), isGap) {
			fmt.Fprintln(w, "No field that is known to be immutable is left in initProvider, but others may be.")
		} else {
			fmt.Fprintln(w, "Nothing to remove.")
		}
		return
	}
	fields, inferred := 0, 0
	for _, kind := range d.Kinds {
		paths := slices.Clone(kind.Removed)
		for i, path := range paths {
			if slices.Contains(kind.Inferred, path) {
				paths[i] += " (inferred)"
			}
		}
		fmt.Fprintf(w, "%s %s to %s: %s\n", kind.Name, kind.From, kind.To, strings.Join(paths, ", "))
		fields, inferred = fields+len(kind.Removed), inferred+len(kind.Inferred)
	}
	if len(d.Mentions) > 0 {
		fmt.Fprintf(w, "\nThis Go code names an old type. It still compiles, and silently stops matching:\n  %s\n",
			strings.Join(d.Mentions, "\n  "))
	}
	fmt.Fprintf(w, "\n%s, %s removed from initProvider",
		plural.Count(len(d.Kinds), "kind"), plural.Count(fields, "field"))
	if inferred > 0 {
		fmt.Fprintf(w, ", %d of them inferred from descriptions", inferred)
	}
	size := func(s bump.Size) string { return fmt.Sprintf("%d lines (%d bytes)", s.Lines, s.Bytes) }
	fmt.Fprintf(w, ".\nTheir CRDs: %s before, %s now, %s once the old versions go.\n",
		size(d.Before), size(d.Now), size(d.Later))
	if dryRun {
		fmt.Fprintln(w, "This was a dry run: nothing was written.")
	}
}
