package openstack

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/convgen/convgen/internal/testkit"
)

const guide = "docs/bumping.md"

// followGuide takes the example back to before its bump, and then runs the
// guide's commands as they are written. That must give the example again.
func (p project) followGuide(t *testing.T) {
	bumped := testkit.Snapshot(t, p.Dir)
	p.UndoBump(t)
	p.wantVersions(t, network, "v1beta1(stored)")
	for _, args := range []string{"init --quiet", "add .", "-c user.name=test -c user.email=test@example.org commit --quiet --message released", "update-ref refs/remotes/origin/main HEAD"} {
		git := exec.Command("git", strings.Fields(args)...)
		git.Dir, git.Env = filepath.Dir(p.Dir), append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
		if output, err := git.CombinedOutput(); err != nil {
			t.Skipf("the guide needs git: %v\n%s", err, output)
		}
	}

	// This example has no main for init to edit, so it has the edits by hand. make e2e runs init.
	for _, args := range testkit.Shown(t, guide, "In three commands") {
		if args[0] != "init" {
			p.convgen(t, args[0], args[1:]...)
		}
	}
	for _, args := range testkit.Shown(t, "docs/init.md", "By hand") {
		testkit.Contains(t, bumped["generate.go"], "//go:generate go tool convgen "+strings.Join(args, " ")+"\n")
	}
	p.Regenerate(t)
	if diff := cmp.Diff(bumped, testkit.Snapshot(t, p.Dir)); diff != "" {
		t.Errorf("the guide does not give the example:\n%.6000s", diff)
	}
	p.runShown(t, releasing, "In CI")
}

func (p project) runShown(t *testing.T, page, section string) {
	t.Helper()
	commands := testkit.Shown(t, page, section)
	if len(commands) == 0 {
		t.Fatalf("%s shows no command under %s", page, section)
	}
	for _, args := range commands {
		p.convgen(t, args[0], args[1:]...)
	}
}

func TestTheGuideNamesTheVersionsThatTheExampleUses(t *testing.T) {
	requirements, count := testkit.Read(t, "..", "go.mod"), 0
	for word := range strings.FieldsSeq(testkit.Read(t, testkit.Path(guide))) {
		if module, version, pinned := strings.Cut(word, "@"); pinned {
			testkit.Contains(t, requirements, module+" "+version)
			count++
		}
	}
	if count == 0 {
		t.Error("the guide pins nothing")
	}
}
