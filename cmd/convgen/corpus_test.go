package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/migration"
)

// A service before and after a release that takes its cluster out of initProvider, as AWS's ECS Service did.
const (
	clusterFields = "cluster: str, clusterRef: ref cluster, clusterSelector: selector cluster"
	serviceBefore = "{for: {region: str, size: int, " + clusterFields + "}, init: {size: int, " + clusterFields + "}}"
	serviceAfter  = "{for: {region: str, size: int, " + clusterFields + "}, init: {size: int}}"
)

func serviceCRD(t *testing.T, versions ...string) string {
	t.Helper()
	return testkit.Write(t, t.TempDir(), "service.json", testkit.CRD(t, "Service", versions...))
}

func TestAServiceMovesItsClusterSelector(t *testing.T) {
	test := func(t *testing.T, crds, group string) {
		const selector = `"clusterSelector":{"matchLabels":{"a":"b"}}`
		service := `{"apiVersion":"` + group + `/v1beta1","kind":"Service",` +
			`"spec":{"forProvider":{"region":"eu"},"initProvider":{` + selector + "}}}\n"
		convert := []string{"convert", "--crds", crds, "-o", "json", "-", "--to"}
		there := convgen(t, exitClean, service, append(convert, "v1beta2")...).stdout
		testkit.Contains(t, there, `"spec":{"forProvider":{"region":"eu",`+selector+`},"initProvider":{}}`)
		if back := convgen(t, exitClean, there, append(convert, "v1beta1")...).stdout; back != service {
			t.Errorf("got %s", back)
		}
	}
	test(t, serviceCRD(t, serviceBefore, serviceAfter), testkit.Group)
	testkit.WithCorpus(t, "ecs", func(t *testing.T, dir string) {
		test(t, dir+"/two-versions", "ecs.aws.m.upbound.io")
	})
}

func TestRemovingTheClusterInPlaceIsBreaking(t *testing.T) {
	test := func(t *testing.T, before, after string) {
		var broken []string
		for _, c := range diffJSON(t, exitFindings, "--crds", after, "--base", before) {
			if c.Breaking && c.Change == migration.Removed {
				broken = append(broken, c.Path)
			}
		}
		slices.Sort(broken)
		const cluster = "spec.initProvider.cluster"
		want := []string{cluster, cluster + "Ref", cluster + "Selector"}
		if diff := cmp.Diff(want, slices.Compact(broken)); diff != "" {
			t.Error(diff)
		}
		convgen(t, exitClean, "", "diff", "--crds", after, "--base", after)
	}
	test(t, serviceCRD(t, serviceBefore), serviceCRD(t, serviceAfter))
	testkit.WithCorpus(t, "ecs", func(t *testing.T, dir string) { test(t, dir+"/v2.3.0", dir+"/v2.4.0") })
}

func TestProvidersGenerateCodeThatPassesItsTests(t *testing.T) {
	t.Setenv("CONVGEN_RUNS", "10")
	test := func(t *testing.T, crds, kind string, typed bool) {
		dir := testkit.Module(t)
		arguments := []string{"generate", "--crds", crds, "--out", dir + "/conversions"}
		if typed {
			testkit.WriteAPIs(t, dir, crds)
			arguments = append(arguments, "--apis", dir+"/apis")
		}
		convgen(t, exitClean, "", arguments...)
		output := testkit.MustGo(t, dir, "test", "-v", "-run", "^Test", "./conversions")
		testkit.Contains(t, output, "PASS: TestConversionsKeepTheLaws/"+kind)
	}
	test(t, serviceCRD(t, serviceBefore, serviceAfter), "Service."+testkit.Group, true)
	testkit.WithCorpus(t, "ecs", func(t *testing.T, dir string) {
		test(t, dir+"/two-versions", "Service.ecs.aws.m.upbound.io", true)
	})
	testkit.WithCorpus(t, "azuread", func(t *testing.T, dir string) {
		test(t, dir+"/crds", "Application.applications.azuread.upbound.io", true)
	})
	testkit.WithCorpus(t, "aws", func(t *testing.T, dir string) {
		test(t, dir+"/crds", "Instance.rds.aws.upbound.io", false)
	})
}

func TestAProviderWithItsRenames(t *testing.T) {
	test := func(t *testing.T, dir, config string, kinds int, remaining ...string) {
		project := []string{"--crds", dir + "/crds", "--config", config}
		var lost []string
		for _, c := range diffJSON(t, exitClean, project...) {
			if name, ok := strings.CutPrefix(c.Path, "spec.forProvider."); ok && strings.Contains(c.Warning, "no effect") {
				lost = append(lost, name)
			}
		}
		if diff := cmp.Diff(remaining, lost); diff != "" {
			t.Errorf("the warnings that remain: %s", diff)
		}
		junit := filepath.Join(t.TempDir(), "junit.xml")
		check := []string{"check", "--runs", "20", "--objects", dir + "/examples", "--junit", junit}
		summary := convgen(t, exitClean, "", append(check, project...)...).stdout
		testkit.Contains(t, summary, fmt.Sprintf("%d kinds, %d random objects", kinds, 20*kinds), "0 violations")
		if strings.Contains(summary, " 0 real") {
			t.Error(summary)
		}
		testkit.Contains(t, testkit.Read(t, junit), fmt.Sprintf(`tests="%d" failures="0"`, kinds))
	}
	dir := t.TempDir()
	testkit.Write(t, dir, "crds/db.json", testkit.CRD(t, "DB", "for: {name: str}", "for: {dbName: str}"))
	testkit.Write(t, dir, "crds/net.json", testkit.CRD(t, "Net", "for: {cidr: str, tags: [str]}", "for: {cidr: str}"))
	testkit.Write(t, dir, "examples/db.yaml",
		"{apiVersion: demo.convgen.dev/v1beta1, kind: DB, spec: {forProvider: {name: orders}}}")
	config := testkit.Write(t, dir, "convgen.yaml",
		"kinds: [{kind: DB.demo.convgen.dev, from: v1beta1, to: v1beta2, rules: [move: {from: name, to: dbName}]}]")
	test(t, dir, config, 2, "tags")
	testkit.WithCorpus(t, "aws", func(t *testing.T, dir string) {
		test(t, dir, testkit.Path("examples", "aws", "convgen.yaml"), 316,
			"instanceId", "instanceIdRef", "instanceIdSelector")
	})
}
