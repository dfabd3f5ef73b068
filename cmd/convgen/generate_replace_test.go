package main

import (
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

func TestStampAddsImmutablePathsAndReplace(t *testing.T) {
	t.Chdir(t.TempDir())
	const outline, policies = "{for: {zone: str, tier: str, disk: {type: str, size: num}}, managementPolicies: [str]}", `"managementPolicies":{"type":"array","items":{"type":"string"`
	write := func(kind string, versions ...string) string {
		text := testkit.CRD(t, kind, versions...)
		testkit.Contains(t, text, policies)
		return testkit.Write(t, "", "package/crds/"+kind+".json", strings.ReplaceAll(text, policies, policies+`,"enum":["Observe","*"]`))
	}
	single, double, other := write("One", outline), write("Two", outline, outline), write("Other", outline)
	untouched := testkit.Read(t, other)
	testkit.Write(t, "", "package/crds/config.json", testkit.CRD(t, "TwoConfig", "{source: str}"))
	testkit.Write(t, "", "immutable.yaml", "One.demo.convgen.dev: [zone, disk]")
	stamp := []string{"generate", "--stamp", "--immutable", "immutable.yaml"}
	verify := append([]string{"generate", "--verify"}, stamp[1:]...)
	convgen(t, exitClean, "", stamp...)
	convgen(t, exitClean, "", "generate", "--stamp", "--verify") // with no source, the stamps stand

	for config, stale := range map[string]string{
		"replaceable: [Two*]": "Two.json",
		"kinds: [{kind: One.*, immutable: {exempt: [disk.size]}}]": "One.json",
	} {
		testkit.Write(t, "", "convgen.yaml", config)
		testkit.Contains(t, convgen(t, exitFindings, "", verify...).stdout, stale+": stale")
	}
	testkit.Write(t, "", "convgen.yaml", "replaceable: [One.*, Two*]\nkinds: [{kind: One.*, immutable: {exempt: [disk.size]}}]")
	convgen(t, exitClean, "", stamp...)
	convgen(t, exitClean, "", verify...)
	testkit.Contains(t, testkit.Read(t, single), `\"immutable\":{\"add\":[\"disk.type\",\"zone\"]}`, `"*","Replace"]`)
	testkit.Contains(t, testkit.Read(t, "internal/conversions/zz_generated.immutable.go"), "\"One.demo.convgen.dev\": {\n\t\t\"disk.type\",\n\t\t\"zone\",\n\t},\n}")
	if got := strings.Count(testkit.Read(t, double), "Replace"); got != 2 {
		t.Errorf("%d of two versions have Replace", got)
	}
	if strings.Contains(testkit.Read(t, single), "Webhook") || testkit.Read(t, other) != untouched {
		t.Error("a kind has got what it does not need")
	}

	for config, want := range map[string]string{
		"replaceable: [TwoConfig.*]":                       "convgen.yaml:1: TwoConfig.* has no spec.managementPolicies",
		"kinds: [{kind: Two*, immutable: {add: [zonee]}}]": "has no field zonee",
	} {
		testkit.Write(t, "", "convgen.yaml", config)
		testkit.Contains(t, convgen(t, exitFailure, "", stamp...).stderr, want)
	}
}
