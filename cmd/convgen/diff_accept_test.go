package main

import (
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

// withBreaks runs diff --base on a release that removes a field and limits another, and whose second version drops one.
func withBreaks(t *testing.T, exit int, config string, args ...string) (stdout, stderr string) {
	t.Helper()
	dir, newer := t.TempDir(), "for: {b: [{c: str}]}"
	base := testkit.CRD(t, "Thing", "for: {a: str, b: [{c: str}], old: str}", newer)
	now := strings.Replace(testkit.CRD(t, "Thing", "for: {b: [{c: str}], old: str}", newer), `"c":{`, `"c":{"maxLength":1,`, 1)
	result := convgen(t, exit, "", append([]string{
		"diff", "--base", testkit.Write(t, dir, "base.json", base), "--crds", testkit.Write(t, dir, "now.json", now),
		"--config", testkit.Write(t, dir, "convgen.yaml", config),
	}, args...)...)
	return result.stdout, result.stderr
}

const (
	acceptRemoved = "accept:\n- {code: field-removed, kind: Thing.*, path: spec.forProvider.a, reason: It <never> worked.}\n"
	acceptBound   = "- {code: bound-tightened, kind: Thing.*, version: v1beta1, path: spec.forProvider.b.c, reason: The API's limit.}\n"
)

func TestDiffPrintsWitnesses(t *testing.T) {
	const witness = `{"apiVersion":"demo.convgen.dev/v1beta1","kind":"Thing","metadata":{"name":"a"},"spec":{"forProvider":{"b":[{"c":"aa"}]}}}`
	for _, format := range []string{"text", "lines"} {
		stdout, _ := withBreaks(t, exitFindings, "", "-o", format)
		testkit.Contains(t, stdout, "pruned:     spec.forProvider.a is dropped", "witness:    "+witness,
			"rejected:   spec.forProvider.b[0].c: Too long", "ratcheting: spares a stored object until spec.forProvider.b changes")
	}
	stdout, _ := withBreaks(t, exitFindings, "", "-o", "json")
	testkit.Contains(t, strings.Join(strings.Fields(stdout), ""), `"witness":{"object":`+witness, `"code":"bound-tightened","severity":"error"`)
}

func TestTheEntryThatDiffPrintsAccepts(t *testing.T) {
	stdout, _ := withBreaks(t, exitFindings, "")
	stdout, _ = withBreaks(t, exitFindings, "accept:\n"+strings.Replace(stdout[strings.LastIndex(stdout, "  - {"):], "...", "Meant.", 1))
	testkit.Contains(t, stdout, "1 breaking, 0 warnings, 1 accepted.")
}

func TestAcceptedFindings(t *testing.T) {
	stdout, stderr := withBreaks(t, exitClean, acceptRemoved+acceptBound)
	testkit.Contains(t, stdout, "0 breaking, 0 warnings, 2 accepted.", "reason: It <never> worked.")
	if findings, _ := withBreaks(t, exitClean, acceptRemoved+acceptBound, "-o", "findings"); stderr != "" || strings.Contains(findings, "code") {
		t.Errorf("it is not quiet: %s%s", stderr, findings)
	}
	stdout, _ = withBreaks(t, exitClean, acceptRemoved+acceptBound, "-o", "markdown")
	testkit.Contains(t, stdout, "### Breaking changes", `is removed. It \<never\> worked.`)

	for _, other := range [][2]string{{"bound-tightened", "enum-narrowed"}, {"Thing", "Other"}, {"v1beta1", "v1beta2"}, {".b.c", ".b"}} {
		_, stderr := withBreaks(t, exitFindings, acceptRemoved+strings.Replace(acceptBound, other[0], other[1], 1))
		testkit.Contains(t, stderr, "warning: ", "convgen.yaml:3: ", "to accept; remove the entry")
	}
}

func TestAnEntryForAWarningBetweenVersionsIsInUse(t *testing.T) {
	config := acceptRemoved + acceptBound + "- {code: no-effect, kind: Thing.*, path: spec.forProvider.old, reason: Gone.}\n" +
		"severity: {accept-unused: error}\n"
	withBreaks(t, exitClean, config)
	_, stderr := withBreaks(t, exitFindings, strings.Replace(config, ".old", ".older", 1))
	testkit.Contains(t, stderr, "convgen.yaml:4: Thing.*: spec.forProvider.older: there is no such no-effect")
}

func TestSeverityOfACode(t *testing.T) {
	stdout, _ := withBreaks(t, exitClean, "severity: {field-removed: warning, bound-tightened: warning}")
	testkit.Contains(t, stdout, "0 breaking, 2 warnings.")
	dir := t.TempDir()
	convgen(t, exitFindings, "", "diff", "--config", testkit.Write(t, dir, "c.yaml", "severity: {no-effect: error}"),
		"--crds", testkit.Write(t, dir, "crd.json", testkit.CRD(t, "Thing", "for: {a: str}", "for: {}")))
}

func TestMistakesInAcceptAndSeverity(t *testing.T) {
	for config, want := range map[string]string{
		"accept: [{code: field-removed, kind: Thing.*}]":               `the key "reason" is missing`,
		"accept: [{code: field-removed, kind: Thing.*, reason: ...}]":  "the reason is empty",
		"accept: [{code: fields-removed, kind: Thing.*, reason: Yes}]": `the nearest is "field-removed"`,
		"severity: {value-lost: warning}":                              `diff has no finding with the code "value-lost"`,
		"severity: {may-break: off}":                                   "use error or warning",
	} {
		_, stderr := withBreaks(t, exitFailure, config)
		testkit.Contains(t, stderr, "convgen.yaml:1: ", want)
	}
}
