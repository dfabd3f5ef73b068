package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/pkg/migration/storage"
)

type storageFlags struct {
	projectFlags
	storage.Options
	safeguards storage.Safeguards
	all        bool
}

type storageJob func(storage.Safeguards, context.Context, *rest.Config, storage.Options) (storage.Report, error)

func storageCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "storage",
		Short: "Examine or rewrite the objects in a cluster",
		Example: `  convgen storage check --all --crds new-release/crds
  convgen storage migrate --group aws.upbound.io --retire v1beta1`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("say check or migrate; see convgen storage --help")
		},
	}
	cmd.AddCommand(storageCheckCommand(), storageMigrateCommand())
	return cmd
}

func storageCheckCommand() *cobra.Command {
	var flags storageFlags
	cmd := &cobra.Command{
		Use:   "check [CRD...]",
		Short: "Find what an upgrade, or the removal of a version, would break",
		Long: `Find what an upgrade, or the removal of a version, would break. It only reads.
Before an upgrade, give it the new release's CRDs.`,
		Example: `  convgen storage check --all --crds new-release/crds
  convgen storage check instances.rds.aws.upbound.io --retire v1beta1`,
		RunE: func(cmd *cobra.Command, names []string) error {
			return flags.run(cmd, names, storage.Safeguards.Check)
		},
	}
	flags.add(cmd, "also find what still depends on this `version`")
	cmd.Flags().StringVar(&flags.safeguards.Manifests, "manifests", "",
		"`path` of the manifests as they are applied, or -, to find values that linger")
	return cmd
}

func storageMigrateCommand() *cobra.Command {
	var flags storageFlags
	cmd := &cobra.Command{
		Use:   "migrate [CRD...]",
		Short: "Store every object in its CRD's storage version",
		Long: `Store every object in its CRD's storage version, and then trim
status.storedVersions. It can be killed and run again.`,
		Example: `  convgen storage migrate --group aws.upbound.io --dry-run
  convgen storage migrate instances.rds.aws.upbound.io --retire v1beta1`,
		RunE: func(cmd *cobra.Command, names []string) error {
			return flags.run(cmd, names, storage.Safeguards.Migrate)
		},
	}
	flags.add(cmd, "also carry over this `version`'s managedFields and owner references, and discard its records")
	cmd.Flags().BoolVar(&flags.DryRun, "dry-run", false, "have the API server try each write, and store nothing")
	cmd.Flags().BoolVar(&flags.safeguards.AllowLoss, "allow-loss", false,
		"discard spec values that the storage version cannot keep, after saving them to a file")
	cmd.Flags().StringVar(&flags.safeguards.SaveDir, "save-dir", ".", "`folder` in which --allow-loss makes its file")
	return cmd
}

func (f *storageFlags) add(cmd *cobra.Command, retireUsage string) {
	set := f.addConfig(cmd)
	set.BoolVar(&f.all, "all", false, "take every CRD that has several versions")
	set.StringVar(&f.Group, "group", "", "take those in this API `group` and its subgroups")
	set.StringVar(&f.Retire, "retire", "", retireUsage)
	set.BoolVar(&f.safeguards.SkipSecrets, "skip-secrets", false,
		"read no Secret, and so miss Helm releases and the owner references of Secrets")
	set.StringArrayVar(&f.crds, "crds", nil,
		"`source` of CRDs: a file, a folder, a package's reference or -; may repeat (default the cluster's)")
	f.addCluster(cmd)
	set.Float32Var(&f.QPS, "qps", storage.DefaultQPS, "highest `number` of requests in a second")
	set.Int64Var(&f.PageSize, "page-size", storage.DefaultPageSize, "`number` of objects to list at a time")
	f.reportFindings(cmd, "text")
}

func (f *storageFlags) run(cmd *cobra.Command, names []string, job storageJob) error {
	// An unset shell variable must not choose more of the cluster.
	if err := refuseEmpty(cmd, "group", "retire", "save-dir", "manifests"); err != nil {
		return err
	}
	if (len(names) > 0) == (f.all || f.Group != "") {
		return errors.New("either name CRDs, or give --all or --group")
	}
	if slices.Contains(f.crds, "-") && f.safeguards.Manifests == "-" {
		return errors.New("--crds and --manifests cannot both read stdin; give one a file")
	}
	if arePositive := f.QPS > 0 && f.PageSize > 0; !arePositive {
		return errors.New("--qps and --page-size must be above 0")
	}
	if err := f.leaveClusterToStorage(); err != nil {
		return err
	}
	config, err := f.restConfig()
	if err == nil {
		err = f.fetchCRDs()
	}
	if err != nil {
		return err
	}
	ctx, stop := untilStopped(cmd)
	defer stop()
	f.Names, f.Sources, f.Progress = names, f.sources(), cmd.ErrOrStderr()
	var found finding.List
	report, err := job(f.safeguards, finding.WithList(ctx, &found), config, f.Options)
	f.report(found...)
	finding.WriteText(cmd.OutOrStdout(), finding.Error, found)
	for _, line := range report.Summary {
		fmt.Fprintln(cmd.OutOrStdout(), line)
	}
	if err == nil && len(report.Findings)+len(report.Summary) == 0 {
		f.warn(finding.NothingToDo, "none of the chosen CRDs has several versions, so there was nothing to do")
	}
	return err
}
