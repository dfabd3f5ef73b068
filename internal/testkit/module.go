package testkit

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// ModulePath is that of the modules that Module makes.
const ModulePath = "example.org/provider"

// Module returns the folder of a fresh Go module that links this checkout.
func Module(t testing.TB) string {
	t.Helper()
	const convgen = "github.com/convgen/convgen"
	dir := t.TempDir()
	requirements := strings.Replace(Read(t, Path("go.mod")), convgen, ModulePath, 1)
	Write(t, dir, "go.mod", requirements+"\nrequire "+convgen+" v0.0.0\n\nreplace "+convgen+" => \""+Path()+"\"\n")
	Write(t, dir, "go.sum", Read(t, Path("go.sum")))
	return dir
}

// Go runs the go command in a folder, and returns all that it printed.
func Go(dir string, arguments ...string) (string, error) {
	command := exec.Command("go", arguments...)
	command.Dir, command.Env = dir, append(os.Environ(), "GOWORK=off", "PWD="+dir)
	output, err := command.CombinedOutput()
	return string(output), err
}

var passingLines = regexp.MustCompile(`(?m)^\s*(=== |--- PASS).*\n`)

// MustGo is Go for a command that must succeed.
func MustGo(t testing.TB, dir string, arguments ...string) string {
	t.Helper()
	output, err := Go(dir, arguments...)
	if err != nil {
		t.Fatalf("go %s: %v\n%.6000s", strings.Join(arguments, " "), err, passingLines.ReplaceAllString(output, ""))
	}
	return output
}
