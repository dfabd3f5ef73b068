package main

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/convgen/convgen/internal/testkit"
)

func TestBumpNeedsNoFlagInAPreparedProvider(t *testing.T) {
	dir := serverProvider(t)
	testkit.Write(t, dir, "config/convgen.lock", "format: 1\n")
	testkit.Must(t, os.Rename("immutable.yaml", "config/immutable.yaml"))
	testkit.Write(t, dir, "tools/go.mod", "module example.org/tools\n")
	testkit.Write(t, dir, "tools/convgen.lock", "format: 1\n")
	convgen(t, exitClean, "", "generate", "--stamp", "--strict", "--immutable", "config/immutable.yaml")

	if result := convgen(t, exitClean, "", "bump"); result.stderr != "" || !strings.Contains(result.stdout, "9 fields") {
		t.Errorf("got %v", result)
	}
	testkit.Contains(t, testkit.Read(t, "config/convgen.lock"), "phase: served")
	if result := convgen(t, exitClean, "", "bump"); result.stdout+result.stderr != "Nothing to remove.\n" {
		t.Errorf("a second run says %v", result)
	}
	testkit.Must(t, os.Remove("tools/go.mod"))
	testkit.Contains(t, convgen(t, exitFailure, "", "bump").stderr, "config/convgen.lock and tools/convgen.lock")
}

func TestPruneFindsALockWithoutBumps(t *testing.T) {
	dir := freshTypes(t)
	testkit.Must(t, os.Remove("convgen.lock"))
	testkit.Write(t, dir, "config/convgen.lock", "format: 1\nbumps: []\n")
	testkit.Contains(t, convgen(t, exitClean, "", "prune").stdout, "0 fields pruned in 0 files")
}

func TestBumpSaysWhatItDoesNotKnow(t *testing.T) {
	const (
		fields     = "{for: {a: str, b: str}, init: {a: str}}"
		both       = "Disk.*: [b]\n"
		exemptOnly = "kinds: [{kind: '*', immutable: {exempt: [a]}}]"
		addsToDisk = "kinds: [{kind: Disk.*, immutable: {add: [b]}}]"
		says       = "Changing this creates a new one."
	)
	for name, test := range map[string]struct {
		list, config, description, flag string
		exit                            int
		// want is on stderr. Without it, there is nothing to remove.
		want string
	}{
		"no source":               {exit: exitFailure, want: "run convgen init"},
		"an empty list":           {list: "{}", exit: exitFailure, want: "run convgen init"},
		"config that exempts":     {config: exemptOnly, exit: exitFailure, want: "run convgen init"},
		"config for some kinds":   {config: addsToDisk, exit: exitFailure, want: "adds none for Net.demo.convgen.dev"},
		"silent descriptions":     {flag: "--trust-descriptions", exit: exitFailure, want: "run convgen init"},
		"only descriptions":       {flag: "--trust-descriptions", description: says, want: "only a guess"},
		"another provider's list": {list: "Disk.example.org: [a]", exit: exitFailure, want: "there is no kind"},
		"one scope":               {list: "Disk.demo.convgen.dev: [b]", want: "other scope of Disk.demo.m.convgen.dev"},
		"undetermined":            {list: both + "Net.*: {undetermined: no source}", want: "undetermined for Net."},
		"a kind that it lacks":    {list: both, description: says, want: "the list lacks Net.demo.convgen.dev"},

		"a whole list":         {list: both},
		"config for all kinds": {config: "kinds: [{kind: '*', immutable: {add: [b]}}]"},
		"an exempt field":      {list: both, description: says, config: exemptOnly},
		"determined by config": {list: both + "Net.*: {undetermined: no source}", config: "kinds: [{kind: Net.*, immutable: {conditional: [a]}}]"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := testkit.Module(t)
			t.Chdir(dir)
			disk, net := testkit.CRD(t, "Disk", fields), testkit.CRD(t, "Net", fields)
			testkit.Write(t, dir, "package/crds/disk.json", disk)
			testkit.Write(t, dir, "package/crds/disk.m.json", strings.ReplaceAll(disk, "demo.", "demo.m."))
			testkit.Write(t, dir, "package/crds/net.json", strings.ReplaceAll(net, `"a":{`, `"a":{"description":"`+test.description+`",`))
			testkit.Write(t, dir, "convgen.lock", "format: 1\n")
			testkit.Write(t, dir, "convgen.yaml", test.config)
			if test.list != "" {
				testkit.Write(t, dir, "immutable.yaml", test.list)
			}
			result := convgen(t, test.exit, "", strings.Fields("bump "+test.flag)...)
			testkit.Contains(t, result.stderr, test.want)
			if quiet := test.want == ""; quiet != (result.stderr == "") || quiet != strings.Contains(result.stdout, "Nothing to remove") {
				t.Errorf("got %v", result)
			}
			before := testkit.Snapshot(t, dir)
			convgen(t, test.exit, "", strings.Fields("bump "+test.flag)...)
			if diff := cmp.Diff(before, testkit.Snapshot(t, dir)); diff != "" {
				t.Errorf("a second run: %s", diff)
			}
		})
	}
}
