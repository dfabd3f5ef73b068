package main

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/format/lock"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/plural"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/pkg/migration/bump"
)

// advance is bump --phase.
func advance(flags *projectFlags, options bump.Options, phase string, dryRun bool) error {
	release, err := bump.Advance(options, phase)
	if err != nil {
		return err
	}
	w := flags.cmd.OutOrStdout()
	if len(release.Obstacles) > 0 {
		flags.report(finding.Of(release)...)
		fmt.Fprintf(w, "%s\n\nNothing was changed. Mend these, and run the command again.\n",
			strings.Join(release.Obstacles, "\n"))
		return nil
	}
	if !dryRun {
		if err := release.Write(); err != nil {
			return err
		}
	}
	flags.report(finding.Of(release)...)
	printRelease(w, release, phase, dryRun)
	return nil
}

func printRelease(w io.Writer, r *bump.Release, phase string, dryRun bool) {
	if len(r.Kinds)+len(r.Deleted)+len(r.Edited) == 0 {
		fmt.Fprintf(w, "The phase is %s already.\n", phase)
		return
	}
	for _, kind := range r.Kinds {
		if lock.Phase(phase) == lock.Removed {
			fmt.Fprintf(w, "%s loses every version before %s\n", kind.Name, kind.To)
		} else {
			fmt.Fprintf(w, "%s stores %s, and deprecates %s\n", kind.Name, kind.To, kind.From)
		}
	}
	deleted, edited := xslices.GroupBy(r.Deleted, filepath.Dir), xslices.GroupBy(r.Edited, filepath.Dir)
	for _, folder := range xslices.SortedSet(xslices.Map(slices.Concat(r.Deleted, r.Edited), filepath.Dir)) {
		fmt.Fprintf(w, "%s: %s deleted, %d edited\n",
			folder, plural.Count(len(deleted[folder]), "generated file"), len(edited[folder]))
	}
	if dryRun {
		fmt.Fprintln(w, "\nThis was a dry run: nothing was written.")
	} else {
		fmt.Fprintf(w, "\nThe phase is now %s. Run make generate, so that the CRDs follow, and release that.\n", phase)
	}
}
