package main

import (
	"errors"
	"regexp"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/support/xslices"
)

var takesFiles = regexp.MustCompile("FILE|PATH|OLD")

// addCompletion tells shells what each flag takes, by the `placeholder` in its usage.
func addCompletion(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if placeholder, _ := pflag.UnquoteUsage(flag); placeholder != "" {
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, completionOf(placeholder)) // a flag that has its own keeps it
		}
	})
	if !takesFiles.MatchString(cmd.Use) {
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
	if cmd.Name() == "completion" {
		cmd.Example = "  source <(convgen completion bash)"
		// Help on standard output would be run as the script.
		cmd.Args, cmd.RunE = cobra.ArbitraryArgs, func(*cobra.Command, []string) error {
			return errors.New("name a shell: bash, zsh, fish or powershell")
		}
	}
	for _, sub := range cmd.Commands() {
		addCompletion(sub)
	}
}

func completionOf(placeholder string) cobra.CompletionFunc {
	switch placeholder {
	case "file", "path", "source":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	case "folder":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	case "version":
		return fromCRDs(func(c *crd.CRD) []string { return c.Versions })
	case "group":
		return fromCRDs(func(c *crd.CRD) []string { return []string{c.Group} })
	case "Kind.group":
		return fromCRDs(func(c *crd.CRD) []string { return []string{c.KindName()} })
	}
	return cobra.NoFileCompletions
}

// fromCRDs offers what the files of --crds have. It never asks a registry or a cluster, and reads no stdin.
func fromCRDs(values func(*crd.CRD) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
		// Without the flag, or with CRDs that cannot be read, there is nothing to offer.
		paths, _ := cmd.Flags().GetStringArray("crds")
		crds, _ := crd.Load(localPaths(paths)...)
		return xslices.SortedSet(xslices.FlatMap(crds, values)), cobra.ShellCompDirectiveNoFileComp
	}
}
