package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/convgen/convgen/internal/testkit"
)

const (
	oldWidget = "apiVersion: demo.convgen.dev/v1beta1\nkind: Widget\nspec:\n  initProvider:\n    zone: a\n  forProvider:\n    region: eu\n"
	newWidget = "apiVersion: demo.convgen.dev/v1beta2\nkind: Widget\nspec:\n  forProvider:\n    region: eu\n    zone: a\n"
)

func migrate(t *testing.T, wantExit int, stdin string, args ...string) outcome {
	t.Helper()
	return convgen(t, wantExit, stdin, append([]string{"migrate", "--crds", widgetCRD}, args...)...)
}

func modeOf(t *testing.T, path string) fs.FileMode {
	t.Helper()
	info, err := os.Lstat(path)
	testkit.Must(t, err)
	return info.Mode()
}

func TestMigratePrintsCopiesAndWrites(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Must(t, os.Chmod(testkit.Write(t, "git", "team/a.yaml", oldWidget), 0o600))
	testkit.Write(t, "git", "b.yaml", newWidget)
	testkit.Must(t, os.Symlink("team/a.yaml", "git/link.yaml"))
	before := testkit.Snapshot(t, "git")

	printed := migrate(t, exitClean, "", "git/team")
	testkit.Contains(t, printed.stdout, "--- a/git/team/a.yaml\n+++ b/git/team/a.yaml\n", "-  initProvider:\n", "+    zone: a\n")
	testkit.Contains(t, printed.stderr, "1 object changed in 1 of 1 file", "unchecked", "--objects")
	migrate(t, exitFindings, "", "--check", "git")
	migrate(t, exitClean, "", "--out", "copy", "git/team", "git/b.yaml")
	if diff := cmp.Diff(map[string]string{"team/a.yaml": newWidget, "b.yaml": newWidget}, testkit.Snapshot(t, "copy")); diff != "" {
		t.Errorf("the copies: %s", diff)
	}
	testkit.Contains(t, migrate(t, exitFailure, "", "--out", "git", "git").stderr, "use --write")
	if diff := cmp.Diff(before, testkit.Snapshot(t, "git")); diff != "" {
		t.Errorf("files changed without --write: %s", diff)
	}

	migrate(t, exitClean, "", "--write", "git")
	if got := testkit.Read(t, "git/team/a.yaml"); got != newWidget {
		t.Errorf("wrote %q", got)
	}
	if modeOf(t, "git/team/a.yaml") != 0o600 || modeOf(t, "copy/team/a.yaml") != 0o600 || modeOf(t, "git/link.yaml")&fs.ModeSymlink == 0 {
		t.Error("a mode has changed")
	}
	if again := migrate(t, exitClean, "", "--check", "git"); again.stdout != "" {
		t.Error(again.stdout)
	}
}

func TestMigrateFiltersStandardInput(t *testing.T) {
	if got := migrate(t, exitClean, oldWidget, "-").stdout; got != newWidget {
		t.Errorf("got %q", got)
	}
	lossy := oldWidget + "    zone: b\n"
	if got := migrate(t, exitFindings, lossy, "-"); got.stdout != lossy || !strings.HasPrefix(got.stderr, "stdin:5: Widget: spec.initProvider.zone: ") {
		t.Errorf("got %q", got)
	}
	testkit.Contains(t, migrate(t, exitClean, lossy, "--allow-loss", "-").stderr, "warning: stdin:5: ")
}

func TestMigrateGoesOnAfterABrokenFile(t *testing.T) {
	dir := t.TempDir()
	broken, good := testkit.Write(t, dir, "a.yaml", oldWidget+"---\nkey: [\n"), testkit.Write(t, dir, "b.yaml", oldWidget)
	testkit.Contains(t, migrate(t, exitFailure, "", "--write", dir).stderr, filepath.Base(broken)+":9: invalid YAML")
	if testkit.Read(t, good) != newWidget || !strings.HasPrefix(testkit.Read(t, broken), oldWidget) {
		t.Error("only the good file should have changed")
	}
}

func TestMigrateRefusesMistakes(t *testing.T) {
	for want, args := range map[string][]string{
		"name no other path":     {"-", "--write"},
		"only one of --write":    {".", "--write", "--check"},
		`no CRD has the version`: {".", "--to", "v9"},
		"add --namespaced":       {".", "--remove-old"},
		"--namespaced is empty":  {".", "--namespaced", ""},
		"leave out --to":         {".", "--namespaced", "a", "--to", "v1beta2"},
		"named twice":            {"-", "--objects", "-"},
		"no such file":           {"absent"},
	} {
		testkit.Contains(t, migrate(t, exitFailure, "", args...).stderr, want)
	}
}

func TestMigrateSaysWhatItSkips(t *testing.T) {
	other := strings.Replace(oldWidget, "demo.", "rds.", 1)
	newer := newWidget
	out := convgen(t, exitClean, other+"---\n"+newer, "migrate", "--crds", widgetCRD, "--to", "v1beta1", "--check", "-")
	testkit.Contains(t, out.stderr, "1 managed resource without a CRD in --crds, of rds.convgen.dev", "1 resource of a version after the target")
}

func TestMigrateLeavesTheExportOfLiveObjectsAlone(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"live.yaml", "exports/more.yaml", "widget.yaml"} {
		testkit.Write(t, ".", name, oldWidget+"status: {atProvider: {zone: a}}\n")
	}
	run := []string{"migrate", "--crds", widgetCRD, "--objects", "live.yaml", "--objects", "exports", "--write"}
	for _, path := range [][2]string{{".", "widget.yaml"}, {"live.yaml", "live.yaml"}} {
		if got := convgen(t, exitClean, "", append(run, path[0])...).stdout; got != path[1]+"\n" {
			t.Errorf("for %s it wrote %q", path[0], got)
		}
	}
}

func TestMigratePassesOverNoFolderInSilence(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Write(t, "common", "old.yaml", oldWidget)
	testkit.Write(t, "cluster", "new.yaml", newWidget)
	testkit.Must(t, os.Symlink("../../.up/kcl/models", "cluster/model"))
	migrate(t, exitClean, "", "--check", "cluster")

	testkit.Must(t, os.Symlink("../absent", "cluster/gone"))
	testkit.Contains(t, migrate(t, exitFindings, "", "-o", "json", "cluster").stdout, "folder-skipped", "gone")
	testkit.Must(t, os.Rename("common", "absent"))
	testkit.Contains(t, migrate(t, exitFindings, "", "--check", "cluster").stdout, "--- a/absent/old.yaml\n")
}

func TestMigrateCopiesNoFileThatItOnlySearches(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"a.yaml": oldWidget, "b.py": oldWidget, ".c.yaml": newWidget, "d.bin": "\x00" + oldWidget} {
		testkit.Write(t, "git", name, text)
	}
	testkit.Contains(t, migrate(t, exitFindings, "", "--out", "copy", "git").stderr, "b.py:1: names v1beta1", "1 finding,")
	if diff := cmp.Diff(map[string]string{"a.yaml": newWidget}, testkit.Snapshot(t, "copy")); diff != "" {
		t.Error(diff)
	}
}

func TestMigrateFindsTheOverlaysOfAFileInItsRepository(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Write(t, ".git", "HEAD", "")
	testkit.Write(t, "base", "a.yaml", oldWidget)
	const patches = "patches: [{target: {version: v1beta1}, patch: '[]'}]"
	testkit.Write(t, "other", "flux.yaml", "{kind: Kustomization, spec: {path: ./elsewhere, "+patches+"}}")
	migrate(t, exitClean, "", "base/a.yaml")
	testkit.Write(t, "prod", "kustomization.yaml", "resources: [../base/a.yaml]\n"+patches)
	t.Chdir("base")
	testkit.Contains(t, migrate(t, exitFindings, "", "--write", "a.yaml").stderr, "prod/kustomization.yaml:2 selects it")
	if testkit.Read(t, "a.yaml") != oldWidget {
		t.Error("the base has moved alone")
	}
}

func TestMigrateNamesFilesAsGitDoes(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, want := range map[string]string{
		"a\tb.yaml": `"a/a\tb.yaml"`, "a b.yaml": "a/a b.yaml\t", "é\"\\\x01.yaml": `"a/é\"\\\001.yaml"`,
	} {
		testkit.Write(t, ".", name, oldWidget)
		testkit.Contains(t, migrate(t, exitClean, "", name).stdout, "--- "+want+"\n")
	}
}
