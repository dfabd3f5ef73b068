package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

// noArguments allows for a shell's pattern after --crds, whose other matches end up here.
func noArguments(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return nil
	case cmd.Flags().Changed("crds"):
		return fmt.Errorf("%s takes no argument such as %q; give --crds a folder, or repeat it", cmd.CommandPath(), args[0])
	}
	return fmt.Errorf("%s takes no argument such as %q; see %[1]s --help", cmd.CommandPath(), args[0])
}

func somePaths(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("name a file or a folder, or - for standard input; see %s --help", cmd.CommandPath())
	}
	return nil
}

func twoPaths(cmd *cobra.Command, args []string) error {
	if len(args) != 2 {
		return fmt.Errorf("name two files or folders, the old one first; see %s --help", cmd.CommandPath())
	}
	return nil
}
