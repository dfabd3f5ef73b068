package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/crd/installed"
	"github.com/convgen/convgen/internal/model/finding"
)

// clusterSource has its @ because providers have a folder named cluster. A slash and a group may follow.
const clusterSource = "@cluster"

func isClusterSource(source string) bool {
	return source == clusterSource || strings.HasPrefix(source, clusterSource+"/")
}

// addCluster defines --kubeconfig and --context.
func (f *projectFlags) addCluster(cmd *cobra.Command) {
	f.cmd = cmd
	cmd.Flags().StringVar(&f.kubeconfig, "kubeconfig", "", "kubeconfig `file` (default as for kubectl)")
	cmd.Flags().StringVar(&f.context, "context", "", "`name` of the kubeconfig's context (default the current one)")
}

func (f *projectFlags) restConfig() (*rest.Config, error) {
	// An unset shell variable must not choose another cluster.
	if err := refuseEmpty(f.cmd, "context", "kubeconfig"); err != nil {
		return nil, err
	}
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = f.kubeconfig, nil
	overrides := &clientcmd.ConfigOverrides{CurrentContext: f.context}
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides).ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("find the cluster: %w; see --kubeconfig and --context", err)
	}
	return config, nil
}

// refuseUnusedCluster keeps a run on files from passing for one on a cluster.
func (f *projectFlags) refuseUnusedCluster() error {
	base, _ := f.cmd.Flags().GetString("base") // only diff has it
	if f.kubeconfig+f.context == "" || isClusterSource(base) || slices.ContainsFunc(f.crds, isClusterSource) {
		return nil
	}
	return errors.New("--kubeconfig and --context only choose the cluster for " + clusterSource +
		"; add --crds " + clusterSource + ", or leave them out")
}

// leaveClusterToStorage drops --crds @cluster. Storage reads those CRDs itself, and
// stops where it cannot tell their rules; given as a release, they would pass for complete.
func (f *projectFlags) leaveClusterToStorage() error {
	isCluster := func(source string) bool { return kindOf(source) == inCluster }
	switch {
	case !slices.ContainsFunc(f.crds, isCluster):
	case slices.Equal(f.crds, []string{clusterSource}):
		f.crds = nil
	default:
		return errors.New("--crds takes " + clusterSource + " here only alone; choose among its CRDs with --group")
	}
	return nil
}

// clusterPath holds the cluster's definitions. Given a release's paths, it holds those that the release would replace.
func (f *projectFlags) clusterPath(source string, release []string) (string, error) {
	if source == clusterSource+"/" { // as an unset shell variable leaves it
		return "", errors.New(source + " names no API group; add one, or leave out the slash")
	}
	config, err := f.restConfig()
	if err != nil {
		return "", err
	}
	selection := installed.Selection{Group: strings.TrimPrefix(source[len(clusterSource):], "/")}
	if release != nil {
		if selection.Release, err = crd.Load(release...); err != nil {
			return "", err
		}
	}
	files, warnings, err := installed.Read(f.cmd.Context(), config, selection)
	if err != nil {
		return "", fmt.Errorf("%s: %w", source, err)
	}
	if release == nil && f.sources().Config == "" { // nothing else uses the cluster's rules
		for _, warning := range warnings {
			f.warn(finding.RulesUnknown, warning)
		}
	}
	for i := range files {
		files[i].Name = clusterSource + "/" + files[i].Name
	}
	return crd.Hold(source, files...), nil
}
