//go:build e2e

package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

// script is a block of shell in the manual, perhaps in a list.
var script = regexp.MustCompile("(?s)```sh\n(.*?)```")

// step matches a numbered step's first line.
var step = regexp.MustCompile(`(?m)^\d+\. `)

// commandsOf returns the shell blocks of one numbered step of a guide.
func commandsOf(t *testing.T, page, section string, number int) string {
	t.Helper()
	_, text, _ := strings.Cut(testkit.Read(t, testkit.Path("docs", page)), "\n## "+section+"\n")
	text, _, _ = strings.Cut(text, "\n## ")
	var shown string
	if steps := step.Split(text, -1); number < len(steps) {
		for _, match := range script.FindAllStringSubmatch(steps[number], -1) {
			shown += match[1]
		}
	}
	if shown == "" {
		t.Fatalf("step %d of %q shows no command", number, section)
	}
	return shown
}

// try runs a step as it is written: once, or if it names $GROUP, once for each. It returns whether all exited 0.
func (c *cluster) try(t *testing.T, section string, number int) (output string, passed bool) {
	t.Helper()
	shown, passed := commandsOf(t, "upgrading.md", section, number), true
	for _, group := range groups {
		printed, err := c.Try(t.Context(), "GROUP="+group+"\n"+shown)
		output, passed = output+printed, passed && err == nil
		if !strings.Contains(shown, "$GROUP") {
			break
		}
	}
	t.Logf("%s, step %d:\n%s", section, number, output)
	return output, passed
}

// follow expects a step to pass, with no warning.
func (c *cluster) follow(t *testing.T, section string, number int) string {
	t.Helper()
	output, passed := c.try(t, section, number)
	if !passed || strings.Contains(output, "warning:") {
		t.Fatalf("step %d of %q fails or warns", number, section)
	}
	return output
}

// expectFindings expects a step of the upgrade to stop the operator, and to say these things.
func (c *cluster) expectFindings(t *testing.T, number int, parts ...string) {
	t.Helper()
	output, passed := c.try(t, order, number)
	if passed {
		t.Fatalf("step %d of %q passes, want %q", number, order, parts)
	}
	testkit.Contains(t, output, parts...)
}
