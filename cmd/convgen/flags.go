package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/format/lock"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/pkg/migration"
)

// projectFlags are --crds and --config, and for a command that reports, -o.
type projectFlags struct {
	// crds are paths by the time that the command runs, and given is what --crds said.
	crds, given         []string
	config              string
	warned              []string
	kubeconfig, context string
	reporter
}

const (
	defaultCRDs = "package/crds"
	// anySource ends the usage of a flag that goes through crdPath.
	anySource = "a file, a folder, a package's reference, - or " + clusterSource
)

// add defines --crds and --config for a command that writes CRDs or their paths. It returns the set for its own flags.
func (f *projectFlags) add(cmd *cobra.Command) *pflag.FlagSet {
	set := f.addConfig(cmd)
	set.StringArrayVar(&f.crds, "crds", []string{defaultCRDs}, "`path` of a file or folder of CRDs or XRDs; may repeat")
	f.prepare = f.requireFiles
	return set
}

// addSources is add for a command that only reads CRDs, and so takes them from anywhere.
func (f *projectFlags) addSources(cmd *cobra.Command) *pflag.FlagSet {
	set := f.addConfig(cmd)
	set.StringArrayVar(&f.crds, "crds", []string{defaultCRDs}, "`source` of CRDs or XRDs: "+anySource+"; may repeat")
	f.addCluster(cmd)
	f.prepare = func() error {
		if err := f.refuseUnusedCluster(); err != nil {
			return err
		}
		return f.fetchCRDs()
	}
	return set
}

func (f *projectFlags) addConfig(cmd *cobra.Command) *pflag.FlagSet {
	f.cmd = cmd
	cmd.Flags().StringVar(&f.config, "config", "",
		"`file` of rules (default "+config.DefaultFile+" here, or above in the Go module)")
	return cmd.Flags()
}

func (f *projectFlags) sources() migration.Sources {
	locked := config.FindNearest(lock.DefaultFile, "*/"+lock.DefaultFile)
	path, code := cmp.Or(f.config, config.Find()), finding.RulesUnknown
	if path != "" { // the rules are known then, and the only warning is of the config's other groups
		code = finding.ConfigUnused
	}
	warn := func(message string) {
		if !slices.Contains(f.warned, message) { // diff reads its sources twice
			f.warned = append(f.warned, message)
			f.warn(code, message)
		}
	}
	return migration.Sources{CRDs: f.crds, Config: path, Lock: locked, Warn: warn}
}

// choice is a flag with a few allowed values, of which the first is the default.
type choice struct {
	value   string
	allowed []string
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
