package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/convgen/convgen/internal/testkit"
)

const (
	phasedLock = "config/convgen.lock"
	oldAPI     = "apis/demo/v1beta1/"
	importsOld = "package config\n\nimport old \"example.org/provider/apis/demo/v1beta1\"\n\n"
	registers  = `package apis

import (
	v1beta1 "example.org/provider/apis/demo/v1beta1"
	v1beta2 "example.org/provider/apis/demo/v1beta2"
)

func init() {
	AddToSchemes = append(AddToSchemes,
		v1beta1.SchemeBuilder.AddToScheme,
		v1beta2.SchemeBuilder.AddToScheme,
	)
}
`
)

var phasedKinds = []string{"Disk", "DiskSet"}

func lockIn(phases ...string) string {
	text := "# Ours.\nformat: 1\nbumps:\n"
	for i, phase := range phases {
		text += fmt.Sprintf("  - phase: %s # see the notes\n    kinds:\n"+
			"      - {kind: %s.demo.convgen.dev, from: v1beta1, to: v1beta2, removed: [a]}\n", phase, phasedKinds[i])
	}
	return text
}

// phasedProvider has a bump of one kind for each phase, and was generated so.
func phasedProvider(t *testing.T, phases ...string) string {
	t.Helper()
	dir := testkit.Module(t)
	t.Chdir(dir)
	testkit.Write(t, dir, phasedLock, lockIn(phases...))
	testkit.Write(t, dir, "apis/zz_register.go", registers)
	for _, version := range []string{"v1beta1", "v1beta2"} {
		folder, clause := "apis/demo/"+version+"/", "package "+version+"\n"
		testkit.Write(t, dir, folder+"zz_groupversion_info.go", "// +groupName=demo.convgen.dev\n"+clause+"\nvar SchemeBuilder int\n")
		managed := clause
		for _, kind := range phasedKinds {
			file := folder + "zz_" + strings.ToLower(kind)
			testkit.Write(t, dir, file+"_types.go", clause+"\ntype "+kind+" struct {\n\tM int `json:\"metadata\"`\n\tS int `json:\"spec\"`\n}\n")
			testkit.Write(t, dir, file+"_terraformed.go", clause+"\nfunc (tr *"+kind+") GetID() {}\n")
			managed += "\n// Get of this " + kind + ".\nfunc (mg *" + kind + ") Get() {}\n"
		}
		testkit.Write(t, dir, folder+"zz_generated.managed.go", managed)
		testkit.Write(t, dir, folder+"zz_generated.conversion_spokes.go", clause+"\nimport \"fmt\"\n\nfunc (tr *Disk) ConvertTo() { fmt.Print() }\n")
	}
	for i, phase := range phases {
		generatedAs(t, phasedKinds[i], phase)
	}
	return dir
}

func generatedAs(t *testing.T, kind, phase string) {
	t.Helper()
	text := testkit.CRD(t, kind, "{for: {a: str, b: str}, init: {a: str, b: str}}", "{for: {a: str, b: str}, init: {b: str}}")
	if phase == "removed" {
		testkit.Must(t, os.Remove(oldAPI+"zz_"+strings.ToLower(kind)+"_types.go"))
		text = strings.Replace(testkit.CRD(t, kind, "{for: {a: str}}"), `"name":"v1beta1"`, `"name":"v1beta2"`, 1)
	}
	stored := map[bool]string{true: "v1beta1", false: "v1beta2"}[phase == "served"]
	text = strings.Replace(strings.ReplaceAll(text, `"storage":true`, `"storage":false`),
		stored+`","served":true,"storage":false`, stored+`","served":true,"storage":true`, 1)
	testkit.Write(t, "", "package/crds/"+kind+".json", text)
}

// changesNothing returns all that bump prints.
func changesNothing(t *testing.T, exit int, flags ...string) string {
	t.Helper()
	before := testkit.Snapshot(t, ".")
	result := convgen(t, exit, "", append([]string{"bump"}, flags...)...)
	if diff := cmp.Diff(before, testkit.Snapshot(t, ".")); diff != "" {
		t.Error(diff)
	}
	return result.stdout + result.stderr
}

func TestAPhaseTakesTheBumpsThatAreOneReleaseBefore(t *testing.T) {
	for step, want := range map[string]string{
		"served to stored":         "stored",
		"stored to removed":        "removed",
		"stored served to stored":  "stored stored",
		"stored served to removed": "removed served",
		"removed served to stored": "removed stored",
		"served served to stored":  "stored stored",
	} {
		t.Run(step, func(t *testing.T) {
			from, next, _ := strings.Cut(step, " to ")
			phasedProvider(t, strings.Fields(from)...)
			dry := changesNothing(t, exitClean, "--phase", next, "--dry-run")
			report, advice, _ := strings.Cut(convgen(t, exitClean, "", "bump", "--phase", next).stdout, "\n\n")
			testkit.Contains(t, dry, report, "dry run")
			testkit.Contains(t, advice, "make generate")
			if diff := cmp.Diff(lockIn(strings.Fields(want)...), testkit.Read(t, phasedLock)); diff != "" {
				t.Error(diff)
			}
			testkit.Contains(t, changesNothing(t, exitClean, "--phase", next), "is "+next+" already")
		})
	}
}

func TestAPhaseIsNeitherSkippedNorTakenBack(t *testing.T) {
	for step, want := range map[string]string{
		"served to removed":         "run convgen bump --phase stored",
		"removed served to removed": "the bump of DiskSet.demo.convgen.dev to v1beta2 is only served",
		"stored to served":          "from version control",
		"removed to stored":         "is already removed",
		"served to next":            "use served, stored or removed",
		"served to ":                "use served, stored or removed",
		" to stored":                "has no bump yet",
	} {
		t.Run(step, func(t *testing.T) {
			from, next, _ := strings.Cut(step, " to ")
			phasedProvider(t, strings.Fields(from)...)
			testkit.Contains(t, changesNothing(t, exitFailure, "--phase", next), want)
		})
	}
}

func TestAPhaseThatWasNeverGeneratedIsSkipped(t *testing.T) {
	phasedProvider(t, "served")
	convgen(t, exitClean, "", "bump", "--phase", "stored")
	testkit.Contains(t, changesNothing(t, exitFailure, "--phase", "removed"), "still stores v1beta1", "make generate")
	testkit.Write(t, "", phasedLock, lockIn("removed"))
	testkit.Contains(t, changesNothing(t, exitFailure, "--phase", "removed"), "still stores v1beta1")

	phasedProvider(t, "served")
	testkit.Must(t, os.RemoveAll("apis/demo/v1beta2"))
	testkit.Contains(t, changesNothing(t, exitFailure, "--phase", "stored"), "no Go type for v1beta2")
	testkit.Write(t, "", "package/crds/Disk.json", testkit.CRD(t, "Disk", "{for: {a: str}}"))
	testkit.Contains(t, changesNothing(t, exitFailure, "--phase", "stored"), "does not serve v1beta2")
}

func TestAPhaseThatNoTagHasGetsAWarning(t *testing.T) {
	phasedProvider(t, "served")
	git := func(words string) {
		command := exec.Command("git", strings.Fields("-c user.name=test -c user.email=test@example.org "+words)...)
		command.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
		if output, err := command.CombinedOutput(); err != nil {
			t.Skipf("this needs git: %v\n%s", err, output)
		}
	}
	for _, step := range []struct {
		git   string
		warns bool
	}{
		{"init --quiet", false}, {"commit --allow-empty -m first", false}, {"tag v1", true},
		{"add .", true}, {"commit -m served", true}, {"tag v2", false},
	} {
		git(step.git)
		said := convgen(t, exitClean, "", "bump", "--phase", "stored", "--dry-run").stderr
		if strings.Contains(said, "no Git tag has") != step.warns {
			t.Errorf("after git %s, bump says %q", step.git, said)
		}
	}
}

func TestRemovedDeletesOnlyTheKindsFiles(t *testing.T) {
	dir := phasedProvider(t, "stored", "served")
	testkit.Write(t, dir, oldAPI+"extract.go", "package v1beta1\n\ntype T struct{ Disk int }\n\nfunc F(Disk T) T { return T{Disk: Disk.Disk} }\n")
	testkit.Write(t, dir, "config/config.go", importsOld+"var _ old.DiskSet\n")
	want := testkit.Snapshot(t, dir)
	for _, file := range []string{"zz_disk_types.go", "zz_disk_terraformed.go", "zz_generated.conversion_spokes.go"} {
		delete(want, oldAPI+file)
	}
	want[oldAPI+"zz_generated.managed.go"] = "package v1beta1\n\n// Get of this DiskSet.\nfunc (mg *DiskSet) Get() {}\n"
	want[phasedLock] = lockIn("removed", "served")
	resumes(t, dir, "config/.convgen-bump.undo", "bump", "--phase", "removed")
	if diff := cmp.Diff(want, testkit.Snapshot(t, dir)); diff != "" {
		t.Error(diff)
	}
}

func TestRemovedDeletesAFolderThatHasNoKindLeft(t *testing.T) {
	for _, phase := range []string{"stored", "removed"} { // the second is a lock that was edited by hand
		dir := phasedProvider(t, "stored", "stored")
		testkit.Write(t, dir, phasedLock, lockIn(phase, phase))
		testkit.Write(t, dir, "examples/disk.yaml", "apiVersion: demo.convgen.dev/v1beta1\nkind: Disk\n")
		testkit.Contains(t, convgen(t, exitClean, "", "bump", "--phase", "removed").stderr, "examples/disk.yaml", "convgen migrate --write examples")
		if _, err := os.Stat(oldAPI); err == nil {
			t.Errorf("%v are left", slices.Collect(maps.Keys(testkit.Snapshot(t, oldAPI))))
		}
		want := slices.DeleteFunc(strings.SplitAfter(registers, "\n"), func(line string) bool { return strings.Contains(line, "v1beta1") })
		if diff := cmp.Diff(strings.Join(want, ""), testkit.Read(t, "apis/zz_register.go")); diff != "" {
			t.Error(diff)
		}
	}
}

func TestRemovedListsWhatItWouldBreak(t *testing.T) {
	for want, file := range map[string][2]string{
		"config/a.go:5: v1beta1.Disk goes;":                        {"config/a.go", importsOld + "var _ old.Disk\n"},
		"a_test.go:3: example.org/provider/apis/demo/v1beta1 goes": {"a_test.go", strings.Replace(importsOld, "old", "_", 1)},
		"hooks.go:3: v1beta1.Disk goes;":                           {oldAPI + "hooks.go", "package v1beta1\n\nfunc (d *Disk) Mine() {}\n"},
		"zzz.go:3: this hand-written file declares Disk":           {oldAPI + "zzz.go", "package v1beta1\n\ntype Disk struct{}\n"},
		"convgen.yaml:1: the rules of Disk.* start from v1beta1":   {"convgen.yaml", "kinds: [{kind: Disk.*, from: v1beta1, to: v1beta2, rules: [drop: a]}]"},
		"convgen.yaml:1: the versions of * list v1beta1":           {"convgen.yaml", "kinds: [{kind: '*', versions: [v1beta1, v1beta2]}]"},
	} {
		t.Run(want, func(t *testing.T) {
			testkit.Write(t, phasedProvider(t, "stored", "stored"), file[0], file[1])
			testkit.Contains(t, changesNothing(t, exitFindings, "--phase", "removed"), want, "Nothing was changed")
			testkit.Contains(t, changesNothing(t, exitFindings, "--phase", "removed", "-o", "json"), `"removed-in-use"`)
		})
	}
}

func TestRemovedWarnsOfStrings(t *testing.T) {
	for text, warns := range map[string]bool{
		`"example.org/provider/apis/demo/v1beta1.Disk"`:    true,
		`"example.org/provider/apis/demo/v1beta1.DiskSet"`: false,
		`"example.org/provider/apis/demo/v1beta2.Disk"`:    false,
		`"demo.convgen.dev/v1beta1", "Disk"`:               true,
		`"demo.convgen.dev/v1beta1", "DiskSet"`:            false,
		`"other.demo.convgen.dev/v1beta1", "Disk"`:         false,
	} {
		testkit.Write(t, phasedProvider(t, "stored", "served"), "config/a.go", "package config\n\nvar _ = f("+text+")\n")
		said := convgen(t, exitClean, "", "bump", "--phase", "removed").stderr
		if strings.Contains(said, "config/a.go:3: this string names") != warns {
			t.Errorf("of %s, bump says %q", text, said)
		}
	}
}

func TestRemovedMendsALockThatWasEditedByHandAfterAFailedGenerate(t *testing.T) {
	dir := phasedProvider(t, "stored", "served")
	testkit.Must(t, os.RemoveAll("package/crds"))
	testkit.Contains(t, changesNothing(t, exitFailure, "--phase", "removed"), "package/crds")
	testkit.Write(t, dir, phasedLock, lockIn("removed", "served"))
	testkit.Contains(t, convgen(t, exitClean, "", "bump", "--phase", "removed").stdout, "3 generated files deleted")
}

func TestTheLockKeepsItsText(t *testing.T) {
	const first = "# Advance each bump's phase by hand, a release at a time: served, stored, removed.\n"
	for _, newline := range []string{"\n", "\r\n"} {
		phasedProvider(t, "served")
		testkit.Write(t, "", phasedLock, strings.ReplaceAll("\ufeff"+first+lockIn("served"), "\n", newline))
		testkit.Write(t, "", "config/immutable.yaml", "Disk.*: [a, b]")
		convgen(t, exitClean, "", "bump", "--phase", "stored")
		convgen(t, exitClean, "", "bump")
		kept := "--phase removed.\n" + lockIn("stored") + "  - phase: served\n"
		testkit.Contains(t, testkit.Read(t, phasedLock), "\ufeff# Advance it", strings.ReplaceAll(kept, "\n", newline))
	}
}
