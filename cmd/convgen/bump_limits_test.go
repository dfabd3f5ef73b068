package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/convgen/convgen/internal/testkit"
)

// zonedProvider makes a provider whose one immutable field is zone. Each pair of
// edits replaces the first place that has its text in the CRD's JSON.
func zonedProvider(t *testing.T, edits ...string) string {
	t.Helper()
	crd := testkit.CRD(t, "Server", "{for: {zone: str, size: int}, init: {zone: str, size: int}}")
	for i := 0; i < len(edits); i += 2 {
		testkit.Contains(t, crd, edits[i])
		crd = strings.Replace(crd, edits[i], edits[i+1], 1)
	}
	dir := t.TempDir()
	t.Chdir(dir)
	testkit.Write(t, dir, "package/crds/server.json", crd)
	testkit.Write(t, dir, "immutable.yaml", "Server.demo.convgen.dev: [zone]")
	return dir
}

// ruleOn is the edit that puts a validation on the first field of that name that has none.
func ruleOn(field, validation string) []string {
	return []string{`"` + field + `":{"type"`, `"` + field + `":{"x-kubernetes-validations":[` + validation + `],"type"`}
}

func refusesBump(t *testing.T, dir string, want ...string) {
	t.Helper()
	before := testkit.Snapshot(t, dir)
	testkit.Contains(t, convgen(t, exitFailure, "", bumpServer...).stderr, want...)
	if diff := cmp.Diff(before, testkit.Snapshot(t, dir)); diff != "" {
		t.Error(diff)
	}
}

func TestBumpRefusesEachRuleThatItCannotCarryOver(t *testing.T) {
	const rules = `{"rule":"self.initProvider.zone != 'x'"},{"rule":"has(self.initProvider.zone)"}`
	dir := zonedProvider(t, ruleOn("spec", rules)...)
	refusesBump(t, dir, "package/crds/server.json:1: Server.demo.convgen.dev: the validation rule "+
		"`self.initProvider.zone != 'x'` on spec cannot be carried over to v1beta2: it reads spec.initProvider.zone",
		"`has(self.initProvider.zone)` on spec", "immutable.exempt")
	testkit.Write(t, dir, "convgen.yaml", "kinds: [{kind: '*', immutable: {exempt: [zone]}}]")
	testkit.Contains(t, convgen(t, exitClean, "", bumpServer...).stdout, "Nothing to remove")
}

func TestBumpOfARuleOnTheFieldItself(t *testing.T) {
	short := ruleOn("zone", `{"rule":"self.size() < 5"}`)
	zonedProvider(t, short...)
	testkit.Contains(t, convgen(t, exitClean, "", bumpServer...).stderr, "on spec.forProvider.zone will also judge")

	zonedProvider(t, append(short, short...)...)
	if warnings := convgen(t, exitClean, "", bumpServer...).stderr; warnings != "" {
		t.Errorf("both blocks have the rule, and bump says %s", warnings)
	}

	dir := zonedProvider(t, append(ruleOn("zone", `{"rule":"true"}`), short...)...)
	refusesBump(t, dir, "on spec.initProvider.zone", "spec.forProvider.zone lacks it")
}

func TestBumpAndPruneEditAllOfAValidationAlike(t *testing.T) {
	const given = "has(self.forProvider.net) || has(self.initProvider.net)"
	zonedProvider(t, ruleOn("spec", strings.ReplaceAll(`{"rule":"`+given+
		`","messageExpression":"self.initProvider.net","fieldPath":".initProvider.net"}`, ".net", ".zone"))...)
	testkit.Contains(t, convgen(t, exitClean, "", bumpServer...).stderr, "loses its messageExpression")
	testkit.Contains(t, strings.Join(strings.Fields(testkit.Read(t, "package/crds/server.json")), ""),
		`[{"rule":"has(self.forProvider.zone)","fieldPath":".forProvider.zone"}]`)

	freshTypes(t)
	const marker = "// +kubebuilder:validation:XValidation:"
	replaceIn(t, prunedFile, "\tSpec ServerSpec", marker+`message="a, rule=b",rule=`+"`"+given+"`"+
		`,messageExpression="self.initProvider.net",fieldPath=.initProvider.net`+"\nSpec ServerSpec")
	convgen(t, exitClean, "", "prune")
	testkit.Contains(t, testkit.Read(t, prunedFile),
		marker+`message="a, rule=b",rule="has(self.forProvider.net)",fieldPath=".forProvider.net"`+"\n")
}

// The first release bumped such kinds, so their locks are in use.
func TestPruneGoesOnWhereBumpWouldRefuse(t *testing.T) {
	freshTypes(t)
	const marker = "// +kubebuilder:validation:XValidation:rule="
	replaceIn(t, prunedFile, "type Disk struct",
		marker+`"has(self.type) || has(self.size)"`+"\n"+marker+`"self.size > 0"`+"\ntype Disk struct")
	testkit.Contains(t, convgen(t, exitClean, "", "prune").stderr,
		"Server: the validation rule `self.initProvider.rules.all(r, r.id != \"\")` on spec is left out",
		"on spec.initProvider.disk becomes `has(self.size)`")
	testkit.Contains(t, testkit.Read(t, prunedFile),
		marker+`"has(self.type) || has(self.size)"`+"\n"+marker+`"self.size > 0"`+"\ntype Disk struct",
		marker+`"has(self.size)"`+"\n"+marker+`"self.size > 0"`+"\ntype ServerDisk struct")
}

func TestBumpMindsEtcdsLimit(t *testing.T) {
	describe := func(text string) []string {
		return []string{`"spec":{"type"`, `"spec":{"description":"` + text + `","type"`}
	}
	zonedProvider(t, describe(strings.Repeat("x", 500<<10))...)
	if warnings := convgen(t, exitClean, "", bumpServer...).stderr; warnings != "" {
		t.Errorf("there is room, and bump says %s", warnings)
	}
	zonedProvider(t, describe(strings.Repeat("x", 600<<10))...)
	testkit.Contains(t, convgen(t, exitClean, "", bumpServer...).stderr,
		"warning: package/crds/server.json:1: Server.demo.convgen.dev: with v1beta2, its CRD takes about 1209 KiB")
	// The API server writes & as \u0026.
	dir := zonedProvider(t, describe(strings.Repeat("&", 130<<10))...)
	refusesBump(t, dir, "1569 KiB in etcd, whose default limit is 1536 KiB", "shorten its descriptions")
}
