package main

import (
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

// writeMajorVersions writes a kind with v1 and the later v2beta1.
func writeMajorVersions(t *testing.T) {
	t.Chdir(t.TempDir())
	const outline = "{for: {zone: str, size: int}, init: {zone: str, size: int}}"
	rename := strings.NewReplacer("v1beta1", "v1", "v1beta2", "v2beta1")
	testkit.Write(t, "", "package/crds/thing.json", rename.Replace(testkit.CRD(t, "Thing", outline, outline)))
	testkit.Write(t, "", "immutable.yaml", "Thing.*: [zone]")
}

func TestMigrateGoesByAge(t *testing.T) {
	writeMajorVersions(t)
	migrated := func(version string) string {
		manifest := "{apiVersion: " + testkit.Group + "/" + version + ", kind: Thing, " +
			"metadata: {name: a}, spec: {forProvider: {size: 1}}}"
		file := testkit.Write(t, "", "thing.yaml", manifest)
		convgen(t, exitClean, "", "migrate", "--write", file)
		return testkit.Read(t, file)
	}
	testkit.Contains(t, migrated("v1"), "/v2beta1,")
	testkit.Contains(t, migrated("v2beta1"), "/v2beta1,")

	// The first release allowed this bump.
	testkit.Write(t, "", "config/convgen.lock",
		"{format: 1, bumps: [{phase: served, kinds: [{kind: Thing."+testkit.Group+
			", from: v2beta1, to: v1, removed: []}]}]}")
	testkit.Contains(t, migrated("v2beta1"), "/v1,")
}

func TestBumpGoesByAge(t *testing.T) {
	writeMajorVersions(t)
	bump := []string{"bump", "--immutable", "immutable.yaml", "--to"}
	testkit.Contains(t, convgen(t, exitFailure, "", append(bump, "v2alpha1")...).stderr, "does not come after v2beta1")
	convgen(t, exitClean, "", append(bump, "v3alpha1")...)
	testkit.Contains(t, testkit.Read(t, "convgen.lock"), "from: v2beta1", "to: v3alpha1")
	convgen(t, exitClean, "", "generate", "--stamp")
	convgen(t, exitClean, "", "check")

	testkit.Write(t, "", "convgen.yaml", "kinds: [{kind: Thing.*, versions: [v3alpha1, v2beta1, v1]}]")
	convgen(t, exitClean, "", "check")
}

func TestBumpMayGoByPriority(t *testing.T) {
	t.Chdir(t.TempDir())
	definition := testkit.CRD(t, "Thing", "{for: {zone: str, size: int}, init: {zone: str, size: int}}")
	file := testkit.Write(t, "", "package/crds/thing.json", strings.ReplaceAll(definition, "v1beta1", "v2beta1"))
	testkit.Write(t, "", "immutable.yaml", "Thing.*: [zone]")
	convgen(t, exitClean, "", "bump", "--immutable", "immutable.yaml", "--to", "v1")
	convgen(t, exitClean, "", "generate", "--stamp")
	testkit.Contains(t, testkit.Read(t, file), "v2beta1,v1")
	testkit.Contains(t, convgen(t, exitClean, "", "diff").stdout, "v2beta1 to v1", "move")
}
