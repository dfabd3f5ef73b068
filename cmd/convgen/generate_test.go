package main

import (
	"flag"
	"fmt"
	"go/format"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/convgen/convgen/internal/testkit"
)

var typedKinds = flag.Int("kinds", 25, "number of random kinds to generate typed functions for")

var generateAll = []string{"generate", "--out", "conversions", "--apis", "apis", "--stamp"}

// provider makes a module with CRDs and their Go types, and goes there.
func provider(t *testing.T, config string, crds map[string]string) string {
	t.Helper()
	dir := testkit.Module(t)
	for name, text := range crds {
		testkit.Write(t, dir, "package/crds/"+name, text)
	}
	testkit.Write(t, dir, "convgen.yaml", config)
	testkit.WriteAPIs(t, dir, filepath.Join(dir, "package", "crds"))
	t.Chdir(dir)
	return dir
}

func widgetProvider(t *testing.T) string {
	t.Helper()
	return provider(t, "", map[string]string{"widget.yaml": testkit.Read(t, widgetCRD)})
}

func replaceIn(t *testing.T, path, old, replacement string) {
	t.Helper()
	text := testkit.Read(t, path)
	testkit.Contains(t, text, old)
	testkit.Write(t, "", path, strings.Replace(text, old, replacement, 1))
}

func TestGeneratedCodeCompilesAndPassesItsTests(t *testing.T) {
	config := "kinds:\n- {kind: Gadget.demo.convgen.dev, from: v1beta1, to: v1beta2, rules: [move: {from: name, to: dbName}]}\n"
	crds := map[string]string{
		"widget.yaml": testkit.Read(t, widgetCRD),
		"gadget.yaml": testkit.Read(t, gadgetCRD),
		"odd.json":    testkit.CRD(t, "Odd", "for: {tier: str, quantity: intstr}", "for: {tier: str, quantity: intstr}"),
	}
	config += "- {kind: Odd.demo.convgen.dev, from: v1beta1, to: v1beta2, rules: [map: {path: tier, values: {\"a`\\ufeff*/\\\"\\n\": b}}]}\n"
	const leaving = "boot: {image: str, seed: {url: str}}, tags: {'*': str}"
	crds["common.json"] = testkit.CRD(t, "Common",
		"{for: {name: str, port: str, open: bool, ratio: num, disk: [{type: str, size: num}], key: [{id: str}], "+leaving+"},"+
			" init: {name: str, disk: [{type: str, size: num}], key: [{id: str}], "+leaving+"}}",
		"{for: {dbName: str, port: int, open: str, ratio: str, disk: {type: str, size: num}, key: {id: str}, "+leaving+"},"+
			" init: {dbName: str, disk: {size: num}}}")
	config += "- {kind: Common.demo.convgen.dev, from: v1beta1, to: v1beta2, rules: [move: {from: name, to: dbName}]}\n"
	for seed := range uint64(*typedKinds) {
		kind := fmt.Sprint("Thing", seed)
		crd, entries := testkit.RandomKind(kind, seed)
		crds[kind+".json"], config = crd, config+entries
	}
	dir := provider(t, config, crds)
	convgen(t, exitClean, "", generateAll...)
	testkit.Write(t, dir, "conversions/common_test.go", testkit.Read(t, testkit.Path("cmd", "convgen", "testdata", "common_test.go.txt")))
	testkit.MustGo(t, dir, "vet", "./conversions/...")
	output := testkit.MustGo(t, dir, "test", "-v", "./conversions")
	testkit.Contains(t, output, "PASS: TestConversionsKeepTheLaws/Widget", "PASS: TestTypedFunctionsAgreeWithTheEngine/Gadget", "PASS: FuzzConversionsKeepTheLaws", "PASS: TestCommonCasesNeedNoEngine", "PASS: TestEmptyAndZeroValuesAgreeWithTheEngine")
	for path, code := range testkit.Snapshot(t, "conversions") {
		if formatted, err := format.Source([]byte(code)); err != nil || string(formatted) != code {
			t.Errorf("gofmt would change %s (%v)", path, err)
		}
	}
}

func TestGeneratedTestsCatchBrokenConversions(t *testing.T) {
	const plans, functions = "conversions/zz_generated.plans.demo.convgen.dev.go", "conversions/democonvgendev/zz_generated.convert.widget.go"
	dir := widgetProvider(t)
	convgen(t, exitClean, "", generateAll...)
	for name, sabotage := range map[string]struct{ file, old, new, want string }{
		"a step is missing":  {plans, `{"stash":{"path":"spec.forProvider.legacyMode","old":true}},`, "", "spec.forProvider.legacyMode: v1beta2 would prune it"},
		"memory is shared":   {functions, "typed.Clone(src.Region)", "src.Region", "shares memory"},
		"a field is skipped": {functions, "dst.Replicas = typed.Clone(src.Replicas)", "", "spec.forProvider.replicas: want"},
		"the plan is stale":  {"package/crds/widget.yaml", "legacyMode: {type: string}", "other: {type: string}", "run convgen generate"},
	} {
		original := testkit.Read(t, sabotage.file)
		replaceIn(t, sabotage.file, sabotage.old, sabotage.new)
		output, err := testkit.Go(dir, "test", "./conversions")
		if err == nil {
			t.Errorf("%s, and the tests pass", name)
		}
		testkit.Contains(t, output, sabotage.want, "object: {", "repeat with: CONVGEN_SEED=0")
		testkit.Write(t, "", sabotage.file, original)
	}
}

func TestHooksGetTheProvidersTypes(t *testing.T) {
	dir := provider(t, "kinds: [{kind: Server.demo.convgen.dev, from: v1beta1, to: v1beta2, rules: [hook: splitEndpoint, drop: endpoint]}]",
		map[string]string{"server.json": testkit.CRD(t, "Server", "for: {endpoint: str}", "for: {host: str, port: str}")})
	convgen(t, exitClean, "", append(generateAll, "--strict")...)
	output, _ := testkit.Go(dir, "test", "./conversions")
	testkit.Contains(t, output, "FAIL", `conversion.NewHook("Server.demo.convgen.dev", "splitEndpoint"`, "OptionsForTests")

	testkit.Write(t, dir, "conversions/hook_test.go", testkit.Read(t, testkit.Path("cmd", "convgen", "testdata", "hook_test.go.txt")))
	testkit.Contains(t, testkit.MustGo(t, dir, "test", "-v", "./conversions"), "PASS: TestEndpointIsSplit", "PASS: TestConversionsKeepTheLaws/Server")
}

func TestGeneratingTwiceChangesNothing(t *testing.T) {
	dir := widgetProvider(t)
	header := testkit.Write(t, dir, "header.txt", "\ufeff/*\r\nCopyright.\r\n*/")
	arguments := slices.Concat(generateAll, []string{"--header-file", header})
	convgen(t, exitFindings, "", append(arguments, "--verify")...)
	if _, err := os.Stat("conversions"); err == nil {
		t.Error("--verify wrote something")
	}
	convgen(t, exitClean, "", arguments...)
	testkit.Contains(t, testkit.Read(t, "conversions/zz_generated.register.go"), "/*\nCopyright.\n*/\n\n// Code generated by convgen. DO NOT EDIT.\n\n// Package conversions")

	// What is not convgen's must stay, whatever its name.
	testkit.Write(t, dir, "conversions/a_tool.go", "//go:build ignore\n\npackage main\n")
	testkit.Write(t, dir, "conversions/zz_generated.deepcopy.go", "// Code generated by controller-gen. DO NOT EDIT.\n\npackage conversions\n")
	testkit.Write(t, dir, "apis/democonvgendev/v1beta1/zz_generated.resolvers.go", "package v1beta1\n\nimport \"example.org/provider/gone\"\n\nfunc (w *Gone) Resolve() { gone.X() }\n")
	testkit.Write(t, dir, "apis/democonvgendev/v1beta2/broken.go", "package v1beta2\n\nfunc {{{ \n")
	testkit.Write(t, dir, "apis/democonvgendev/v1beta2/empty.go", "")
	want := testkit.Snapshot(t, dir)
	testkit.Contains(t, convgen(t, exitClean, "", arguments...).stdout, "0 files changed")

	testkit.Write(t, dir, "conversions/old/zz_generated.convert.old.go", "// Code generated by convgen. DO NOT EDIT.\n\npackage old\n\nvar _ = missing\n")
	testkit.Write(t, dir, "conversions/zz_generated.register.go", "<<<<<<< HEAD\n")
	testkit.Contains(t, convgen(t, exitFindings, "", append(arguments, "--verify")...).stdout, "zz_generated.convert.old.go: stale", "zz_generated.register.go: stale")
	convgen(t, exitClean, "", arguments...)
	if diff := cmp.Diff(want, testkit.Snapshot(t, dir)); diff != "" {
		t.Error(diff)
	}
	convgen(t, exitClean, "", append(arguments, "--verify")...)
}

func TestBadInputTouchesNoFile(t *testing.T) {
	const types = "apis/democonvgendev/v1beta2/zz_widget_types.go"
	for name, test := range map[string]struct {
		file, old, new string
		want           []string
	}{
		"broken YAML":            {"package/crds/widget.yaml", "  scope: Cluster", "  scope: [", []string{"widget.yaml:", "invalid YAML"}},
		"no CRDs":                {"package/crds/widget.yaml", "kind: CustomResourceDefinition", "kind: Other", []string{"package/crds: no CustomResourceDefinition found"}},
		"another type":           {types, "Tier *string", "Tier *bool", []string{types + ":", "spec.forProvider.tier: the Go type is bool", "run controller-gen"}},
		"a field only in Go":     {types, "Tier *string", "Extra *string `json:\"extra\"`\nTier *string", []string{"spec.forProvider.extra: the Go type has this field"}},
		"a field only in a CRD":  {types, "Tier *string", "//", []string{"spec.forProvider.tier: the CRD has this field"}},
		"an undeclared type":     {types, "Tier *string", "Tier *Gone", []string{"spec.forProvider.tier: this field's Go type is not declared"}},
		"no such kind":           {types, "type Widget struct", "type Other struct", []string{"the CRD has Widget in v1beta2"}},
		"no such package":        {"apis/democonvgendev/v1beta2/doc.go", "+groupName", "", []string{"no package has the markers of demo.convgen.dev/v1beta2"}},
		"a header that is prose": {"header.txt", "// ", "", []string{"header.txt:1", "only Go comments"}},
		"a mistake in config":    {"convgen.yaml", "", "kind: []", []string{`convgen.yaml:1: unknown key "kind"; the nearest is "kinds"`}},
		"someone else's file":    {"conversions/zz_generated.register.go", "<<<", "", []string{"was not written by convgen"}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := widgetProvider(t)
			testkit.Write(t, dir, "header.txt", "// Copyright the authors")
			testkit.Write(t, dir, "conversions/zz_generated.register.go", "<<<package conversions\n")
			replaceIn(t, test.file, test.old, test.new)
			before := testkit.Snapshot(t, dir)
			testkit.Contains(t, convgen(t, exitFailure, "", append(generateAll, "--header-file", "header.txt")...).stderr, test.want...)
			if diff := cmp.Diff(before, testkit.Snapshot(t, dir)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestWarningsLastUntilTheyAreAnswered(t *testing.T) {
	dir := widgetProvider(t)
	strict := []string{"generate", "--strict"}
	testkit.Contains(t, convgen(t, exitFindings, "", strict...).stderr, "spec.forProvider.legacyMode", "or a drop rule", "spec.conversion", "--stamp")
	testkit.Write(t, dir, "convgen.yaml", "packagingAddsConversion: true\nkinds: [{kind: 'Widget.*', from: v1beta1, to: v1beta2, rules: [drop: legacyMode]}]")
	if stderr := convgen(t, exitClean, "", strict...).stderr; stderr != "" {
		t.Errorf("a warning remains: %s", stderr)
	}
}

func TestConfigPicksTheTypedKinds(t *testing.T) {
	provider(t, "typed: [Widget.*]", map[string]string{"widget.yaml": testkit.Read(t, widgetCRD), "gadget.yaml": testkit.Read(t, gadgetCRD)})
	convgen(t, exitClean, "", generateAll...)
	functions := testkit.Read(t, "conversions/democonvgendev/zz_generated.functions.go")
	if !strings.Contains(functions, "ConvertWidgetV1beta2ToV1beta1") || strings.Contains(functions, "Gadget") {
		t.Errorf("want only Widget's functions, got:\n%s", functions)
	}
}

func TestStampedCRDsCarryTheirRules(t *testing.T) {
	const gadget = `{"apiVersion":"demo.convgen.dev/v1beta1","kind":"Gadget","spec":{"forProvider":{"network":"a"}}}`
	dir := t.TempDir()
	t.Chdir(dir)
	crd := testkit.Write(t, dir, "package/crds/gadget.yaml", testkit.Read(t, gadgetCRD))
	convgen(t, exitClean, "", "generate", "--stamp", "--config", gadgetConfig)
	testkit.Contains(t, testkit.Read(t, crd), "  conversion:\n    strategy: Webhook\n", "          path: /convert\n", "convgen.dev/rules")
	testkit.Contains(t, convgen(t, exitClean, gadget, "convert", "-").stdout, "networkName: a")
	convgen(t, exitClean, "", "generate", "--stamp", "--verify")

	// A rule that leaves the config leaves the CRD.
	convgen(t, exitClean, "", "generate", "--stamp", "--config", testkit.Write(t, dir, "empty.yaml", ""))
	if strings.Contains(testkit.Read(t, crd), "convgen.dev/rules") {
		t.Error("the stamp is still there")
	}
}

func TestVerifyAcceptsACheckoutWithCRLF(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Write(t, "package/crds", "widget.yaml", testkit.Read(t, widgetCRD))
	convgen(t, exitClean, "", "generate", "--stamp")
	for path, text := range testkit.Snapshot(t, ".") {
		testkit.Write(t, ".", path, strings.ReplaceAll(text, "\n", "\r\n"))
	}
	convgen(t, exitClean, "", "generate", "--stamp", "--verify")
}
