package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

// The tests on a real API server are in examples/e2e.

// emptyCluster returns the kubeconfig of a server that has no CRDs.
func emptyCluster(t *testing.T) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinitionList", "items": []}`)
	}))
	t.Cleanup(server.Close)
	return testkit.Write(t, t.TempDir(), "kubeconfig", fmt.Sprintf(
		"{apiVersion: v1, kind: Config, current-context: test, contexts: [{name: test, context: {cluster: test}}], clusters: [{name: test, cluster: {server: %q}}]}", server.URL))
}

func TestStorageMistakesExitTwo(t *testing.T) {
	kubeconfig := emptyCluster(t)
	for _, command := range []string{"check", "migrate"} {
		base := []string{"storage", command, "--kubeconfig", kubeconfig}
		testkit.Contains(t, convgen(t, exitClean, "", append(base, "--help")...).stdout, "Examples:\n  convgen storage "+command)
		for want, args := range map[string][]string{
			"either name CRDs":       {},
			"or give --all":          {"--all", "widgets.example.org"},
			"--group is empty":       {"--group", ""},
			"--retire is empty":      {"--all", "--retire", ""},
			"must be above 0":        {"--all", "--qps", "0"},
			"absent":                 {"--all", "--kubeconfig", filepath.Join(t.TempDir(), "absent")},
			`"other" does not exist`: {"--all", "--context", "other"},
			"the cluster has no CRD": {"widgets.example.org"},
			"no CRD in the group":    {"--group", "example.org"},
			"beside another version": {"--all", "--retire", "v1beta1"},
		} {
			testkit.Contains(t, convgen(t, exitFailure, "", slices.Concat(base, args)...).stderr, want)
		}
	}
}

func TestStorageSaysWhenThereIsNothingToDo(t *testing.T) {
	testkit.Contains(t, convgen(t, exitClean, "", "storage", "migrate", "--all", "--kubeconfig", emptyCluster(t)).stderr, "nothing to do")
}
