// Package checkout lets a test edit and regenerate a copy of an example provider.
package checkout

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

// Checkout is an example in a module of its own, which links this convgen.
type Checkout struct{ Dir string }

// Copy takes the name of a folder under examples.
func Copy(t *testing.T, example string) Checkout {
	t.Helper()
	module := t.TempDir()
	for _, file := range []string{"go.mod", "go.sum"} {
		testkit.Write(t, module, file, testkit.Read(t, testkit.Path("examples", file)))
	}
	testkit.MustGo(t, module, "mod", "edit", "-replace", "github.com/convgen/convgen="+testkit.Path())
	for _, folder := range []string{example, "internal"} {
		testkit.Must(t, os.CopyFS(filepath.Join(module, folder), os.DirFS(testkit.Path("examples", folder))))
	}
	return Checkout{filepath.Join(module, example)}
}

// Regenerate returns what the generators printed.
func (c Checkout) Regenerate(t *testing.T) string {
	t.Helper()
	return testkit.MustGo(t, c.Dir, "generate", ".")
}

// Replace edits the first place in a file that has a text.
func (c Checkout) Replace(t *testing.T, file, before, after string) {
	t.Helper()
	text := testkit.Read(t, c.Dir, file)
	testkit.Contains(t, text, before)
	testkit.Write(t, c.Dir, file, strings.Replace(text, before, after, 1))
}

// RemoveVersions deletes the Go packages of the API versions that match a pattern.
func (c Checkout) RemoveVersions(t *testing.T, pattern string) {
	t.Helper()
	folders, err := filepath.Glob(filepath.Join(c.Dir, "apis", "*", "*", pattern))
	testkit.Must(t, err)
	for _, folder := range folders {
		testkit.Must(t, os.RemoveAll(folder))
	}
}

// UndoBump takes the provider back to its first version.
func (c Checkout) UndoBump(t *testing.T) {
	t.Helper()
	c.RemoveVersions(t, "v*")
	testkit.Write(t, c.Dir, "config/convgen.lock", "format: 1\n")
	c.Regenerate(t)
}
