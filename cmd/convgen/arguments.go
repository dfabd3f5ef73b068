package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func seeHelp(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
}

// noArguments allows for a shell's pattern after --crds, whose other matches end up here.
func noArguments(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	err := fmt.Errorf("%s takes no argument such as %q", cmd.CommandPath(), args[0])
	if cmd.Flags().Changed("crds") {
		return fmt.Errorf("%w; give --crds a folder, or repeat it", err)
	}
	return seeHelp(cmd, err)
}

func somePaths(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return seeHelp(cmd, errors.New("name a file or a folder, or - for standard input"))
	}
	return nil
}

func twoPaths(cmd *cobra.Command, args []string) error {
	if len(args) != 2 {
		return seeHelp(cmd, errors.New("name two files or folders, the old one first"))
	}
	return nil
}

// refuseEmptyPaths catches an unset shell variable, which could turn a check off.
func refuseEmptyPaths(cmd *cobra.Command, _ []string) error {
	return refuseEmpty(cmd,
		"apis", "base", "ca-bundle", "config", "crds", "header-file", "immutable", "junit", "lock", "objects", "out",
		"service")
}

func refuseEmpty(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := cmd.Flags().Lookup(name); flag != nil && flag.Changed {
			list, isList := flag.Value.(pflag.SliceValue)
			if flag.Value.String() == "" || isList && slices.Contains(list.GetSlice(), "") {
				return fmt.Errorf("--%s is empty; give it a value, or leave it out", name)
			}
		}
	}
	return nil
}
