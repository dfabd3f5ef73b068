package main

import (
	"cmp"
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// release is set by make dist, which builds from a checkout and so has no module version.
var release string

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print convgen's version",
		Example: "  convgen version",
		Args:    noArguments,
		Run: func(cmd *cobra.Command, _ []string) {
			fmt.Fprintln(cmd.OutOrStdout(), "convgen", ownVersion())
		},
	}
}

func ownVersion() string {
	module := new(debug.Module)
	if info, ok := debug.ReadBuildInfo(); ok {
		module = cmp.Or(info.Main.Replace, &info.Main)
	}
	return cmp.Or(release, module.Version, "(devel)")
}
