package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/migration"
)

func diffJSON(t *testing.T, wantExit int, args ...string) []migration.Change {
	t.Helper()
	var report struct{ Changes []migration.Change }
	testkit.Must(t, json.Unmarshal([]byte(convgen(t, wantExit, "", append([]string{"diff", "-o", "json"}, args...)...).stdout), &report))
	return report.Changes
}

// inShort has a line for each change: ! is breaking, and ? a warning.
func inShort(changes []migration.Change) (lines []string) {
	for _, c := range changes {
		line := strings.Join(strings.Fields(fmt.Sprint(c.Change, " ", c.Path, " ", c.Step, " ", c.Rule)), " ")
		if c.Breaking {
			line = "! " + line
		} else if c.Warning != "" {
			line = "? " + line
		}
		lines = append(lines, line)
	}
	return lines
}

func TestDiffBetweenVersions(t *testing.T) {
	crd := testkit.Write(t, t.TempDir(), "crd.json", testkit.CRD(t, "Thing",
		"{for: {disk: [{kmsKey: str, size: num}], old: {a: str, b: str}, zone: str}, init: {zone: str}, at: {gone: str}}",
		"{for: {disk: {kmsKeyId: str, size: str}, zone: str}, init: {}, at: {}}"))
	want := []string{
		"list-to-object spec.forProvider.disk unwrap",
		"added spec.forProvider.disk.kmsKeyId stash",
		"? removed spec.forProvider.disk[*].kmsKey stash - move: {from: 'disk[*].kmsKey', to: disk.kmsKeyId}",
		"type spec.forProvider.disk[*].size cast",
		"? removed spec.forProvider.old stash - drop: old",
		"removed spec.initProvider.zone move",
		"removed status.atProvider.gone stash",
		"? no-webhook spec.conversion",
	}
	changes := diffJSON(t, exitClean, "--crds", crd)
	if diff := cmp.Diff(want, inShort(changes)); diff != "" {
		t.Error(diff)
	}
	text := convgen(t, exitClean, "", "diff", "--crds", crd).stdout
	if !strings.HasPrefix(text, "8 changes in 1 CRD: 0 breaking, 3 warnings.") || strings.Index(text, "Warnings") > strings.Index(text, "Other changes") {
		t.Errorf("the summary is first, and warnings next:\n%s", text)
	}

	// The rules can be pasted as they are.
	config := "packagingAddsConversion: true\nkinds:\n- kind: Thing.*\n  from: v1beta1\n  to: v1beta2\n  rules:\n  " + changes[2].Rule + "\n  " + changes[4].Rule
	testkit.Contains(t, convgen(t, exitClean, "", "diff", "--crds", crd, "--config", testkit.Write(t, t.TempDir(), "c.yaml", config)).stdout, "0 warnings")
}

func TestDiffBetweenReleases(t *testing.T) {
	const fields = "{for: {a: str, b: [{c: str}]}, at: {id: str}}"
	one, two := testkit.CRD(t, "Thing", fields), testkit.CRD(t, "Thing", fields, fields)
	edited := func(crd string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(crd) }
	withEnum := func(values string) string {
		return edited(one, `"a":{"type":"string"`, `"a":{"enum":[`+values+`],"type":"string"`)
	}
	for name, test := range map[string]struct {
		base, current string
		want          []string
	}{
		"nothing":         {one, one, nil},
		"a new field":     {one, testkit.CRD(t, "Thing", "{for: {a: str, b: [{c: str, d: str}]}, at: {id: str}}"), []string{"added spec.forProvider.b[*].d"}},
		"removed, status": {one, testkit.CRD(t, "Thing", "{for: {a: str}, at: {}}"), []string{"! removed spec.forProvider.b", "! removed status.atProvider.id"}},
		"types":           {one, testkit.CRD(t, "Thing", "{for: {a: num, b: {c: str}}, at: {id: str}}"), []string{"! type spec.forProvider.a", "! list-to-object spec.forProvider.b"}},
		"required":        {one, edited(one, `"properties":{"a"`, `"required":["a"],"properties":{"a"`), []string{"! required spec.forProvider.a"}},
		"required by CEL": {one, edited(one, `"spec":{"type"`, `"spec":{"x-kubernetes-validations":[{"rule":"has(self.forProvider.a)","message":"spec.forProvider.a is a required parameter"}],"type"`), []string{"! required spec.forProvider.a"}},
		"narrowed enum":   {withEnum(`"x","y"`), withEnum(`"x"`), []string{"! enum spec.forProvider.a"}},
		"widened enum":    {withEnum(`"x"`), withEnum(`"x","y"`), nil},
		"a new version":   {one, two, []string{"version-added"}},
		"stored at once":  {one, edited(two, `"storage":true`, `"storage":false`, `"storage":false`, `"storage":true`), []string{"? storage", "version-added"}},
		"stored later":    {two, edited(two, `"storage":true`, `"storage":false`, `"storage":false`, `"storage":true`), []string{"storage"}},
		"version removed": {two, one, []string{"! version-removed"}},
		"not served":      {one, edited(one, `"served":true`, `"served":false`), []string{"! version-removed"}},
		"another kind":    {one, testkit.CRD(t, "Other", fields), []string{"crd-added", "! crd-removed"}},
	} {
		dir, exit := t.TempDir(), exitClean
		if strings.Contains(strings.Join(test.want, ""), "!") {
			exit = exitFindings
		}
		got := inShort(diffJSON(t, exit, "--base", testkit.Write(t, dir, "base.json", test.base), "--crds", testkit.Write(t, dir, "now.json", test.current)))
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestDiffAgainstAGitRevision(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	dir := t.TempDir()
	t.Chdir(dir)
	testkit.Write(t, dir, "package/crds/thing.json", testkit.CRD(t, "Thing", "for: {a: str, 'b`<i>': str}"))
	testkit.Write(t, dir, "package/crds/a folder/other.yaml", testkit.CRD(t, "Other", "for: {}"))
	testkit.Write(t, dir, "shared/linked.yaml", testkit.CRD(t, "Linked", "for: {}"))
	testkit.Write(t, dir, "alone.yaml", testkit.CRD(t, "Alone", "for: {}"))
	testkit.Must(t, os.Symlink("../../shared", "package/crds/shared"))
	testkit.Must(t, os.Symlink("../alone.yaml", "shared/alone.yaml"))
	testkit.Must(t, os.Symlink("../shared", "shared/again"))
	for _, args := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.org -c commit.gpgsign=false commit -qm first"} {
		output, err := exec.Command("git", strings.Fields(args)...).CombinedOutput()
		if err != nil {
			t.Fatalf("git %s: %v: %s", args, err, output)
		}
	}
	testkit.Contains(t, convgen(t, exitClean, "", "diff", "--base", "HEAD").stdout, "No changes.")
	testkit.Write(t, dir, "package/crds/thing.json", testkit.CRD(t, "Thing", "for: {a: str}"))
	for _, crds := range []string{"package/crds", dir + "/package/crds/thing.json"} {
		testkit.Contains(t, convgen(t, exitFindings, "", "diff", "--base", "HEAD", "--crds", crds, "-o", "markdown").stdout,
			"1 change in 1 CRD: 1 breaking", "### Breaking changes", "#### things.demo.convgen.dev v1beta1", "- `` spec.forProvider[\"b`<i>\"] `` is removed.")
	}
	t.Setenv("GIT_DIR", ".git") // as in a hook
	convgen(t, exitFindings, "", "diff", "--base", "HEAD")
	testkit.Contains(t, convgen(t, exitFailure, "", "diff", "--base", "--nowhere").stderr, "neither a path nor a git revision")
}
