package main

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/convgen/convgen/internal/testkit"
)

const (
	prunedFile = "apis/demo/v1beta2/zz_server_types.go"
	serverLock = "format: 1\nbumps:\n- phase: served\n  kinds:\n  - kind: Server.demo.convgen.dev\n    from: v1beta1\n    to: v1beta2\n" +
		"    removed: [boot, disk.type, namespace, net, 'rules[*].id']\n"
)

// freshTypes makes a provider as upjet leaves it, and goes there.
func freshTypes(t *testing.T) string {
	t.Helper()
	fresh, dir := testkit.Read(t, testkit.Path("cmd", "convgen", "testdata", "fresh_types.go.txt")), t.TempDir()
	t.Chdir(dir)
	testkit.Write(t, dir, prunedFile, fresh)
	testkit.Write(t, dir, "apis/demo/v1beta1/zz_server_types.go", strings.Replace(fresh, "package v1beta2", "package v1beta1", 1))
	testkit.Write(t, dir, "apis/demo/v1beta2/zz_generated.resolvers.go", "stale, and broken")
	testkit.Write(t, dir, "convgen.lock", serverLock)
	return dir
}

func TestPruneAppliesTheLockAndOnlyTheLock(t *testing.T) {
	dir := freshTypes(t)
	testkit.Write(t, dir, "immutable.yaml", "Server.demo.convgen.dev: [size, namespace, disk.size]")
	want := testkit.Snapshot(t, dir)
	want[prunedFile] = testkit.Read(t, testkit.Path("cmd", "convgen", "testdata", "pruned_types.go.txt"))
	for _, summary := range []string{"7 fields pruned in 1 file", "0 fields pruned in 0 files"} {
		testkit.Contains(t, convgen(t, exitClean, "", "prune", "--immutable", "immutable.yaml").stdout,
			"candidate for the next bump: Server.demo.convgen.dev v1beta2: disk, size\n", summary)
		if diff := cmp.Diff(want, testkit.Snapshot(t, dir)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestPruneClearsUpAfterARemovedVersion(t *testing.T) {
	dir := freshTypes(t)
	replaceIn(t, "convgen.lock", "served", "removed")
	replaceIn(t, "apis/demo/v1beta1/zz_server_types.go", "type Server struct", "type Other struct")
	const other = "func (mg *Other) Kept() {}\n"
	managed := testkit.Write(t, dir, "apis/demo/v1beta1/zz_generated.managed.go", "package v1beta1\n\nimport xp \"example.org/xp\"\n\n// Gone.\nfunc (mg *Server) Gone() xp.X {}\n\n"+other)
	convgen(t, exitClean, "", "prune")
	if got := testkit.Read(t, managed); got != "package v1beta1\n\n"+other {
		t.Errorf("got %q", got)
	}
}

func TestPruneLeadsAReferenceToAKindThatStayedBehind(t *testing.T) {
	dir := freshTypes(t)
	const marker = "// +crossplane:generate:reference:type="
	testkit.Write(t, dir, "go.mod", "module example.org/provider\n")
	testkit.Write(t, dir, "apis/demo/v1beta1/zz_network_types.go",
		"package v1beta1\n\ntype Network struct {\n\tMeta int `json:\"metadata\"`\n\tSpec int `json:\"spec\"`\n}\n")
	replaceIn(t, prunedFile, "\tNet       *string", marker+"Network\nNet *string")
	replaceIn(t, prunedFile, "\tSize      *float64", marker+"Server\nSize *float64")
	old := testkit.Read(t, "apis/demo/v1beta1/zz_server_types.go")
	convgen(t, exitClean, "", "prune")
	testkit.Contains(t, testkit.Read(t, prunedFile),
		marker+"example.org/provider/apis/demo/v1beta1.Network\n", marker+"Server\n")
	if diff := cmp.Diff(old, testkit.Read(t, "apis/demo/v1beta1/zz_server_types.go")); diff != "" {
		t.Error(diff)
	}
}

func TestPruneLeadsAReferenceAwayFromARemovedVersion(t *testing.T) {
	dir := freshTypes(t)
	const marker, file = "// +crossplane:generate:reference:type=example.org/provider/apis/", "apis/other/v1beta1/zz_user_types.go"
	testkit.Write(t, dir, "go.mod", "module example.org/provider\n")
	testkit.Write(t, dir, file, "// +groupName=other.convgen.dev\npackage v1beta1\n\ntype User struct {\n"+
		marker+"demo/v1beta1.Server\nA int\n"+marker+"other/v1beta1.Server\nB int\n}\n")
	convgen(t, exitClean, "", "prune")
	testkit.Contains(t, testkit.Read(t, file), marker+"demo/v1beta1.Server\n")

	replaceIn(t, "convgen.lock", "served", "removed")
	testkit.Must(t, os.RemoveAll("apis/demo/v1beta1"))
	convgen(t, exitClean, "", "prune")
	testkit.Contains(t, testkit.Read(t, file), marker+"demo/v1beta2.Server\n", marker+"other/v1beta1.Server\n")
}

func TestPruneSaysWhatIsMissing(t *testing.T) {
	for want, spoil := range map[string]func(*testing.T){
		"The usual generate.go deletes every zz_ file": func(t *testing.T) { testkit.Must(t, os.RemoveAll("apis/demo/v1beta1")) },
		"has lost zz_generated.managed.go": func(t *testing.T) {
			testkit.Write(t, "", "apis/demo/v1beta1/zz_generated.conversion_spokes.go", "package v1beta1")
		},
		"name the lock with --lock": func(t *testing.T) { testkit.Must(t, os.Remove("convgen.lock")) },
		"apis/demo/v1alpha1 still has Server": func(t *testing.T) {
			replaceIn(t, "convgen.lock", "served", "removed")
			testkit.Must(t, os.Rename("apis/demo/v1beta1", "apis/demo/v1alpha1"))
			replaceIn(t, "apis/demo/v1alpha1/zz_server_types.go", "package v1beta1", "package v1alpha1")
		},
		"call upjet.ApplyLock":                                           func(t *testing.T) { testkit.Must(t, os.RemoveAll("apis/demo/v1beta2")) },
		"apis/demo/v1beta1 still has Server":                             func(t *testing.T) { replaceIn(t, "convgen.lock", "served", "removed") },
		"convgen.lock:8: Server.demo.convgen.dev has no field disk.kind": func(t *testing.T) { replaceIn(t, "convgen.lock", "disk.type", "disk.kind") },
		`there is no kind "Service.demo.convgen.dev"`:                    func(t *testing.T) { replaceIn(t, "convgen.lock", "Server", "Service") },
		"zz_server_types.go:":                                            func(t *testing.T) { replaceIn(t, prunedFile, "type Disk struct", "type struct") },
	} {
		t.Run(want, func(t *testing.T) {
			dir := freshTypes(t)
			spoil(t)
			before := testkit.Snapshot(t, dir)
			testkit.Contains(t, convgen(t, exitFailure, "", "prune").stderr, want)
			if diff := cmp.Diff(before, testkit.Snapshot(t, dir)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestGenerateNamesAnImportCycleAndItsCure(t *testing.T) {
	dir := widgetProvider(t)
	for _, versions := range [][2]string{{"v1beta1", "v1beta2"}, {"v1beta2", "v1beta1"}} {
		testkit.Write(t, dir, "apis/democonvgendev/"+versions[0]+"/zz_generated.resolvers.go",
			"package "+versions[0]+"\n\nimport other \"example.org/provider/apis/democonvgendev/"+versions[1]+"\"\n\nfunc resolve() { _ = other.Widget{} }\n")
	}
	testkit.Contains(t, convgen(t, exitClean, "", generateAll...).stderr,
		"v1beta1/zz_generated.resolvers.go:3 imports example.org/provider/apis/democonvgendev/v1beta2", "v1beta2/zz_generated.resolvers.go:3 imports", "upjet/v2/cmd/resolver")
	testkit.Contains(t, testkit.Read(t, "conversions/democonvgendev/zz_generated.convert.widget.go"), "ConvertWidgetV1beta1ToV1beta2")
}
