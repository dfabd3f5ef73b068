package promised

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

func TestTheManualsStepCompilesOnlyWithItsEffect(t *testing.T) {
	page := testkit.Read(t, testkit.Path("docs", "architecture.md"))
	example := regexp.MustCompile("(?s)```go\n(.*?)```").FindStringSubmatch(page)[1]
	// Under another name, so that a reader who follows the page does not break this.
	example = regexp.MustCompile(`\bSuffix\b`).ReplaceAllString(example, "onThePage")
	build := func(source string) (string, error) {
		dir := t.TempDir()
		file := testkit.Write(t, dir, "step.go", source+"\nvar _, _ = ifSet(&onThePage{}), rule(&onThePage{})\n")
		overlay := testkit.Object{"Replace": testkit.Object{testkit.Path("pkg", "conversion", "on_the_page.go"): file}}
		flag := "-overlay=" + testkit.Write(t, dir, "overlay.json", testkit.JSON(t, overlay))
		output, err := exec.Command("go", "build", flag, module+"pkg/conversion").CombinedOutput()
		return string(output), err
	}
	output, err := build(example)
	if err != nil {
		t.Errorf("%v\n%s", err, output)
	}
	output, _ = build(strings.Replace(example, ") effect(", ") other(", 1))
	testkit.Contains(t, output, "missing method effect")
}
