package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/convgen/convgen/internal/command/upgrade"
	"github.com/convgen/convgen/internal/crd/xpkg"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/gojson"
	"github.com/convgen/convgen/pkg/migration/storage"
)

type upgradeFlags struct {
	projectFlags
	upgrade.Options
}

func upgradeCommand() *cobra.Command {
	var flags upgradeFlags
	cmd := &cobra.Command{
		Use:   "upgrade PACKAGE",
		Short: "Say where a cluster stands on its way to a provider's release, and what to do next",
		Long: `Say for each kind where the upgrade to a package stands, what blocks it, and the
next command. The package is a reference, an .xpkg file, a file or folder of CRDs, or -.

With --apply it also retires the versions that it safely can, after a backup. It
installs nothing, discards no value, and can be killed and run again.

Exit 0: the package is safe to install, or is installed and nothing is left to do.`,
		Example: `  convgen upgrade xpkg.example.org/acme/provider-sql:v1.2.0
  convgen upgrade xpkg.example.org/acme/provider-sql:v1.2.0 --apply`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" || isClusterSource(args[0]) {
				return seeHelp(cmd, errors.New("name one package, the release to go to"))
			}
			return nil
		},
		RunE: flags.run,
	}
	set := flags.addConfig(cmd)
	flags.addCluster(cmd)
	set.BoolVar(&flags.Apply, "apply", false, "back up the objects, and retire the versions that are safe to retire")
	set.StringVar(&flags.SaveDir, "save-dir", ".", "`folder` in which --apply makes its backup")
	set.DurationVar(&flags.Settle, "settle", time.Minute,
		"`time` that every API server gets to see a changed CRD, before --apply writes")
	set.BoolVar(&flags.SkipSecrets, "skip-secrets", false,
		"read no Secret, and so miss Helm releases and the owner references of Secrets")
	set.Float32Var(&flags.QPS, "qps", storage.DefaultQPS, "highest `number` of requests in a second")
	set.Int64Var(&flags.PageSize, "page-size", storage.DefaultPageSize, "`number` of objects to list at a time")
	flags.reportFindings(cmd, "text", "json")
	return cmd
}

func (f *upgradeFlags) run(cmd *cobra.Command, args []string) error {
	report, err := f.upgrade(cmd, args[0])
	if f.output.value != "json" {
		report.WriteText(cmd.OutOrStdout(), cmd.ErrOrStderr())
		f.record(report.Findings...)
		return err
	}
	f.report(report.Findings...)
	if report.Findings = append(finding.List{}, f.found...); err != nil {
		report.Error = err.Error()
	}
	return errors.Join(err, gojson.Write(cmd.OutOrStdout(), report, "  "))
}

func (f *upgradeFlags) upgrade(cmd *cobra.Command, source string) (upgrade.Report, error) {
	unstarted := upgrade.Report{Package: source, Kinds: []upgrade.Kind{}}
	if err := refuseEmpty(cmd, "save-dir"); err != nil {
		return unstarted, err
	}
	if isValid := f.QPS > 0 && f.PageSize > 0 && f.Settle >= 0; !isValid {
		return unstarted, errors.New("--qps and --page-size must be above 0, and --settle cannot be negative")
	}
	if err := f.fetchPackage(source); err != nil {
		return unstarted, err
	}
	config, err := f.restConfig()
	if err != nil {
		return unstarted, err
	}
	ctx, stop := untilStopped(cmd)
	defer stop()
	f.Package, f.IsReference = source, kindOf(source) == inRegistry
	f.Sources, f.Progress = f.sources(), cmd.ErrOrStderr()
	f.Shell = upgrade.Shell{
		Cluster: givenFlags(cmd, "kubeconfig", "context"), Config: givenFlags(cmd, "config"),
		Storage: givenFlags(cmd, "save-dir", "skip-secrets", "qps", "page-size"), Own: givenFlags(cmd, "settle"),
	}
	return upgrade.Run(ctx, config, f.Options)
}

func (f *upgradeFlags) fetchPackage(source string) error {
	if _, missing := os.Stat(source); missing != nil && kindOf(source) == onDisk {
		return fmt.Errorf("%s: no such file or folder; a package needs a registry's host and a tag or digest, "+
			"and no scheme, as in %s", source, xpkg.Example)
	}
	path, err := f.crdPath(source)
	f.crds = []string{path}
	return err
}

// givenFlags returns those that the user gave, as words of a command. It makes
// paths absolute, since the command that moves manifests is run in their folder.
func givenFlags(cmd *cobra.Command, names ...string) (words []string) {
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return !cmd.Flags().Changed(name) }) {
		value := cmd.Flags().Lookup(name).Value.String()
		if path, err := filepath.Abs(value); err == nil && value != "" && (name == "kubeconfig" || name == "config") {
			value = path
		}
		words = append(words, "--"+name+"="+value)
	}
	return words
}
