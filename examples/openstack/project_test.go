package openstack

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/convgen/convgen/examples/internal/apiserver"
	"github.com/convgen/convgen/examples/internal/checkout"
	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/testkit"
)

type project struct{ checkout.Checkout }

// build covers all but the commands, which regenerate has run.
func (p project) build(t *testing.T) {
	t.Helper()
	testkit.MustGo(t, p.Dir, "build", ".")
}

func (p project) convgen(t *testing.T, command string, flags ...string) string {
	t.Helper()
	return testkit.MustGo(t, p.Dir, append([]string{"tool", "convgen", command}, flags...)...)
}

// release returns a copy of the CRDs as they are now.
func (p project) release(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	testkit.Must(t, os.CopyFS(dir, os.DirFS(filepath.Join(p.Dir, "package", "crds"))))
	return dir
}

var phaseComments = regexp.MustCompile(`(?m)^// (\+kubebuilder:(storage|deprecated)version|Deprecated: This API version).*\n`)

// types returns the Go types' files without the comments that follow the phase.
func (p project) types(t *testing.T) map[string]string {
	t.Helper()
	files := testkit.Snapshot(t, filepath.Join(p.Dir, "apis"))
	maps.DeleteFunc(files, func(name, _ string) bool { return !strings.HasSuffix(name, "_types.go") })
	for name, text := range files {
		files[name] = phaseComments.ReplaceAllString(text, "")
	}
	return files
}

// crds returns a kind's definitions in both scopes.
func (p project) crds(t *testing.T, kind string) []*apiserver.CRD {
	t.Helper()
	all, err := apiserver.LoadCRDs(os.DirFS(p.Dir), "package/crds/*.yaml")
	testkit.Must(t, err)
	found := slices.DeleteFunc(all, func(c *apiserver.CRD) bool { return !strings.HasPrefix(c.Spec.Names.Kind+"."+c.Spec.Group, kind+".") })
	if len(found) != 2 {
		t.Fatalf("%s has %d CRDs, want 2", kind, len(found))
	}
	return found
}

func (p project) wantVersions(t *testing.T, kind, want string) {
	t.Helper()
	for _, definition := range p.crds(t, kind) {
		var versions []string
		for _, version := range definition.Spec.Versions {
			if version.Storage {
				version.Name += "(stored)"
			}
			if version.Served {
				versions = append(versions, version.Name)
			}
		}
		if got := strings.Join(versions, " "); got != want {
			t.Errorf("%s serves %s, want %s", definition.Name, got, want)
		}
	}
}

func (p project) wantDeprecated(t *testing.T, kind, want string) {
	t.Helper()
	for _, definition := range p.crds(t, kind) {
		var versions []string
		for _, version := range definition.Spec.Versions {
			if version.Deprecated {
				versions = append(versions, version.Name)
				testkit.Contains(t, *version.DeprecationWarning, "'convgen migrate'", "'convgen upgrade'")
			}
		}
		if got := strings.Join(versions, " "); got != want {
			t.Errorf("%s deprecates %q, want %q", definition.Name, got, want)
		}
	}
}

func (p project) wantInitProvider(t *testing.T, kind, version string, want map[string]bool) {
	t.Helper()
	for _, definition := range p.crds(t, kind) {
		found := crd.Version(definition, version)
		if found == nil {
			t.Fatalf("%s lacks %s", definition.Name, version)
		}
		fields := found.Schema.OpenAPIV3Schema.Properties["spec"].Properties["initProvider"].Properties
		for name, wanted := range want {
			if _, has := fields[name]; has != wanted {
				t.Errorf("%s %s has initProvider.%s: got %t, want %t", definition.Name, version, name, has, wanted)
			}
		}
	}
}
