package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/convgen/convgen/internal/command/diff"
	"github.com/convgen/convgen/internal/command/generate"
	"github.com/convgen/convgen/internal/command/generate/stamp"
	"github.com/convgen/convgen/internal/file/fileset"
	"github.com/convgen/convgen/internal/file/goapi"
	"github.com/convgen/convgen/internal/model/declared"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/plural"
	"github.com/convgen/convgen/pkg/migration"
)

type generateFlags struct {
	projectFlags
	generate.Options
	immutable, service, caBundle string
	stamp, verify, strict        bool
	address                      stamp.Address
}

func generateCommand() *cobra.Command {
	var flags generateFlags
	cmd := &cobra.Command{
		Use:   "generate",
		Short: "Write the conversions, their webhook and their tests as Go code",
		Long: `Write the conversions, their webhook and their tests as Go code.
With --stamp, XRDs alone and no --out, write no Go: convgen serve is their webhook.`,
		Example: `  convgen generate --out internal/conversions --apis apis --stamp
  convgen generate --out internal/conversions --apis apis --stamp --verify
  convgen generate --crds xrds --stamp --ca-bundle ca.crt`,
		Args: noArguments,
		RunE: flags.run,
	}
	set := flags.add(cmd)
	set.StringVar(&flags.Out, "out", "internal/conversions", "`folder` of the generated package")
	set.StringVar(&flags.APIs, "apis", "", "`folder` of the Go API types; adds typed functions")
	set.StringVar(&flags.HeaderFile, "header-file", "", "`file` with a comment to start each Go file")
	set.StringVar(&flags.immutable, "immutable", "", "`file` of each kind's immutable fields, for replacement")
	set.BoolVar(&flags.stamp, "stamp", false,
		"write the webhook setting, the rules, the immutable fields and the policy Replace into the CRDs")
	set.StringVar(&flags.service, "service", "",
		"the webhook's Service to stamp, as `namespace/name` (default for an XRD crossplane-system/convgen)")
	set.StringVar(&flags.caBundle, "ca-bundle", "", "PEM `file` of the webhook's CA, to stamp")
	set.BoolVar(&flags.verify, "verify", false, "write nothing, and exit 1 if a file is stale")
	set.BoolVar(&flags.strict, "strict", false, "exit 1 on a warning")
	flags.reportFindings(cmd, "text")
	return cmd
}

func (f *generateFlags) run(cmd *cobra.Command, _ []string) error {
	if err := f.readAddress(); err != nil {
		return err
	}
	sources := f.sources()
	if sources.Config != "" {
		sources.Warn = nil // an absent group is then an error: what is generated and stamped would lack its rules
	}
	sources.IgnoreStamps = f.stamp && sources.Config != ""
	var damaged []string
	sources.Earlier, damaged = generate.EarlierVersions(f.Out)
	for _, path := range damaged {
		f.warn(finding.PlansDamaged, path+" is damaged, so its kinds may not keep the order of their versions; "+
			"restore it from version control and generate again, or add versions: to the config")
	}
	project, err := migration.Load(sources)
	if err != nil {
		return err
	}
	unstamped, err := f.reviewOrder(project, sources)
	if err != nil {
		return err
	}
	if f.APIs != "" {
		cycles, _ := goapi.Cycles(f.APIs) // Render reports a folder that cannot be read
		for _, cycle := range cycles {
			f.warn(finding.ImportCycle, cycle)
		}
	}
	f.CRDs = f.crds
	files, err := f.render(project, sources.Config, unstamped, f.writesGo(cmd, project))
	if err != nil {
		return err
	}
	warnings := slices.DeleteFunc(project.Changes(), func(c migration.Change) bool {
		// Only diff reports constraints, since no rule can answer those.
		return c.Warning == "" || c.Step == "" && (c.Change != migration.NoWebhook || f.stamp)
	})
	if err := f.apply(cmd, files, len(project.Planned())); err != nil {
		return err
	}
	if len(project.Planned()) == 0 {
		fmt.Fprintln(cmd.ErrOrStderr(), "no kind has a second version yet;", howToAddVersion(project))
	}
	diff.Lines(cmd.ErrOrStderr(), warnings, f.crds) // after stamping, which shifts lines
	f.record(f.findingsOf(warnings)...)
	advice := []finding.Code{finding.RulesUnknown, finding.PlansDamaged, finding.OrderUnstamped}
	for i, each := range f.found {
		if f.strict && !slices.Contains(advice, each.Code) {
			f.found[i].Severity = finding.Error
		}
	}
	return nil
}

func (f *generateFlags) render(
	project *migration.Project, config string, excused []*migration.Kind, asGo bool,
) (fileset.Set, error) {
	answer, err := declared.ForProject(project, f.immutable, config)
	if err != nil {
		return nil, err
	}
	f.Immutable = answer.Paths
	files := fileset.Set{}
	if asGo {
		files, err = generate.Render(project, f.Options)
	} else {
		err = checkServable(project)
	}
	if err != nil {
		return nil, err
	}
	files.KeepCRLF()
	if !f.verify {
		excused = nil // only --verify allows for the first release, which stamped no order
	}
	if !f.stamp {
		return files, nil
	}
	if err := stamp.Add(project, answer, files, excused...); err != nil {
		return nil, err
	}
	if err := f.address.Add(project, files); err != nil {
		return nil, err
	}
	return files, f.warnOfUntrusted(project, config)
}

func (f *generateFlags) apply(cmd *cobra.Command, files fileset.Set, kinds int) error {
	if !f.verify {
		written, err := files.Write()
		if err == nil {
			fmt.Fprintf(cmd.OutOrStdout(), "%s with several versions; %s changed\n",
				plural.Count(kinds, "kind"), plural.Count(len(written), "file"))
		}
		return err
	}
	paths, err := files.Stale()
	for _, path := range paths {
		stale := finding.StaleFile.At(finding.Place{File: path}, "stale", "run convgen generate without --verify")
		f.record(stale)
		fmt.Fprintln(cmd.OutOrStdout(), stale)
	}
	return err
}
