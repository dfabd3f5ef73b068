package main

import (
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/convgen/convgen/internal/model/finding"
)

// reporter gathers a command's findings, which decide its exit code.
type reporter struct {
	cmd    *cobra.Command
	output choice
	found  finding.List
	// asJSON says that the findings take the place of all else on stdout.
	asJSON bool
	// prepare, if set, runs first, and fails as the command would.
	prepare func() error
}

// reportFindings wraps a command's RunE, and adds -o. The formats are those that the command
// prints itself, the default first. Unless json is one of them, it is the same as findings.
func (r *reporter) reportFindings(cmd *cobra.Command, formats ...string) {
	common := []string{"json", "findings"}
	if slices.Contains(formats, "json") {
		common = common[1:]
	}
	r.output = choice{formats[0], slices.Concat(formats, common)}
	cmd.Flags().VarP(&r.output, "output", "o", "output format")
	offer := cobra.FixedCompletions(r.output.allowed, cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc("output", offer) // the flag exists
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		stdout := cmd.OutOrStdout()
		r.asJSON = slices.Contains(common, r.output.value)
		if r.asJSON {
			cmd.SetOut(io.Discard)
		}
		var err error
		if r.prepare != nil {
			err = r.prepare()
		}
		if err == nil {
			err = run(cmd, args)
		}
		if r.asJSON {
			err = errors.Join(err, finding.WriteJSON(stdout, r.found, err))
		}
		if err == nil && slices.ContainsFunc(r.found, finding.Finding.IsError) {
			return errFindings
		}
		return err
	}
}

// record is for findings that the command's own text shows.
func (r *reporter) record(findings ...finding.Finding) { r.found = append(r.found, findings...) }

// report also prints the warnings among them.
func (r *reporter) report(findings ...finding.Finding) {
	r.record(findings...)
	finding.WriteText(r.cmd.ErrOrStderr(), finding.Warning, findings)
}

// warn reports a warning that has no place.
func (r *reporter) warn(code finding.Code, message string) {
	r.report(code.Atf(finding.Place{}, "%s", message).AsWarning())
}
