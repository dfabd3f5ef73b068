package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/format/lock"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/pkg/migration"
)

// projectFlags are --crds and --config, and for a command that reports, -o.
type projectFlags struct {
	crds   []string
	config string
	reporter
}

func (f *projectFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.crds, "crds", []string{"package/crds"}, "`path` of a file or folder of CRDs; may repeat")
	f.addConfig(cmd)
}

func (f *projectFlags) addConfig(cmd *cobra.Command) {
	f.cmd = cmd
	cmd.Flags().StringVar(&f.config, "config", "", "`file` of rules (default "+config.DefaultFile+" here, or above in the Go module)")
}

func (f *projectFlags) sources() migration.Sources {
	locked := config.FindNearest(lock.DefaultFile, "*/"+lock.DefaultFile)
	warn := func(message string) { f.warn(finding.RulesUnknown, message) }
	return migration.Sources{CRDs: f.crds, Config: cmp.Or(f.config, config.Find()), Lock: locked, Warn: warn}
}

func (f *projectFlags) load() (*migration.Project, error) {
	return migration.Load(f.sources())
}

// refuseEmptyPaths catches an unset shell variable, which could turn a check off.
func refuseEmptyPaths(cmd *cobra.Command, _ []string) error {
	for _, name := range []string{"apis", "base", "config", "crds", "header-file", "immutable", "junit", "lock", "objects", "out"} {
		values, err := cmd.Flags().GetStringArray(name)
		if value, notText := cmd.Flags().GetString(name); notText == nil {
			values, err = []string{value}, nil
		}
		if err == nil && cmd.Flags().Changed(name) && (len(values) == 0 || slices.Contains(values, "")) {
			return fmt.Errorf("--%s is empty; give it a value, or leave it out", name)
		}
	}
	return nil
}

// choice is a flag with a few allowed values, of which the first is the default.
type choice struct {
	value   string
	allowed []string
}

func addOutputFlag(cmd *cobra.Command, formats ...string) *choice {
	output := &choice{formats[0], formats}
	cmd.Flags().VarP(output, "output", "o", "output format")
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	return output
}

func (c *choice) String() string { return c.value }

func (c *choice) Type() string { return strings.Join(c.allowed, "|") }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("use one of %s", strings.Join(c.allowed, ", "))
	}
	c.value = value
	return nil
}

// arguments spells the flags for a command that is to be repeated.
func (f *projectFlags) arguments() (words []string) {
	for _, path := range f.crds {
		words = append(words, "--crds", path)
	}
	if f.config != "" {
		words = append(words, "--config", f.config)
	}
	return words
}
