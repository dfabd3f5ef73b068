//go:build e2e

package e2e

import (
	"cmp"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/convgen/convgen/examples/internal/checkout"
	"github.com/convgen/convgen/internal/testkit"
)

var keptReleases = flag.String("releases", "", "build the releases in this folder, or if it has them, use those")

// release names a build of the provider.
type release string

const (
	before  release = "before"
	served  release = "served"
	stored  release = "stored"
	removed release = "removed"
	// dropsMove is served, with a webhook that loses what it should move.
	dropsMove release = "drops-move"
	// hooked is served, with CRDs whose stamped rules name a hook.
	hooked release = "hooked"
)

// versions are those that a release serves, the oldest first.
func (r release) versions() []string {
	switch r {
	case before:
		return []string{"v1beta1"}
	case removed:
		return []string{"v1beta2"}
	default:
		return []string{"v1beta1", "v1beta2"}
	}
}

// builds is a folder that has each release's binary and CRDs.
type builds string

func (b builds) binary(r release) string { return filepath.Join(string(b), string(r), "provider") }
func (b builds) crds(r release) string   { return filepath.Join(string(b), string(r), "crds") }

func buildReleases(t *testing.T) builds {
	b := builds(cmp.Or(*keptReleases, t.TempDir()))
	if _, err := os.Stat(b.binary(removed)); err == nil {
		return b
	}
	provider := checkout.Copy(t, "upjet")
	build := func(r release) {
		testkit.MustGo(t, provider.Dir, "build", "-ldflags=-s", "-o", b.binary(r), "./cmd/provider")
		testkit.Must(t, os.CopyFS(b.crds(r), os.DirFS(filepath.Join(provider.Dir, "package", "crds"))))
	}
	removeConvgen(t, provider)
	adopt(t, provider)
	build(before) // with Replace already, to show that no bump or rollback sets it off

	bump(t, provider)
	build(served)

	build(hooked)
	addHook(t, b.crds(hooked))

	removeMoves(t, provider)
	build(dropsMove)

	for _, phase := range []release{stored, removed} {
		testkit.MustGo(t, provider.Dir, "tool", "convgen", "bump", "--phase", string(phase))
		provider.Regenerate(t)
		build(phase)
	}
	return b
}

func addHook(t *testing.T, crds string) {
	const file, rules = "cloud.loopback.convgen.dev_zones.yaml", `convgen.dev/rules: '{"kinds":[`
	const hook = `{"kind":"Zone.cloud.loopback.convgen.dev","from":"v1beta1","to":"v1beta2","rules":[{"hook":"split"}]},`
	checkout.Checkout{Dir: crds}.Replace(t, file, rules, rules+hook)
}

var steps = regexp.MustCompile(`(?s)"steps":\[.*?\]\}\],"versions"`)

func removeMoves(t *testing.T, provider checkout.Checkout) {
	dir := filepath.Join(provider.Dir, "internal", "conversions")
	for name, text := range testkit.Snapshot(t, dir) {
		testkit.Write(t, dir, name, steps.ReplaceAllString(text, `"steps":[]}],"versions"`))
	}
}
