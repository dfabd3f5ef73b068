package packaging

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

// annotations returns what GitHub makes of a log, as "severity file:line message".
func annotations(t *testing.T, log string) string {
	var file struct {
		ProblemMatcher []struct {
			Pattern []struct {
				Regexp                        string
				File, Line, Severity, Message int
			}
		}
	}
	testkit.Must(t, json.Unmarshal([]byte(testkit.Read(t, "provider", "convgen-matcher.json")), &file))
	var found strings.Builder
	for line := range strings.SplitSeq(log, "\n") {
		for _, matcher := range file.ProblemMatcher {
			pattern := matcher.Pattern[0]
			if groups := regexp.MustCompile(pattern.Regexp).FindStringSubmatch(line); groups != nil {
				groups[0] = ""
				fmt.Fprintf(&found, "%s %s:%s %s\n", groups[pattern.Severity], groups[pattern.File], groups[pattern.Line], groups[pattern.Message])
				break
			}
		}
	}
	return found.String()
}

func TestHookAndMatcher(t *testing.T) {
	bin := t.TempDir()
	testkit.MustGo(t, testkit.Path(), "build", "-o", bin, "./cmd/convgen")
	dir := testkit.Module(t)
	shell := func(wantSuccess bool, script string) string {
		t.Helper()
		command := exec.CommandContext(t.Context(), "sh", "-ec", script)
		command.Dir, command.Env = dir, append(os.Environ(), "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"), "GIT_CONFIG_GLOBAL="+os.DevNull)
		output, err := command.CombinedOutput()
		if (err == nil) != wantSuccess {
			t.Fatalf("%s: %v\n%s", script, err, output)
		}
		return string(output)
	}
	const (
		crdPath  = "package/crds/widget.yaml"
		generate = "convgen generate --apis apis --stamp; "
		commit   = "git add --all; git commit --quiet --message change"
	)
	testkit.WriteAPIs(t, dir, testkit.Write(t, dir, crdPath, testkit.Read(t, testkit.Path("testdata", "cases", "widget", "crd.yaml"))))
	shell(true, "git init --quiet; git config user.name test; git config user.email test@example.org")
	hook := strings.Replace(testkit.Read(t, "provider", "pre-commit"), "go tool convgen", "command convgen", 1)
	hookPath := testkit.Write(t, dir, ".git/hooks/pre-commit", hook)
	testkit.Must(t, os.Chmod(hookPath, 0o755))

	testkit.Contains(t, annotations(t, shell(false, commit)), " "+crdPath+": stale;")
	testkit.Contains(t, shell(false, generate+"git commit --quiet --message change"), "stage or stash", "internal/conversions/")
	shell(true, commit)

	// A linked worktree is where git points hooks at another folder.
	linked := filepath.Join(t.TempDir(), "linked")
	shell(true, "git worktree add --quiet "+linked)
	dir = linked
	shell(true, "echo text > README; "+commit)

	text := testkit.Read(t, dir, crdPath)
	lineOf := func(part string) int {
		before, _, _ := strings.Cut(text, part)
		return 1 + strings.Count(before, "\n")
	}
	testkit.Write(t, dir, crdPath, strings.Replace(text, "region: {type: string}", "region: {type: string, enum: [eu]}", 1))
	testkit.Contains(t, annotations(t, shell(false, commit)),
		fmt.Sprintf("error %s:%d widgets.demo.convgen.dev v1beta1: spec.forProvider.region: enum", crdPath, lineOf("region:")),
		fmt.Sprintf("warning %s:%d widgets.demo.convgen.dev v1beta1 to v1beta2: spec.forProvider.legacyMode: removed", crdPath, lineOf("legacyMode:")))

	testkit.Write(t, dir, crdPath, text)
	shell(true, "git reset --quiet")
	testkit.Must(t, os.WriteFile(hookPath, []byte(strings.Replace(hook, `flags=""`, `flags="--immutable config/immutable.yaml"`, 1)), 0o755))
	testkit.Write(t, dir, "config/immutable.yaml", "Widget.demo.convgen.dev: [zone]\n")
	testkit.Contains(t, shell(false, commit), "zz_generated.immutable.go: stale")

	testkit.Write(t, dir, "convgen.yaml", "# rules\nkimds: []\n")
	testkit.Contains(t, annotations(t, shell(false, commit)), " convgen.yaml:2 ")
}
