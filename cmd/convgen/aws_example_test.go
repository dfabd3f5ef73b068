package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/testkit"
)

// autoscalingGroup returns the flags for a kind with just the two fields, and the example's own entry for it.
func autoscalingGroup(t *testing.T) []string {
	t.Helper()
	var config struct {
		Kinds []testkit.Object `json:"kinds"`
	}
	testkit.Must(t, yaml.Unmarshal([]byte(testkit.Read(t, testkit.Path("examples", "aws", "convgen.yaml"))), &config))
	config.Kinds = xslices.Filter(config.Kinds, func(entry testkit.Object) bool {
		return entry["kind"] == "AutoscalingGroup.autoscaling.aws.*upbound.io"
	})
	config.Kinds[0]["kind"] = "Group." + testkit.Group
	const tag = "tag: [{key: str, value: str, propagateAtLaunch: bool}]"
	crd := testkit.CRD(t, "Group",
		"{for: &a {"+tag+", tags: [{'*': str}]}, init: *a, at: *a}", "{for: &a {"+tag+"}, init: *a, at: *a}")
	dir := t.TempDir()
	return []string{
		"--crds", testkit.Write(t, dir, "crd.json", crd),
		"--config", testkit.Write(t, dir, "convgen.yaml", testkit.JSON(t, config)),
	}
}

func TestAutoscalingGroupTagsNeedNoHook(t *testing.T) {
	project := autoscalingGroup(t)
	convert := func(version, object string) string {
		arguments := append([]string{"convert", "--to", version, "-o", "json", "-"}, project...)
		return convgen(t, exitClean, object, arguments...).stdout
	}
	for given, want := range map[string]string{
		"tags: [{key: a, value: b, propagate_at_launch: 'true'}]": "tag: [{key: a, value: b, propagateAtLaunch: true}]",
		"tags: [{propagate_at_launch: F}, {key: a, other: x}]":    "tag: [{propagateAtLaunch: false}, {key: a}]",
		"tags: [{key: a, propagate_at_launch: maybe}]":            "tag: [{key: a}]",
		"{tags: [{key: a}], tag: [{key: b}]}":                     "tag: [{key: a}]",
		"tag: [{key: b, propagateAtLaunch: false}]":               "tag: [{key: b, propagateAtLaunch: false}]",
	} {
		whole := func(version, fields string) testkit.Object {
			block := testkit.Decode(t, fields)
			return testkit.Whole("Group", version, testkit.Object{"for": block, "init": block, "at": block})
		}
		up := convert("v1beta2", testkit.JSON(t, whole("v1beta1", given)))
		for _, pair := range [][2]testkit.Object{
			{whole("v1beta2", want), testkit.Decode(t, up)},
			{whole("v1beta1", given), testkit.Decode(t, convert("v1beta1", up))},
		} {
			delete(pair[0], "metadata")
			delete(pair[1], "metadata")
			if diff := cmp.Diff(pair[0], pair[1]); diff != "" {
				t.Errorf("%s: %s", given, diff)
			}
		}
	}
	for _, c := range diffJSON(t, exitClean, project...) {
		if c.Warning != "" && strings.Contains(c.Path, "tag") {
			t.Errorf("%s: %s", c, c.Warning)
		}
	}
	convgen(t, exitClean, "", append([]string{"check", "--runs", "30"}, project...)...)
}
