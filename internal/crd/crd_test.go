package crd_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	kjson "sigs.k8s.io/json"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/testkit"
)

func decodesAsTheLibraryDoes(t *testing.T, path string) {
	t.Helper()
	crds, err := crd.Load(path)
	testkit.Must(t, err)
	for _, c := range crds {
		want := new(apiextensionsv1.CustomResourceDefinition)
		refused := kjson.UnmarshalCaseSensitivePreserveInts([]byte(c.JSON), want)
		got, err := c.Decode()
		if refused != nil && (err == nil || !strings.Contains(err.Error(), refused.Error())) || refused == nil && !reflect.DeepEqual(got, want) {
			t.Errorf("%.700s\nis decoded otherwise than by the library: %v, against %v", c.JSON, err, refused)
		}
	}
}

func TestOddSchemasDecodeAsTheLibraryDoes(t *testing.T) {
	for _, field := range []string{
		`{}`, `null`, `[]`, `"string"`, `{"type":1}`, `{"type":null,"description":null,"items":null,"properties":null}`,
		`{"Type":"string","description":"\u00e9\ud800\n","default":{ "a" : 1.0 },"enum":[null,1],"maximum":1e3}`,
		`{"properties":{}}`, `{"properties":[]}`, `{"properties":{"type":{"type":"string"},"items":null}}`,
		`{"items":[{"type":"string"}]}`, `{"items":true}`, `{"items":{"items":{"minimum":"1"}}}`, `{"type":"number","type":"string"}`,
		`{"additionalProperties":{"properties":{"b":{}}},"required":["b"],"properties":{"b":{"nullable":true},"c":{}}}`,
	} {
		text := strings.Replace(testkit.CRD(t, "Thing", "for: {a: str}", "for: {}"), `"a":{"type":"string"}`, `"odd":`+field, 1)
		testkit.Contains(t, text, `"odd"`)
		decodesAsTheLibraryDoes(t, testkit.Write(t, t.TempDir(), "crd.json", text))
	}
}

func TestRealSchemasDecodeAsTheLibraryDoes(t *testing.T) {
	testkit.Providers(t, []string{"aws", "azuread", "openstack"}, func(t *testing.T, _, dir string) {
		decodesAsTheLibraryDoes(t, filepath.Join(dir, "crds"))
	})
}

func TestADefinitionIsSharedWhileItIsHeld(t *testing.T) {
	crds, err := crd.Load(testkit.Write(t, t.TempDir(), "crd.json", testkit.CRD(t, "Thing", "for: {}")))
	testkit.Must(t, err)
	held, err := crds[0].Definition()
	testkit.Must(t, err)
	runtime.GC()
	if again, _ := crds[0].Definition(); again != held {
		t.Error("it was decoded twice")
	}
	runtime.GC()
	if later, err := crds[0].Definition(); err != nil || later.Spec.Names.Kind != "Thing" {
		t.Errorf("after a collection: %v, %v", later, err)
	}
}

func commit(t *testing.T, format string, files map[string]string) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	t.Chdir(t.TempDir())
	for name, content := range files {
		testkit.Write(t, "crds", name, content)
	}
	for _, words := range []string{
		"init -q --object-format=" + format, "add .",
		"-c user.name=test -c user.email=test@example.org -c commit.gpgsign=false commit -qm first",
	} {
		output, err := exec.Command("git", strings.Fields(words)...).CombinedOutput()
		if err != nil {
			t.Fatalf("git %s: %v: %s", words, err, output)
		}
	}
}

func loadBoth(t *testing.T) ([]*crd.CRD, error) {
	t.Helper()
	var releases crd.Releases
	_, err := releases.Load("crds")
	testkit.Must(t, err)
	return releases.LoadEarlier("HEAD", "crds")
}

func TestAnEarlierReleaseKeepsItsOwnFilesAndContents(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			files := map[string]string{}
			for _, kind := range []string{"Changed", "Gone", "Moved", "Same"} { // together more than a batch
				files[kind+".json"] = testkit.CRD(t, kind, "for: {a: str}") + strings.Repeat(" ", 6<<20)
			}
			commit(t, format, files)
			testkit.Write(t, "crds", "Changed.json", testkit.CRD(t, "Changed", "for: {}"))
			testkit.Must(t, os.Remove("crds/Gone.json"))
			testkit.Must(t, os.Rename("crds/Moved.json", "crds/Gone.json"))
			earlier, err := loadBoth(t)
			if err != nil || len(earlier) != len(files) {
				t.Fatalf("got %d CRDs, %v", len(earlier), err)
			}
			for _, c := range earlier {
				name := c.Kind + ".json"
				if c.File != "HEAD:"+filepath.Join("crds", name) || c.JSON != strings.TrimSpace(files[name]) {
					t.Errorf("%s is at %s: %s", c.Kind, c.Position, c.JSON)
				}
			}
		})
	}
}

func TestErrorsOfAnEarlierReleaseNameItsFiles(t *testing.T) {
	thing := testkit.CRD(t, "Thing", "for: {}")
	for other, want := range map[string]string{
		"a: 1\n b: 2": "HEAD:crds/a.yaml:2: invalid YAML",
		testkit.CRD(t, "Thing", "for: {a: str}"): "HEAD:crds/b.yaml:1: Thing.demo.convgen.dev is also defined, " +
			"differently, at HEAD:crds/a.yaml:1",
	} {
		commit(t, "sha1", map[string]string{"a.yaml": other, "b.yaml": thing})
		testkit.Must(t, os.Remove("crds/a.yaml"))
		_, err := loadBoth(t)
		testkit.Contains(t, fmt.Sprint(err), want)
	}
}

func TestGitIsAskedOnlyForFilesThatDiffer(t *testing.T) {
	commit(t, "sha1", map[string]string{"a.yaml": testkit.CRD(t, "Thing", "for: {}")})
	id, err := exec.Command("git", "rev-parse", "HEAD:crds/a.yaml").Output()
	testkit.Must(t, err)
	testkit.Must(t, os.Remove(filepath.Join(".git", "objects", string(id[:2]), strings.TrimSpace(string(id[2:])))))
	_, err = loadBoth(t)
	testkit.Must(t, err)
	testkit.Write(t, "crds", "a.yaml", testkit.CRD(t, "Thing", "for: {a: str}"))
	_, err = loadBoth(t)
	testkit.Contains(t, fmt.Sprint(err), "cannot read HEAD:crds/a.yaml: git does not have it")
}
