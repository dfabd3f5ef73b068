//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/convgen/convgen/examples/internal/checkout"
	"github.com/convgen/convgen/internal/testkit"
)

const (
	convgenTool = "github.com/convgen/convgen/cmd/convgen"
	// upjet takes "" for its own controller template.
	plainControllers     = `"", error(nil)`
	replacingControllers = `upjet.ControllerTemplate("", modulePath+"/internal/conversions")`
)

var usesConvgen = regexp.MustCompile(`convgen/(pkg|cmd)/|tool convgen|convgen\.lock|internal/conversions`)

// removeConvgen makes the example a provider with one version that has never heard of convgen.
func removeConvgen(t *testing.T, provider checkout.Checkout) {
	provider.RemoveVersions(t, "v*")
	for _, pattern := range []string{
		"*_test.go", "e2e", "convgen.yaml", "config/convgen.lock", "config/immutable.yaml", "cmd/immutable",
		"internal/conversions",
	} {
		names, err := filepath.Glob(filepath.Join(provider.Dir, pattern))
		testkit.Must(t, err)
		for _, name := range names {
			testkit.Must(t, os.RemoveAll(name))
		}
	}
	// The others import examples that the copy lacks, at which init's go mod tidy would stop.
	shared := filepath.Join(provider.Dir, "..", "internal")
	testkit.Must(t, os.RemoveAll(shared))
	for _, name := range []string{"generator", "schemajson"} {
		testkit.Must(t, os.CopyFS(filepath.Join(shared, name), os.DirFS(testkit.Path("examples", "internal", name))))
	}
	const imports = `.*(convgen/pkg/upjet|internal/conversions|_ "embed)".*\n`
	for _, edit := range []struct{ file, pattern, with string }{
		{"generate.go", `(//.*\n)+.*(cmd/immutable|tool convgen).*\n\n?`, ""},
		{"generate.go", `(// .*\n)+//go:generate find apis .*`, "//go:generate find apis -name zz_* -delete"},
		{"config/provider.go", regexp.QuoteMeta(replacingControllers), plainControllers},
		{"config/provider.go", imports + `|(//.*\n)+var Lock .*\n\n`, ""},
		{"config/provider.go", `upjet\.ApplyLock\(.*`, "nil"},
		{"cmd/provider/main.go", imports, ""},
		// The stack takes a pod for ready once it listens.
		{"cmd/provider/main.go", `(?s)err = upjet\.Serve\(.*?return err\n\t}`, "mgr.GetWebhookServer()"},
	} {
		text := testkit.Read(t, provider.Dir, edit.file)
		edited := regexp.MustCompile(edit.pattern).ReplaceAllLiteralString(text, edit.with)
		if edited == text {
			t.Fatalf("%s has no %s", edit.file, edit.pattern)
		}
		testkit.Write(t, provider.Dir, edit.file, edited)
	}
	testkit.MustGo(t, provider.Dir, "mod", "edit", "-droptool", convgenTool)
	provider.Regenerate(t)
	for name, text := range testkit.Snapshot(t, provider.Dir) {
		if use := usesConvgen.FindString(text); use != "" {
			t.Fatalf("%s still has %s", name, use)
		}
	}
}

func bumpingGuide(t *testing.T) [][]string {
	return testkit.Shown(t, "docs/bumping.md", "In three commands")
}

// adopt runs the guide's first command.
func adopt(t *testing.T, provider checkout.Checkout) {
	example := testkit.Path("examples", "upjet")
	testkit.MustGo(t, provider.Dir, append([]string{"run", convgenTool}, bumpingGuide(t)[0]...)...)

	// The example's own choices, which no provider needs: replacement, and immutable fields in lists.
	provider.Replace(t, "config/provider.go", plainControllers, replacingControllers)
	testkit.Write(t, provider.Dir, "convgen.yaml", testkit.Read(t, example, "convgen.yaml"))
	provider.Regenerate(t)
}

// bump runs the rest of the guide, which must give the example's CRDs and lock again.
func bump(t *testing.T, provider checkout.Checkout) {
	for _, args := range bumpingGuide(t)[1:] {
		testkit.MustGo(t, provider.Dir, append([]string{"tool", "convgen"}, args...)...)
	}
	provider.Regenerate(t)
	result := func(dir string) map[string]string {
		files := testkit.Snapshot(t, filepath.Join(dir, "package", "crds"))
		files["lock"] = testkit.Read(t, dir, "config/convgen.lock")
		return files
	}
	if diff := cmp.Diff(result(testkit.Path("examples", "upjet")), result(provider.Dir)); diff != "" {
		t.Fatalf("the guide does not give the example:\n%.6000s", diff)
	}
}
