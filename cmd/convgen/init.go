package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/convgen/convgen/internal/command/initialize"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/plural"
)

type initFlags struct {
	reporter
	write, noBuild bool
}

func initCommand() *cobra.Command {
	var flags initFlags
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Make an upjet provider use convgen",
		Long: `Make the upjet provider in this folder use convgen: edit its generate.go, config,
main and go.mod, and add the list of immutable fields and a CI workflow.
It prints the diff, and changes nothing without --write.`,
		Example: `  convgen init
  convgen init --write`,
		Args: noArguments,
		RunE: flags.run,
	}
	flags.cmd = cmd
	cmd.Flags().BoolVar(&flags.write, "write", false, "make the edits, tidy go.mod, and list the immutable fields")
	cmd.Flags().BoolVar(&flags.noBuild, "no-build", false, "with --write, only make the edits")
	flags.reportFindings(cmd, "text")
	return cmd
}

func (f *initFlags) run(cmd *cobra.Command, _ []string) error {
	adoption, err := initialize.Plan(ownVersion())
	if err != nil {
		return err
	}
	log := cmd.ErrOrStderr()
	f.report(adoption.Findings...)
	if slices.ContainsFunc(adoption.Findings, finding.Finding.IsError) {
		finding.WriteText(cmd.OutOrStdout(), finding.Error, adoption.Findings)
		fmt.Fprintln(log, "Nothing was changed. Take these steps by hand, and run init again.")
		return nil
	}
	fmt.Fprint(cmd.OutOrStdout(), adoption.Diff())
	files, commands := plural.Count(len(adoption.Files), "file"), strings.Join(adoption.Commands(), " && ")
	switch {
	case commands == "" && f.write && !f.noBuild && adoption.HasConverters():
		return f.restate(cmd, adoption)
	case commands == "":
		fmt.Fprintln(log, "The provider uses convgen already.")
		return nil
	case !f.write:
		fmt.Fprintf(log, "%s to change. With --write, init does that and runs: %s\n", files, commands)
		if adoption.HasConverters() {
			fmt.Fprintln(log, "It then turns upjet's converters into rules where it can.")
		}
		return nil
	}
	if _, err := adoption.Files.Write(); err != nil {
		return err
	}
	fmt.Fprintf(log, "%s changed.\n", files)
	if f.noBuild {
		fmt.Fprintln(log, "Before convgen bump, run:", commands)
		if adoption.HasConverters() {
			fmt.Fprintln(log, "Then run convgen init --write, to turn upjet's converters into rules.")
		}
		return nil
	}
	ctx, stop := untilStopped(cmd)
	defer stop()
	if err := adoption.Build(ctx, log); err != nil {
		return err
	}
	if err := f.restate(cmd, adoption); err != nil {
		return err
	}
	fmt.Fprintln(log, "Next, run:", adoption.Next())
	return nil
}

func (f *initFlags) restate(cmd *cobra.Command, adoption *initialize.Adoption) error {
	ctx, stop := untilStopped(cmd)
	defer stop()
	found, err := adoption.RestateConverters(ctx, cmd.ErrOrStderr())
	f.report(found...)
	finding.WriteText(cmd.OutOrStdout(), finding.Error, found)
	return err
}
