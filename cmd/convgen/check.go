package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/convgen/convgen/internal/command/check"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/file/fileset"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/pkg/migration"
)

type checkFlags struct {
	projectFlags
	check.Options
	objects []string
	junit   string
}

func checkCommand() *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Test the laws of conversion on random and real objects",
		Example: `  convgen check --runs 1000
  convgen check --objects examples --junit report.xml`,
		Args: noArguments,
		RunE: flags.run,
	}
	set := flags.addSources(cmd)
	set.IntVar(&flags.Runs, "runs", 100, "`number` of random objects for each kind")
	set.Uint64Var(&flags.Seed, "seed", 1, "`number` that decides the random objects")
	set.StringVar(&flags.Kind, "kind", "", "check only this `Kind.group`; * stands for any text")
	set.StringArrayVar(&flags.objects, "objects", nil, "`path` of a file or folder of real objects; may repeat")
	set.StringVar(&flags.junit, "junit", "", "`file` to write a JUnit report to")
	flags.reportFindings(cmd, "text")
	return cmd
}

func (f *checkFlags) run(cmd *cobra.Command, _ []string) error {
	if f.Runs < 0 {
		return errors.New("--runs is negative; give 0 or more")
	}
	project, err := migration.Load(f.sources())
	if err != nil {
		return err
	}
	f.Objects, err = document.LoadAll(f.objects, cmd.InOrStdin())
	if err != nil {
		return err
	}
	f.Progress = cmd.ErrOrStderr()
	report := check.Report{Seed: f.Seed, Command: []string{"convgen", "check"}}
	for _, source := range f.given {
		report.Command = append(report.Command, "--crds", source)
	}
	for _, name := range []string{"config", "kubeconfig", "context"} {
		if flag := cmd.Flags().Lookup(name); flag.Changed {
			report.Command = append(report.Command, "--"+name, flag.Value.String())
		}
	}
	report.Results, err = check.Run(project, project.Converter(), f.Options)
	if err != nil {
		return err
	}
	if len(f.objects) > 0 && !slices.ContainsFunc(report.Results, func(r check.Result) bool { return r.Real > 0 }) {
		f.warn(finding.NothingToDo, "none of the --objects is of a kind and version that converts, so none was checked")
	}
	f.report(report.Findings()...)
	report.WriteText(cmd.OutOrStdout())
	if f.junit == "" {
		return nil
	}
	text, err := report.JUnit()
	if err == nil {
		_, err = fileset.Set{f.junit: text}.Write()
	}
	return err
}
