package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/convgen/convgen/internal/testkit"
)

// providerWithoutConvgen makes one, and goes there. It returns its files.
func providerWithoutConvgen(t *testing.T) map[string]string {
	t.Helper()
	archive, err := txtar.ParseFile(testkit.Path("internal/command/initialize/testdata/usual.txtar"))
	testkit.Must(t, err)
	t.Chdir(t.TempDir())
	for _, file := range archive.Files {
		testkit.Write(t, "", file.Name, string(file.Data))
	}
	return testkit.Snapshot(t, ".")
}

func wantFiles(t *testing.T, want map[string]string) {
	t.Helper()
	if diff := cmp.Diff(want, testkit.Snapshot(t, ".")); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestInitWritesWhatItPrints(t *testing.T) {
	before := providerWithoutConvgen(t)
	dry := convgen(t, exitClean, "", "init")
	testkit.Contains(t, dry.stderr, "10 files to change", "--write")
	wantFiles(t, before)
	if written := convgen(t, exitClean, "", "init", "--write", "--no-build"); written.stdout != dry.stdout {
		t.Errorf("--write prints another diff:\n%s", written.stdout)
	}
	testkit.Write(t, "", "config/immutable.yaml", "{}\n")
	after := testkit.Snapshot(t, ".")
	again := convgen(t, exitClean, "", "init", "--write")
	if again.stdout+again.stderr != "The provider uses convgen already.\n" {
		t.Errorf("a second run says %v", again)
	}
	wantFiles(t, after)

	providerWithoutConvgen(t)
	testkit.Write(t, "", "config/immutable.yaml", "{}\n")
	apply := exec.Command("git", "apply")
	apply.Stdin, apply.Env = strings.NewReader(dry.stdout), append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	if output, err := apply.CombinedOutput(); err != nil {
		t.Fatalf("git apply: %v\n%s", err, output)
	}
	wantFiles(t, after)
}

func TestInitWritesAllOrNothing(t *testing.T) {
	files := providerWithoutConvgen(t)
	files["internal/conversions"] = "a file where a folder must be"
	testkit.Write(t, "", "internal/conversions", files["internal/conversions"])
	testkit.Contains(t, convgen(t, exitFailure, "", "init", "--write").stderr, "internal/conversions")
	wantFiles(t, files)

	files = providerWithoutConvgen(t)
	files["go.mod"] = strings.Replace(files["go.mod"], "v2.5.1", "v2.4.0", 1)
	testkit.Write(t, "", "go.mod", files["go.mod"])
	testkit.Contains(t, convgen(t, exitFindings, "", "init", "--write").stdout, "go.mod:5: upjet is v2.4.0")
	expectFindings(t, exitFindings, []string{"init", "--write"}, "manual-step error go.mod")
	wantFiles(t, files)
}

func TestInitSaysWhatIsLeftWhenGoFails(t *testing.T) {
	providerWithoutConvgen(t)
	t.Setenv("GOPROXY", "off")
	t.Setenv("GOMODCACHE", t.TempDir())
	for range 2 {
		testkit.Contains(t, convgen(t, exitFailure, "", "init", "--write").stderr,
			"the edits are written", "run: go mod tidy && go run ./cmd/immutable", "go mod edit -replace")
	}
}

func TestInitNamesItselfWhenConvertersAreLeft(t *testing.T) {
	providerWithoutConvgen(t)
	testkit.Write(t, "", "config/net.go", `package config

import "github.com/crossplane/upjet/v2/pkg/config/conversion"

func configure(r *Resource) {
	r.Conversions = append(r.Conversions, conversion.NewFieldRenameConversion("v1", "spec.a", "v2", "spec.b"))
}
`)
	t.Setenv("GOPROXY", "off")
	t.Setenv("GOMODCACHE", t.TempDir())
	testkit.Contains(t, convgen(t, exitFailure, "", "init", "--write").stderr, "./cmd/immutable && convgen init --write")
}

func TestInitWarnsOfFilesThatGitIgnores(t *testing.T) {
	providerWithoutConvgen(t)
	testkit.Must(t, exec.Command("git", "init", "--quiet").Run())
	testkit.Write(t, "", ".gitignore", "bin\n*.lock\n")
	testkit.Contains(t, convgen(t, exitClean, "", "init").stderr, ".gitignore:2: git ignores config/convgen.lock")
}

func TestInitOutsideAModule(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Contains(t, convgen(t, exitFailure, "", "init").stderr, "root of a provider's checkout")
}
