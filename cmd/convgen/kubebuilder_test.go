package main

import (
	"os"
	"regexp"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

func TestAKubebuilderProjectLinksNoCrossplane(t *testing.T) {
	dir := testkit.Module(t)
	t.Chdir(dir)
	testkit.Write(t, dir, "config/crd/bases/thing.json", testkit.CRD(t, "Thing", "size: int", "replicas: int"))
	testkit.Write(t, dir, "convgen.yaml", "packagingAddsConversion: true\nkinds:\n"+
		"- {kind: Thing.demo.convgen.dev, from: v1beta1, to: v1beta2, rules: [move: {from: spec.size, to: spec.replicas}]}\n")
	testkit.WriteAPIs(t, dir, "config/crd/bases")
	testkit.Must(t, os.Rename("apis/democonvgendev", "api"))
	commands := testkit.Shown(t, "docs/generated-code.md", "With kubebuilder")
	convgen(t, exitClean, "", append(commands[0], "--strict")...)

	linked := testkit.MustGo(t, dir, "list", "-deps", "-test", "./internal/conversions/...")
	testkit.Contains(t, linked, "convgen/pkg/conversion/typed\n", "convgen/pkg/conversion/roundtrip\n", "/api/v1beta2\n")
	if found := regexp.MustCompile(`(?m)^github.com/(crossplane|upbound|hashicorp).*`).FindAllString(linked, -1); found != nil {
		t.Errorf("the generated code or its tests import %v", found)
	}
}
