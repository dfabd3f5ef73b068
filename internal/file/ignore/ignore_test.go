package ignore

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func git(t *testing.T, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is the judge, and is not on the PATH")
	}
	out, err := exec.Command("git", args...).CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v: %s", args, err, out)
	}
	return string(out)
}

func TestWhatIsKeptOut(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, ".gitignore", "*.yaml\n")
	write(t, "repo/.git/HEAD", "")
	write(t, "repo/.gitignore", "\ufeff*.gen.yaml\r\n# a.yaml\r\n/build/\r\nout/*\r\n")
	write(t, "repo/apps/.gitignore", "!keep.gen.yaml\n")
	write(t, "repo/build/x", "")
	write(t, "repo/out/x", "")
	absolute, _ := filepath.EvalSymlinks(must(filepath.Abs("repo/apps")))
	for _, c := range []struct {
		root, exclude, path string
		want                bool
	}{
		{"repo", "", "repo/a.yaml", false},
		{"repo", "", "repo/build/a.yaml", true},
		{"repo/apps", "", "repo/apps/a.gen.yaml", true},
		{"repo/apps", "", "repo/apps/keep.gen.yaml", false},
		{"repo/apps", "", "repo/apps/build/a.yaml", false},
		{"repo/build", "", "repo/build/a.gen.yaml", false},
		{"repo/out", "", "repo/out/a.yaml", false},
		{"repo/a.gen.yaml", "*.yaml", "repo/a.gen.yaml", false},
		{"repo", "apps", "repo/apps/x/a.yaml", true},
		{"repo", "apps/x/", "repo/apps/x/a.yaml", true},
		{"repo", "./repo/apps/**", "repo/apps/x/a.yaml", true},
		{"repo", absolute, "repo/apps/x/a.yaml", true},
		{absolute, "repo/apps/x", absolute + "/x/a.yaml", true},
		{"repo", "x/a.yaml", "repo/apps/x/a.yaml", false},
		{"repo/apps", "apps", "repo/apps/a.yaml", false},
	} {
		if got := must(New(c.root, strings.Fields(c.exclude))).Ignores(c.path, false); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
	for _, bad := range []string{"", "[a", `a\`} {
		if _, err := New(".", []string{bad}); err == nil {
			t.Errorf("%q passes for a pattern", bad)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAgreesWithGit(t *testing.T) {
	t.Chdir(t.TempDir())
	git(t, "init", "-q")
	var files []string
	for _, folder := range []string{"", "a/", "b/", "a/a/", "a/b/", "a/b/a/"} {
		for _, name := range []string{"ab", "c.k", "#"} {
			files = append(files, folder+name)
			write(t, folder+name, "")
		}
	}
	git(t, "add", "a/b/c.k")
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	name := func() string { return pick("a", "b", "*", "**", "a*", "?", "*.k", "[!a]", "[[:alpha:]]b", `\#`, "#") }
	for range 40 {
		var all string
		for _, folder := range []string{".", "a"} {
			var lines string
			for range 3 {
				lines += pick("", "", "!") + pick("", "", "/", name()+"/", name()+"/"+name()+"/") + name() + pick("", "", "/", " ") + "\n"
			}
			write(t, folder+"/.gitignore", lines)
			all += folder + ":\n" + lines
		}
		kept, filter := strings.Fields(git(t, "ls-files", "-co", "--exclude-per-directory=.gitignore")), must(New(".", nil))
		for _, path := range files {
			if got := filter.Ignores(path, false); got == slices.Contains(kept, path) {
				t.Fatalf("%s: got %v with\n%s", path, got, all)
			}
		}
	}
}
