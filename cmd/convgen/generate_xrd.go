package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/convgen/convgen/internal/command/generate/stamp"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/pkg/migration"
)

// writesGo is false where XRDs are stamped for convgen serve, and no flag asks for Go.
func (f *generateFlags) writesGo(cmd *cobra.Command, project *migration.Project) bool {
	return !f.stamp || slices.ContainsFunc([]string{"out", "apis", "header-file"}, cmd.Flags().Changed) ||
		!hasOnlyXRDs(project)
}

func hasOnlyXRDs(project *migration.Project) bool {
	return !slices.ContainsFunc(project.Kinds, func(kind *migration.Kind) bool { return kind.XRD() == "" })
}

func howToAddVersion(project *migration.Project) string {
	if hasOnlyXRDs(project) {
		return "add one to an XRD's spec.versions"
	}
	return "convgen bump adds one"
}

func (f *generateFlags) readAddress() (err error) {
	if !f.stamp && f.service+f.caBundle != "" {
		return errors.New("--service and --ca-bundle are written into the definitions; add --stamp")
	}
	f.address, err = stamp.ReadAddress(f.service, f.caBundle)
	return err
}

// warnOfUntrusted names the XRDs whose webhook no API server will trust.
func (f *generateFlags) warnOfUntrusted(project *migration.Project, configPath string) error {
	settings, err := config.Load(configPath)
	if err != nil || settings.PackagingAddsConversion {
		return err
	}
	kinds, err := stamp.WithoutCABundle(project, f.address)
	for _, kind := range kinds {
		at := finding.Place{Kind: kind.Name(), Subject: kind.XRD()}
		at.File, at.Line = kind.Source()
		f.report(finding.NoCABundle.At(at,
			fmt.Sprintf("the webhook has no caBundle, and Crossplane adds none to an XRD, so no %s will convert",
				kind.Plan.Kind),
			"give --ca-bundle, or add it before you apply the XRD").AsWarning())
	}
	return err
}
