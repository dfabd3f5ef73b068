package main

import "github.com/spf13/cobra"

func migrateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "migrate PATH...",
		Short: "Rewrite manifests and Compositions for newer versions",
	}
}
