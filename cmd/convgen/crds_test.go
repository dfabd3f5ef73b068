package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/internal/testkit/registry"
)

// crdSource is one way to name CRDs.
type crdSource struct {
	value, stdin string
	// shown is what messages call it.
	shown string
	flags []string
}

// everySource offers one CRD in each way but as a path.
func everySource(t *testing.T, server *registry.Registry, definition string) []crdSource {
	t.Helper()
	reference := server.Push(t, "acme/provider:v1.0.0", definition)
	file := testkit.Write(t, t.TempDir(), "provider.xpkg", "")
	testkit.Must(t, tarball.WriteToFile(file, nil, registry.Package(t, definition)))
	return []crdSource{
		{value: reference, shown: reference},
		{value: file, shown: file},
		{value: "-", stdin: definition, shown: "stdin"},
		{value: "-", stdin: testkit.Read(t, file), shown: "stdin"},
		{value: clusterSource, shown: clusterSource + "/", flags: []string{"--kubeconfig", clusterOf(t, definition)}},
	}
}

// clusterOf returns the kubeconfig of a server that lists one CRD.
func clusterOf(t *testing.T, definition string) string {
	t.Helper()
	item, err := yaml.YAMLToJSON([]byte(definition))
	testkit.Must(t, err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"items": [%s]}`, item)
	}))
	t.Cleanup(server.Close)
	return testkit.Write(t, t.TempDir(), "kubeconfig", fmt.Sprintf("{current-context: a, "+
		"contexts: [{name: a, context: {cluster: a}}], clusters: [{name: a, cluster: {server: %q}}]}", server.URL))
}

func (s crdSource) run(t *testing.T, wantExit int, flag string, args ...string) outcome {
	t.Helper()
	return convgen(t, wantExit, s.stdin, slices.Concat(args, []string{flag, s.value}, s.flags)...)
}

func TestEverySourceGivesWhatTheFileDoes(t *testing.T) {
	sources := everySource(t, registry.Start(t), testkit.Read(t, widgetCRD))
	widget := testkit.Write(t, t.TempDir(), "widget.yaml", oldWidget+"metadata: {name: a}\n")
	for _, args := range [][]string{
		{"diff"}, {"convert", widget}, {"migrate", widget}, {"plan", widget, widget}, {"check", "--runs", "2"},
	} {
		want := crdSource{value: widgetCRD}.run(t, exitClean, "--crds", args...).stdout
		for _, source := range sources {
			if got := source.run(t, exitClean, "--crds", args...).stdout; got != want || got == "" {
				t.Errorf("%s --crds %s: got\n%s\nwant\n%s", args[0], source.value, got, want)
			}
		}
	}
	for _, source := range sources {
		refusal := source.run(t, exitFailure, "--crds", slices.Concat([]string{"serve", "--certs-dir", t.TempDir()}, onLoopback)...)
		testkit.Contains(t, refusal.stderr, "tls.crt") // which it looks for after the CRDs
	}
}

func TestEverySourceIsABaseOrARelease(t *testing.T) {
	earlier, later := testkit.CRD(t, "Thing", "for: {size: str, zone: str}"), testkit.CRD(t, "Thing", "for: {size: int}")
	server, dir := registry.Start(t), t.TempDir()
	before, after := testkit.Write(t, dir, "before.json", earlier), testkit.Write(t, dir, "after.json", later)
	want := convgen(t, exitFindings, "", "diff", "--base", before, "--crds", after).stdout
	for _, source := range everySource(t, server, earlier) {
		source.run(t, exitClean, "--base", "diff", "--crds", before)
		if got := source.run(t, exitFindings, "--base", "diff", "--crds", after).stdout; got != want {
			t.Errorf("--base %s: got\n%s\nwant\n%s", source.value, got, want)
		}
	}
	for _, source := range everySource(t, server, later) {
		lines := source.run(t, exitFindings, "--crds", "diff", "--base", before, "-o", "lines").stdout
		if !strings.HasPrefix(lines, source.shown) || strings.Contains(lines, "#") {
			t.Errorf("the lines do not name %s:\n%s", source.shown, lines)
		}
		testkit.Contains(t, source.run(t, exitFailure, "--crds", "diff", "--base", "HEAD").stderr, "git has no earlier revision")
	}
}

func TestStorageReadsAReleaseFromAnywhere(t *testing.T) {
	check := []string{"storage", "check", "--all", "--kubeconfig", emptyCluster(t)}
	for _, source := range everySource(t, registry.Start(t), "{apiVersion: v1, kind: CustomResourceDefinition}") {
		if source.value != clusterSource {
			testkit.Contains(t, source.run(t, exitFailure, "--crds", check...).stderr, source.shown+":1: ")
		}
	}
	testkit.Contains(t, crdSource{value: clusterSource}.run(t, exitClean, "--crds", check...).stderr, "nothing to do")
	testkit.Contains(t, crdSource{value: clusterSource + "/example.org"}.run(t, exitFailure, "--crds", check...).stderr, "--group")
}

func TestCommandsThatWriteTakeOnlyFiles(t *testing.T) {
	sources := everySource(t, registry.Start(t), testkit.Read(t, widgetCRD))
	t.Chdir(t.TempDir())
	for _, args := range [][]string{{"generate"}, {"generate", "--stamp"}, {"bump"}} {
		for _, source := range sources {
			source.flags = nil
			testkit.Contains(t, source.run(t, exitFailure, "--crds", args...).stderr, source.value, "takes no package")
		}
	}
	if files := testkit.Snapshot(t, "."); len(files) > 0 {
		t.Errorf("they wrote %v", files)
	}
}

func TestAPathStaysAPath(t *testing.T) {
	host, definition := registry.Start(t).Host, testkit.Read(t, widgetCRD)
	t.Chdir(t.TempDir())
	testkit.Must(t, os.Mkdir("backup.old", 0o755))
	for _, mistyped := range []string{
		"pakage/crds", "cluster", "provider.xpkg", "provider:v1", "backup.old/crds:v1", "bakup.old/crds", "acme/provider:v1",
		"bakup.old/crds-10:30.yaml", host + "/acme/provider", "oci://" + host + "/acme/provider:v1",
	} {
		if kindOf(mistyped) != onDisk {
			t.Fatalf("%s is not taken for a path", mistyped)
		}
		testkit.Contains(t, convgen(t, exitFailure, "", "diff", "--crds", mistyped).stderr,
			mistyped+": no such file or directory; name the file or folder of the provider's CRDs with --crds\n")
	}
	testkit.Contains(t, convgen(t, exitFailure, "", "diff", "--crds", host+"/acme/provider").stderr, "a tag or a digest")
	for _, name := range []string{host + "/acme/provider:v1", clusterSource, "text.xpkg"} {
		testkit.Write(t, ".", name, definition)
		convgen(t, exitClean, "", "diff", "--crds", name)
	}
}

func TestMistakesInSourcesExitTwo(t *testing.T) {
	server := registry.Start(t)
	for want, args := range map[string][]string{
		"- is given twice":                   {"convert", "--crds", "-", "-"},
		"can be read only once":              {"diff", "--crds", "-", "--base", "-"},
		"put one of the two in a file":       {"check", "--crds", "-", "--objects", "-"},
		"standard input can be read":         {"diff", "--crds", "-", "--config", "/dev/stdin"},
		"since it is empty":                  {"diff", "--crds", widgetCRD, "--crds", "-"},
		"a tag or a digest":                  {"diff", "--crds", widgetCRD, "--base", server.Host + "/acme/provider"},
		"names no API group":                 {"diff", "--crds", clusterSource + "/", "--kubeconfig", emptyCluster(t)},
		"stdin: no CustomResourceDefinition": {"diff", "--crds", "-"},
		"acme/function:v1: no Custom":        {"diff", "--crds", server.Push(t, "acme/function:v1", "kind: Function")},
		"acme/broken:v1:":                    {"diff", "--crds", server.Push(t, "acme/broken:v1", "a: [")},
		"404 Not Found":                      {"diff", "--crds", widgetCRD, "--base", server.Host + "/acme/absent:v1"},
		"only choose the cluster":            {"diff", "--crds", widgetCRD, "--context", "production"},
		"--context is empty":                 {"diff", "--crds", clusterSource, "--kubeconfig", emptyCluster(t), "--context", ""},
		"@cluster/acme.io: it has no CRD":    {"diff", "--crds", clusterSource + "/acme.io", "--kubeconfig", emptyCluster(t)},
	} {
		testkit.Contains(t, convgen(t, exitFailure, "", args...).stderr, want)
	}
	asJSON := convgen(t, exitFailure, "", "diff", "-o", "findings", "--crds", server.Host+"/acme/absent:v1")
	testkit.Contains(t, asJSON.stdout, "404 Not Found")
}
