package main

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/testkit"
)

// expectFindings compares "code severity file kind name path", and holds the text output to the same exit and stderr.
func expectFindings(t *testing.T, wantExit int, args []string, want ...string) {
	t.Helper()
	printed := convgen(t, wantExit, "", append(slices.Clone(args), "-o", "findings")...)
	var report struct {
		Findings []struct{ Code, Severity, File, Kind, Name, Path, Problem string }
		Error    string
	}
	testkit.Must(t, json.Unmarshal([]byte(printed.stdout), &report))
	var got []string
	for _, f := range report.Findings {
		got = append(got, finding.Join(" ", f.Code, f.Severity, f.File, f.Kind, f.Name, f.Path))
		if f.Problem == "" {
			t.Errorf("%s has no problem", f.Code)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%v: -want +got:\n%s", args, diff)
	}
	if report.Findings == nil || (report.Error != "") != (wantExit == exitFailure) {
		t.Errorf("%v prints %s", args, printed.stdout)
	}
	if text := convgen(t, wantExit, "", args...); text.stderr != printed.stderr {
		t.Errorf("%v: stderr is %q, and with JSON %q", args, text.stderr, printed.stderr)
	}
}

func TestTheManualsFindingIsWhatMigratePrints(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Write(t, "", "widget.yaml", "apiVersion: demo.convgen.dev/v1beta1\nkind: Widget\nmetadata:\n  name: one\n"+
		"spec:\n  forProvider:\n    legacyMode: a\n    region: a\n")
	page := testkit.Read(t, testkit.Path("docs", "findings.md"))
	want := testkit.Decode(t, regexp.MustCompile("(?s)```json\n(.*?)```").FindStringSubmatch(page)[1])
	got := testkit.Decode(t, migrate(t, exitFindings, "", "-o", "json", "widget.yaml").stdout)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestFindingsAboutManifests(t *testing.T) {
	thingProject(t, "")
	thing(t, "old.json", "1: for: {disk: [{type: a}, {type: b}]}")
	thing(t, "a.json", "2: for: {zone: a}")
	thing(t, "b.json", "2: for: {zone: b, typo: 1}")
	testkit.Write(t, "", "notes.tpl", "apiVersion: "+testkit.Group+"/v1beta1\nkind: Thing\n")
	testkit.Write(t, "", "other.yaml", "a: 1\n")
	const db, lost = thingKind + " db ", " old.json " + thingKind + " db spec.forProvider.disk[1]"

	expectFindings(t, exitClean, []string{"migrate", "--check", "a.json"})
	expectFindings(t, exitFindings, []string{"migrate", "old.json"}, "value-lost error"+lost)
	expectFindings(t, exitClean, []string{"migrate", "--allow-loss", "old.json"}, "value-lost warning"+lost)
	expectFindings(t, exitFindings, []string{"migrate", "--allow-loss", "--check", "old.json"},
		"outdated error old.json", "value-lost warning"+lost)
	expectFindings(t, exitFindings, []string{"migrate", "notes.tpl"}, "old-mention error notes.tpl "+thingKind)
	expectFindings(t, exitFindings, []string{"migrate", "--namespaced", "team", "a.json"},
		"unknown-kind error a.json "+db+"kind")
	expectFindings(t, exitFailure, []string{"migrate", "absent.yaml"})
	expectFindings(t, exitFindings, []string{"plan", "--immutable", "immutable.yaml", "a.json", "b.json"},
		"unknown-field warning b.json "+db+"spec.forProvider.typo",
		"replacement error b.json "+db+"spec.forProvider.zone")
	expectFindings(t, exitClean, []string{"convert", "a.json", "other.yaml"}, "unknown-kind warning other.yaml")
	expectFindings(t, exitClean, []string{"check", "--runs", "1", "--objects", "other.yaml"}, "nothing-to-do warning")
}

func TestFindingsAboutCRDs(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Write(t, "", "base.json", testkit.CRD(t, "Thing", "for: {a: str, b: str, c: str}"))
	testkit.Write(t, "", "crd.json", testkit.CRD(t, "Thing", "for: {a: str, b: int}", "for: {b: int}"))
	const at = " crd.json " + thingKind + " spec."
	between := func(severity string) []string {
		return []string{"no-effect " + severity + at + "forProvider.a", "no-webhook " + severity + at + "conversion"}
	}
	expectFindings(t, exitClean, []string{"diff", "--crds", "crd.json"}, between("warning")...)
	expectFindings(t, exitFindings, []string{"diff", "--crds", "crd.json", "--base", "base.json"}, slices.Concat(
		[]string{"type-changed error" + at + "forProvider.b", "field-removed error" + at + "forProvider.c"},
		between("warning"))...)

	generate := []string{"generate", "--crds", "crd.json", "--out", "out"}
	expectFindings(t, exitFindings, append(generate, "--strict"), between("error")...)
	testkit.Must(t, os.RemoveAll("out"))
	stale := convgen(t, exitFindings, "", append(generate, "--verify", "-o", "json")...).stdout
	testkit.Contains(t, stale, `"code": "stale-file"`, `"file": "out/`)
}

func TestFindingsOfABump(t *testing.T) {
	dir := serverProvider(t)
	testkit.Write(t, dir, "apis/demo/v1beta1/doc.go",
		fmt.Sprintf("// +groupName=%s\npackage v1beta1\n\ntype Server struct{}\n", testkit.Group))
	expectFindings(t, exitClean, append(bumpServer, "--dry-run"),
		"old-go-type warning apis/demo/v1beta1/doc.go Server."+testkit.Group)
	testkit.Write(t, dir, "convgen.lock", "format: 1\nbumps: []\n")
	expectFindings(t, exitClean, []string{"prune"}, "nothing-to-do warning convgen.lock")
}

func TestFindingsOfStorage(t *testing.T) {
	for _, command := range []string{"check", "migrate"} {
		args := append(strings.Fields("storage "+command+" --all --kubeconfig"), emptyCluster(t))
		expectFindings(t, exitClean, args, "nothing-to-do warning")
	}
}
