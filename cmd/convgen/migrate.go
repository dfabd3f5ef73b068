package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/pkg/migration"
	"github.com/convgen/convgen/pkg/migration/manifest"
)

type migrateFlags struct {
	projectFlags
	manifest.Options
	write, check bool
	out          string
}

func migrateCommand() *cobra.Command {
	var flags migrateFlags
	cmd := &cobra.Command{
		Use:   "migrate PATH...",
		Short: "Rewrite manifests and Compositions for newer versions",
		Long: `Rewrite manifests and Compositions for newer versions, changing only what must
change. It prints a unified diff, or for - the new text. Findings go to standard error.

To cross several releases, give --crds for each, the oldest first.`,
		Example: `  convgen migrate --crds crds.yaml clusters/
  convgen migrate --crds crds.yaml --objects live.yaml --write clusters/
  convgen migrate --crds v1/crds --crds v2/crds --crds v3/crds clusters/
  convgen migrate --crds crds.yaml --objects live.yaml --namespaced team-a --write clusters/`,
		Args: somePaths,
		RunE: flags.run,
	}
	set := flags.addSources(cmd)
	set.StringVar(&flags.To, "to", "", "target `version` (default each kind's newest served one)")
	set.BoolVar(&flags.write, "write", false, "write the files in place")
	set.StringVar(&flags.out, "out", "", "write copies into this `folder`")
	set.BoolVar(&flags.check, "check", false, "exit 1 if anything is left to migrate")
	set.BoolVar(&flags.AllowLoss, "allow-loss", false, "drop values that the target cannot hold")
	set.StringArrayVar(&flags.Objects, "objects", nil,
		"`path` of live objects, as kubectl get -o yaml prints them; may repeat")
	set.StringArrayVar(&flags.Exclude, "exclude", nil,
		"leave out the files and folders that this `pattern` matches, as in a .gitignore; may repeat")
	set.StringArrayVar(&flags.Values, "values", nil, "`file` of values to prove Helm charts with; may repeat")
	set.StringVar(&flags.Namespace, "namespaced", "",
		"add a counterpart of each cluster-scoped resource in this `namespace`, and make the old one observe-only")
	set.BoolVar(&flags.RemoveOld, "remove-old", false,
		"with --namespaced: remove the old documents, once their counterparts have taken over")
	flags.reportFindings(cmd, "text")
	return cmd
}

func (f *migrateFlags) run(cmd *cobra.Command, paths []string) error {
	if f.write && (f.check || f.out != "") || f.check && f.out != "" {
		return errors.New("give only one of --write, --out and --check")
	}
	isFilter := slices.Contains(paths, "-")
	if isFilter && (len(paths) > 1 || f.write || f.out != "") {
		return errors.New("with - the new text is printed; name no other path, and leave out --write and --out")
	}
	if err := refuseEmpty(cmd, "to", "namespaced"); err != nil {
		return err
	}
	catalog, err := migration.OpenReleases(f.sources())
	if err != nil {
		return err
	}
	f.Stdin = cmd.InOrStdin()
	result, err := manifest.MigrateEach(catalog, paths, f.Options, func(file *manifest.File) (keep bool, err error) {
		if isFilter || f.write || f.out != "" {
			return !f.write || file.Changes(), nil
		}
		if file.Changes() {
			_, err = io.WriteString(cmd.OutOrStdout(), file.Diff())
		}
		return false, err
	})
	if err != nil {
		return err
	}
	if err := f.deliver(cmd, result, isFilter); err != nil {
		return err
	}
	var found finding.List
	for _, file := range result.Files {
		found = append(found, finding.Of(file)...)
		if f.check && file.Changes() {
			f.record(finding.Outdated.At(finding.Place{File: file.Path}, "it is left to migrate", "run with --write"))
		}
	}
	f.report(found...)
	finding.WriteText(cmd.ErrOrStderr(), finding.Error, found)
	fmt.Fprint(cmd.ErrOrStderr(), result.Summary())
	return errors.Join(result.Faults...)
}

func (f *migrateFlags) deliver(cmd *cobra.Command, result *manifest.Result, isFilter bool) (err error) {
	switch {
	case isFilter:
		_, err = cmd.OutOrStdout().Write(result.Files[0].After)
		return err
	case f.write:
		err = result.Write()
	case f.out != "":
		err = result.WriteCopies(f.out)
	default:
		return nil // the diff is printed
	}
	for _, file := range result.Files {
		if err == nil && file.Changes() {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), file.Path)
		}
	}
	return err
}
