package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

func TestUpgradeRefusesBadArgumentsBeforeItAsksTheCluster(t *testing.T) {
	for want, args := range map[string][]string{
		"name one package":        {},
		"the release to go to":    {""},
		"see convgen upgrade":     {"@cluster"},
		"--save-dir is empty":     {widgetCRD, "--save-dir", ""},
		"--context is empty":      {widgetCRD, "--context", ""},
		"must be above 0":         {widgetCRD, "--qps", "0"},
		"cannot be negative":      {widgetCRD, "--settle", "-1s"},
		"needs a registry's host": {"acme/provider-sql:v1.2.0"},
	} {
		testkit.Contains(t, convgen(t, exitFailure, "", append([]string{"upgrade"}, args...)...).stderr, want)
	}
}

func TestTheNextCommandFindsItsFilesFromAnotherFolder(t *testing.T) {
	cmd := upgradeCommand()
	testkit.Must(t, cmd.ParseFlags([]string{"--kubeconfig", "kube", "--config", "rules", "--context", "prod"}))
	here, err := filepath.Abs(".")
	testkit.Must(t, err)
	testkit.Contains(t, strings.Join(givenFlags(cmd, "kubeconfig", "config", "context"), " "),
		"--kubeconfig="+filepath.Join(here, "kube")+" --config="+filepath.Join(here, "rules")+" --context=prod")
}
