package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/migration"
)

func TestECSServiceMovesItsClusterSelector(t *testing.T) {
	const service = `{"apiVersion":"ecs.aws.m.upbound.io/v1beta1","kind":"Service","spec":{"forProvider":{"region":"eu"},"initProvider":{"clusterSelector":{"matchLabels":{"a":"b"}}}}}` + "\n"
	convert := []string{"convert", "--crds", filepath.Join(testkit.Corpus(t, "ecs"), "two-versions"), "-o", "json", "-", "--to"}
	there := convgen(t, exitClean, service, append(convert, "v1beta2")...).stdout
	testkit.Contains(t, there, `"spec":{"forProvider":{"region":"eu","clusterSelector":{"matchLabels":{"a":"b"}}},"initProvider":{}}`)
	if back := convgen(t, exitClean, there, append(convert, "v1beta1")...).stdout; back != service {
		t.Errorf("got %s", back)
	}
}

func TestECSReleaseIsBreaking(t *testing.T) {
	ecs := testkit.Corpus(t, "ecs")
	var broken []string
	for _, c := range diffJSON(t, exitFindings, "--crds", ecs+"/v2.4.0", "--base", ecs+"/v2.3.0") {
		if c.Breaking && c.Change == migration.Removed {
			broken = append(broken, c.Path)
		}
	}
	slices.Sort(broken)
	if diff := cmp.Diff([]string{"spec.initProvider.cluster", "spec.initProvider.clusterRef", "spec.initProvider.clusterSelector"}, slices.Compact(broken)); diff != "" {
		t.Error(diff)
	}
	convgen(t, exitClean, "", "diff", "--crds", ecs+"/v2.4.0", "--base", ecs+"/v2.4.0")
}

func TestRealProvidersGenerateCodeThatPassesItsTests(t *testing.T) {
	t.Setenv("CONVGEN_RUNS", "10")
	for _, test := range []struct {
		corpus, folder, kind string
		typed                bool
	}{
		{"ecs", "two-versions", "Service.ecs.aws.m.upbound.io", true},
		{"azuread", "crds", "Application.applications.azuread.upbound.io", true},
		{"aws", "crds", "Instance.rds.aws.upbound.io", false},
	} {
		t.Run(test.corpus, func(t *testing.T) {
			crds, dir := filepath.Join(testkit.Corpus(t, test.corpus), test.folder), testkit.Module(t)
			arguments := []string{"generate", "--crds", crds, "--out", dir + "/conversions"}
			if test.typed {
				testkit.WriteAPIs(t, dir, crds)
				arguments = append(arguments, "--apis", dir+"/apis")
			}
			convgen(t, exitClean, "", arguments...)
			testkit.Contains(t, testkit.MustGo(t, dir, "test", "-v", "-run", "^Test", "./conversions"), "PASS: TestConversionsKeepTheLaws/"+test.kind)
		})
	}
}

func TestAWSWithItsRenames(t *testing.T) {
	aws := testkit.Corpus(t, "aws")
	project := []string{"--crds", aws + "/crds", "--config", testkit.Path("examples", "aws", "convgen.yaml")}
	var rules []string
	for _, c := range diffJSON(t, exitClean, project...) {
		if c.Rule != "" {
			rules = append(rules, c.Rule)
		}
	}
	if diff := cmp.Diff([]string{"- drop: tags", "- drop: instanceId"}, slices.Compact(rules)); diff != "" {
		t.Errorf("the warnings that remain: %s", diff)
	}
	junit := filepath.Join(t.TempDir(), "junit.xml")
	summary := convgen(t, exitClean, "", append(project, "check", "--runs", "20", "--objects", aws+"/examples", "--junit", junit)...).stdout
	if testkit.Contains(t, summary, "316 kinds, 6320 random objects", "0 violations"); strings.Contains(summary, " 0 real") {
		t.Error(summary)
	}
	testkit.Contains(t, testkit.Read(t, junit), `tests="316" failures="0"`)
}
