package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/internal/testkit"
)

// TestStorageGuide runs the guide's commands as they are written, and does between them what it says.
func TestStorageGuide(t *testing.T) {
	t.Parallel()
	s, dir := newSite(t, widget), t.TempDir()
	binary, err := convgenBinary()
	must(t, err)
	var shown [][]string
	next := func(wantExit int) string {
		t.Helper()
		args := strings.Fields(strings.ReplaceAll(strings.Join(shown[0], " "), "$GROUP", s.crd.Spec.Group))
		command := exec.CommandContext(t.Context(), binary, args...)
		command.Dir, command.Env, shown = dir, append(os.Environ(), "KUBECONFIG="+s.kubeconfig), shown[1:]
		output, _ := command.CombinedOutput() // the exit code tells
		if exit := command.ProcessState.ExitCode(); exit != wantExit {
			t.Fatalf("%s: exit %d, want %d\n%s", command, exit, wantExit, output)
		}
		return string(output)
	}
	save := func(name string, value any) {
		text, err := yaml.Marshal(value)
		must(t, err)
		testkit.Write(t, dir, name, string(text))
	}
	applyFromGit := func() *object {
		manifest := &object{}
		must(t, yaml.Unmarshal([]byte(testkit.Read(t, dir, "manifests", "widget.yaml")), &manifest.Object))
		return s.apply(t, manifest)
	}
	save("manifests/widget.yaml", s.fleetManifest(v1beta1, 0))
	release := s.release(t, v1beta1, bothVersions...)
	release.APIVersion, release.Kind = "apiextensions.k8s.io/v1", "CustomResourceDefinition"
	save(filepath.Join("new", "crds", "widget.yaml"), release)
	s.install(t, v1beta1, v1beta1)
	observed := toJSON("status: {atProvider: {zone: z0, disk: [{type: ssd}]}}")
	_, err = s.at(v1beta1).Patch(t.Context(), applyFromGit().GetName(), types.MergePatchType, observed, metav1.PatchOptions{FieldManager: "provider"}, "status")
	must(t, err)

	shown = testkit.Shown(t, "docs/storage.md", "The order")
	next(0)
	s.install(t, v1beta1, bothVersions...)
	next(0)
	live, err := s.at(v1beta1).List(t.Context(), metav1.ListOptions{})
	must(t, err)
	save("live.yaml", live)
	expectNoText(t, next(0), "unchecked")
	want := applyFromGit()
	expectSame(t, "the manifest's version", v1beta2, want.GroupVersionKind().Version)
	s.install(t, v1beta2, bothVersions...)
	expectText(t, next(1), "storedVersions")
	next(0)
	next(0)
	next(0)
	s.install(t, v1beta2, v1beta2)
	expectSame(t, "the spec without the old version", want.Object["spec"], applyFromGit().Object["spec"])
	expectSame(t, "commands that did not run", 0, len(shown))

	s.install(t, v1beta1, bothVersions...)
	save("manifests/widget.yaml", s.fleetManifest(v1beta1, 0))
	want = applyFromGit()
	s.storage(t, 0, "migrate", "--group", s.crd.Spec.Group, "--retire", v1beta2)
	s.storage(t, 0, "check", "--group", s.crd.Spec.Group, "--retire", v1beta2)
	s.install(t, v1beta1, v1beta1)
	expectSame(t, "the spec after the rollback", want.Object["spec"], applyFromGit().Object["spec"])
}
