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

// hurry spares the test the minute and the rate limit that are meant for a large cluster.
const hurry = `convgen() { if [ $1 = upgrade ]; then set -- "$@" --settle=1s --qps=200; fi; command convgen "$@"; }`

func (c *cluster) script(t *testing.T, section string, number int) string {
	return hurry + "\nPACKAGE=" + c.target + "\n" + commandsOf(t, "upgrading.md", section, number)
}

// try runs a step as it is written, and returns whether it exited 0.
func (c *cluster) try(t *testing.T, section string, number int) (output string, passed bool) {
	t.Helper()
	output, err := c.Try(t.Context(), c.script(t, section, number))
	t.Logf("%s, step %d:\n%s", section, number, output)
	return output, err == nil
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

// expectFindings expects the first step to stop the operator, and to say these things.
func (c *cluster) expectFindings(t *testing.T, parts ...string) (output string) {
	t.Helper()
	output, passed := c.try(t, commands, look)
	if passed {
		t.Fatalf("convgen upgrade exits 0, want %q", parts)
	}
	testkit.Contains(t, output, parts...)
	return output
}

// nextCommand is the last line that convgen upgrade prints.
func nextCommand(output string) string {
	output = strings.TrimSpace(output)
	return output[strings.LastIndex(output, "\n")+1:]
}

// upgradeTo installs a release once convgen finds that safe, with the command that it gives.
func (c *cluster) upgradeTo(t *testing.T, r release) {
	t.Helper()
	c.target = c.publish(t, r)
	c.Run(t, nextCommand(c.follow(t, commands, look)))
	c.awaitUpgrade(t, r)
}

// awaitUpgrade also waits for the revision's own conditions, which convgen goes by.
func (c *cluster) awaitUpgrade(t *testing.T, r release) {
	t.Helper()
	c.awaitRelease(t, r, c.target)
	c.awaitScript(t, `! kubectl get providerrevisions -o jsonpath='{.items[?(@.spec.desiredState=="Active")].status.conditions[*].status}' | grep -E 'False|Unknown'`)
}
