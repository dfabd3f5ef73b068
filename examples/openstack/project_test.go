package openstack

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/convgen/convgen/examples/internal/apiserver"
	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/testkit"
)

// project is the example in a module of its own, which links this checkout.
type project struct{ dir string }

func copyExample(t *testing.T) project {
	t.Helper()
	module := t.TempDir()
	for _, file := range []string{"go.mod", "go.sum"} {
		testkit.Write(t, module, file, testkit.Read(t, "..", file))
	}
	testkit.MustGo(t, module, "mod", "edit", "-replace", "github.com/convgen/convgen="+testkit.Path())
	p := project{filepath.Join(module, "openstack")}
	testkit.Must(t, os.CopyFS(p.dir, os.DirFS(".")))
	return p
}

func (p project) regenerate(t *testing.T) string {
	t.Helper()
	return testkit.MustGo(t, p.dir, "generate", ".")
}

// build covers all but the commands, which regenerate has run.
func (p project) build(t *testing.T) {
	t.Helper()
	testkit.MustGo(t, p.dir, "build", ".")
}

func (p project) convgen(t *testing.T, command string, flags ...string) string {
	t.Helper()
	return testkit.MustGo(t, p.dir, append([]string{"tool", "convgen", command}, flags...)...)
}

// release returns a copy of the CRDs as they are now.
func (p project) release(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	testkit.Must(t, os.CopyFS(dir, os.DirFS(filepath.Join(p.dir, "package", "crds"))))
	return dir
}

// types returns the Go types' files without the marker that follows the phase.
func (p project) types(t *testing.T) map[string]string {
	t.Helper()
	files := testkit.Snapshot(t, filepath.Join(p.dir, "apis"))
	maps.DeleteFunc(files, func(name, _ string) bool { return !strings.HasSuffix(name, "_types.go") })
	for name, text := range files {
		files[name] = strings.ReplaceAll(text, "// +kubebuilder:storageversion\n", "")
	}
	return files
}

func (p project) replace(t *testing.T, file, before, after string) {
	t.Helper()
	text := testkit.Read(t, p.dir, file)
	testkit.Contains(t, text, before)
	testkit.Write(t, p.dir, file, strings.Replace(text, before, after, 1))
}

// crds returns a kind's definitions in both scopes.
func (p project) crds(t *testing.T, kind string) []*apiserver.CRD {
	t.Helper()
	all, err := apiserver.LoadCRDs(os.DirFS(p.dir), "package/crds/*.yaml")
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
