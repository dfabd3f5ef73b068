package check_test

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/command/check"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/migration"
)

func TestAFailureIsReportedAndCanBeRepeated(t *testing.T) {
	project, err := migration.Load(migration.Sources{CRDs: []string{testkit.Path("testdata", "cases", "widget", "crd.yaml")}})
	testkit.Must(t, err)
	objects, err := document.Parse("my objects.yaml", []byte("# real\n{apiVersion: demo.convgen.dev/v1beta1, kind: Widget, status: {atProvider: {legacyMode: '<&]]>'}}}"))
	testkit.Must(t, err)
	run := func(runs int) check.Report {
		results, err := check.Run(project, project.Converter(), check.Options{Runs: runs, Seed: 7, Objects: objects, Progress: io.Discard})
		testkit.Must(t, err)
		return check.Report{Results: results, Seed: 7, Command: []string{"convgen", "check"}}
	}
	if report := run(250); report.Findings() != nil || report.Results[0].Random != 250 || report.Results[0].Real != 1 {
		t.Fatalf("the whole plan gives %+v", report.Results)
	}

	hop := &project.Kinds[0].Plan.Hops[0]
	hop.Steps = hop.Steps[:len(hop.Steps)-2]
	report := run(1000)
	if len(report.Findings()) != 2 || !report.Findings()[0].IsError() || len(report.Results[0].Failures) != 2 {
		t.Fatalf("want a random and a real failure, got %+v", report.Results)
	}
	first := report.Results[0].Failures[0]
	if again := run(first.Run + 1).Results[0].Failures[0]; again.Object != first.Object {
		t.Errorf("repeating gives %s, not %s", again.Object, first.Object)
	}
	var text strings.Builder
	report.WriteText(&text)
	testkit.Contains(t, text.String(), fmt.Sprintf("convgen check --kind Widget.demo.convgen.dev --seed 7 --runs %d\n", first.Run+1),
		"my objects.yaml:2: Widget", "--runs 0 --objects 'my objects.yaml'", "2 violations")

	var junit struct {
		Failure string `xml:"testsuite>testcase>failure"`
	}
	encoded, err := report.JUnit()
	testkit.Must(t, err)
	testkit.Must(t, xml.Unmarshal(encoded, &junit))
	testkit.Contains(t, junit.Failure, "law 3", report.Results[0].Failures[1].Object)
}

func TestARuleThatFailsOnARealObjectIsNamed(t *testing.T) {
	const config = `kinds: [{kind: Thing.demo.convgen.dev, from: v1beta1, to: v1beta2, rules: [
  {cel: {in: spec, up: {count: "string(int(self.size) * int(self.scale))"}, down: {size: "string(int(self.count) / int(self.scale))"}}},
  {duration: {path: spec.wait, unit: s}},
  {cel: {from: "spec.checks[*].port", to: "spec.probes[*].tcp.port", up: "int(self)", down: "string(100 / self)"}}]}]`
	dir := t.TempDir()
	project, err := migration.Load(migration.Sources{
		CRDs:   []string{testkit.Write(t, dir, "crd.yaml", testkit.CRD(t, "Thing", "{size: str, scale: str=1, wait: str, checks: [{port: str}]}", "{count: str, scale: str=1, wait: int, probes: [{tcp: {port: int}}]}"))},
		Config: testkit.Write(t, dir, "convgen.yaml", config),
	})
	testkit.Must(t, err)
	for object, want := range map[string]string{
		"v1beta1, spec: {size: '2', wait: 90s}":       "", // it needs the default
		"v1beta1, spec: {}":                           "",
		"v1beta1, spec: {size: big}":                  "a cel rule's up fails on spec.size, which is preserved but has no effect in v1beta2",
		"v1beta2, spec: {count: many}":                "a cel rule's down fails on spec.count",
		"v1beta1, spec: {size: '2', wait: 1d}":        "a rule cannot carry all of spec.wait to v1beta2",
		"v1beta1, spec: {checks: [{}, {port: x}]}":    "a cel rule's up fails on spec.checks[1].port,",
		"v1beta2, spec: {probes: [{tcp: {port: 0}}]}": "a cel rule's down fails on spec.probes[0].tcp.port,",
	} {
		objects, err := document.Parse("real.yaml", []byte("{kind: Thing, apiVersion: demo.convgen.dev/"+object+"}"))
		testkit.Must(t, err)
		results, err := check.Run(project, project.Converter(), check.Options{Objects: objects, Progress: io.Discard})
		testkit.Must(t, err)
		findings := check.Report{Results: results}.Findings()
		if len(findings) != min(1, len(want)) || want != "" && (findings[0].IsError() || !strings.Contains(findings[0].String(), "real.yaml:1: "+want)) {
			t.Errorf("%s gives %v, want %q", object, findings, want)
		}
	}
}
