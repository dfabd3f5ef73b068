package main

import (
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

func TestAKindThatKeepsUpjetsConvertersCanBeBumped(t *testing.T) {
	dir := testkit.Module(t)
	t.Chdir(dir)
	testkit.Write(t, dir, "package/crds/disk.json", testkit.CRD(t, "Disk",
		"{for: {zone: str, name: str}, init: {zone: str}}", "{for: {zone: str, title: str}, init: {zone: str}}"))
	testkit.Write(t, dir, "convgen.lock", "format: 1\n")
	testkit.Write(t, dir, "immutable.yaml", "Disk.*: [zone]\n")
	testkit.Write(t, dir, "convgen.yaml", "kinds: [{kind: Disk.*, from: v1beta1, to: v1beta2, rules: [hook: upjetConverters]}]")
	testkit.Contains(t, convgen(t, exitClean, "", "bump").stderr, "can retire no version of Disk.demo.convgen.dev")
	convgen(t, exitClean, "", "generate", "--stamp", "--immutable", "immutable.yaml")

	const disk = "\nkind: Disk\nmetadata: {name: a}\nspec:\n  forProvider: {zone: b}\n"
	testkit.Write(t, dir, "new.yaml", "apiVersion: demo.convgen.dev/v1beta2"+disk)
	convgen(t, exitClean, "", "migrate", "--write", "new.yaml")
	testkit.Contains(t, testkit.Read(t, "new.yaml"), "v1beta3")
	testkit.Write(t, dir, "old.yaml", "apiVersion: demo.convgen.dev/v1beta1"+disk)
	refusal := convgen(t, exitFindings, "", "migrate", "--write", "old.yaml")
	testkit.Contains(t, refusal.stdout+refusal.stderr, "needs the provider's hook upjetConverters")
}
