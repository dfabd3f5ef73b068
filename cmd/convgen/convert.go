package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/convgen/convgen/internal/command/convert"
	"github.com/convgen/convgen/pkg/migration"
)

func convertCommand() *cobra.Command {
	var flags projectFlags
	var version string
	cmd := &cobra.Command{
		Use:   "convert FILE...",
		Short: "Print objects as another version shows them",
		Long: `Print whole objects as another version shows them. - is standard input.
Other kinds pass through. JSON is one object a line. An object that the version
would reject is printed too, with a finding.`,
		Example: `  convgen convert --to v1beta2 database.yaml
  kubectl get instances -o json | convgen convert --to v1beta1 -o json -`,
		Args: somePaths,
	}
	flags.addSources(cmd).StringVar(&version, "to", "", "target `version` (default each kind's newest)")
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		catalog, err := migration.Open(flags.sources())
		if err != nil {
			return err
		}
		result, err := convert.Convert(catalog, files, cmd.InOrStdin(), version, flags.output.value == "json")
		if err != nil {
			return err
		}
		flags.record(result.Findings...)
		for _, f := range result.Findings {
			line := f.Diagnostic()
			if f.IsError() {
				line = f.String()
			}
			fmt.Fprintln(cmd.ErrOrStderr(), line)
		}
		_, err = cmd.OutOrStdout().Write(result.Text)
		return err
	}
	flags.reportFindings(cmd, "yaml", "json")
	return cmd
}
