package manifest

import (
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/migration"
)

// migrateAmong migrates a folder with a manifest and other files, which are names and texts in turn.
func migrateAmong(t *testing.T, catalog *migration.Catalog, name, manifest string, others ...string) File {
	t.Helper()
	dir := t.TempDir()
	path := testkit.Write(t, dir, name, manifest+"\n")
	for i := 0; i < len(others); i += 2 {
		testkit.Write(t, dir, others[i], others[i+1])
	}
	result, err := Migrate(catalog, []string{dir}, Options{})
	testkit.Must(t, err)
	for _, file := range result.Files {
		if file.Path == path && result.Faults == nil {
			return file
		}
	}
	t.Fatalf("no result for %s: %v", name, result.Faults)
	return File{}
}

// underOverlay migrates a base with the overlay prod, which has some settings, and other files.
func underOverlay(t *testing.T, catalog *migration.Catalog, base, settings string, others ...string) File {
	t.Helper()
	return migrateAmong(t, catalog, "base/db.yaml", base, append([]string{
		"base/kustomization.yaml", "resources: [db.yaml]", "prod/kustomization.yaml",
		"resources: [../base]\n" + settings,
	}, others...)...)
}

// patching returns a kustomization's patches. Each is a strategic merge patch of the spec, or a JSON patch.
func patching(patches ...string) string {
	text := "patches:\n"
	for _, patch := range patches {
		if patch[0] == '{' {
			patch = "{kind: DB, metadata: {name: any}, spec: " + patch + "}"
		}
		text += "- {target: {kind: DB}, patch: '" + patch + "'}\n"
	}
	return text
}

const (
	addLabel     = "[{op: add, path: /metadata/labels, value: {env: prod}}]"
	replaceOwner = "replacements: [{source: {kind: Secret}, targets: [{select: {kind: DB}, fieldPaths: " +
		"[spec.owner]}]}]\n"
	isHeldBack = "stays; error held-back apiVersion"
)

func TestWhatOverlaysBuildIsValidated(t *testing.T) {
	catalog := specCRD(t, loose, strict)
	const rejected = "stays; error object-rejected "
	other := func(folder, text string) []string { return []string{folder + "/kustomization.yaml", text} }
	plugin := []string{"prod/plugin.yaml", "{apiVersion: example.org/v1, kind: Filler}"}
	for _, c := range []struct {
		base, prod string
		others     []string
		want       string
	}{
		{oldDB("{}"), patching(addLabel), nil, rejected + "spec.owner"},
		{newDB("{owner: a, size: 100}"), patching(addLabel), nil, rejected + "spec.size"},
		{newDB("{owner: a}"), patching("{size: 100}", addLabel), nil, rejected + "spec.size"},
		{oldDB("{owner: a}"), patching("{size: 50}", addLabel), nil, rejected + "spec.size"},
		{oldDB("{owner: a}"), patching("[{op: remove, path: /spec/owner}]"), nil, rejected + "spec.owner"},
		{newDB("{owner: a}"), patching("{owner: null}"), nil, rejected + "spec.owner"},
		{newDB("{owner: a, disk: {type: a}}"), patching("[{op: replace, path: /spec/disk, value: []}]"), nil,
			rejected + "spec.disk"},
		{oldDB("{owner: a, size: 100}"), patching(addLabel), nil, "changes; warning object-rejected spec.size"},
		{inObject(oldDB("{}"), ""), strings.Replace(patching(addLabel), "DB", "Object", 1), nil,
			rejected + "spec.owner"},

		// Overlays may complete a base, but each must.
		{oldDB("{tier: CHANGEME, mode: a}"), patching("{owner: a, tier: standard}", "{size: 1}"), nil, "changes"},
		{newDB("{tier: CHANGEME, typo: a}"), patching("{owner: a, tier: null, typo: null}"), nil, "stays"},
		{oldDB("{}"), "patches: [{target: {kind: DB}, patch: '{kind: DB, $patch: delete}'}]", nil, "changes"},
		{oldDB("{}"), patching("{owner: a}"), other("dev", "resources: [../base]"), rejected + "spec.owner"},
		{oldDB("{}"), "", other("eu", "resources: [../prod]\n"+patching("{owner: a}")), "changes"},
		{oldDB("{}"), "components: [../c]", other("c", "kind: Component\n"+patching("{owner: a}")), "changes"},

		// The last patch wins.
		{newDB("{owner: a}"), patching("{size: 100}", "{size: 1}"), nil, "stays"},
		{newDB("{owner: a}"), patching("{size: 1}", "{size: 100}"), nil, rejected + "spec.size"},
		{newDB("{owner: a}"), patching("{size: 100}"), other("eu", "resources: [../prod]\n"+patching("{size: 1}")),
			"stays"},
		{newDB("{owner: a}"), "components: [../c]\n" + patching("{size: 1}"), other("c", patching("{size: 100}")),
			"stays"},
		{newDB("{owner: a}"), patching("{size: 100}") + "patchesStrategicMerge: ['" + newDB("{size: 1}") + "']", nil,
			rejected + "spec.size"},

		// A patch can be for the new version already.
		{oldDB("{}"), "patches: [patch: '" + newDB("{owner: a}") + "']", nil, "changes"},
		{oldDB("{}"), "patches: [patch: '" + newDB("{size: 1}") + "']", nil, rejected + "spec.owner"},

		// What is not known excuses only the paths that it may write.
		{oldDB("{}"), replaceOwner, nil, "changes"},
		{newDB("{size: 100}"), replaceOwner, nil, rejected + "spec.size"},
		{newDB("{}"), "labels: [{pairs: {a: b}, fields: [{kind: DB, path: spec/owner, create: true}]}]", nil, "stays"},
		{oldDB("{}"), "", other("far", "resources: [example.org/remote]\n"+patching("{owner: a}")), "changes"},
		{newDB("{}"), "", other("far", "resources: [example.org/remote]\n"+patching("{size: 100}")),
			rejected + "spec.owner; error object-rejected spec.size"},
		{oldDB("{}"), "transformers: [plugin.yaml]", plugin, "changes; warning not-validated spec.owner"},
		{newDB("{owner: a}"), "transformers: [plugin.yaml]", plugin, "stays"},
		{newDB("{size: 100}"), "patches: [path: absent.yaml]", nil,
			"stays; warning not-validated spec.owner; warning not-validated spec.size"},
	} {
		if file := underOverlay(t, catalog, c.base, c.prod, c.others...); codesOf(file) != c.want {
			t.Errorf("%s\n%s %v\n got %s\nwant %s\n%v", c.base, c.prod, c.others, codesOf(file), c.want, file.Findings)
		}
	}
}

func TestAFindingNamesTheOverlayThatIsWrong(t *testing.T) {
	file := underOverlay(t, specCRD(t, loose, strict), newDB("{}"), patching("{size: 100}", "{owner: a}"),
		"dev/kustomization.yaml", "resources: [../base]")
	if len(file.Findings) != 2 || !strings.Contains(file.Findings[0].String(), "dev/kustomization.yaml:1, ") ||
		!strings.Contains(file.Findings[1].String(), "prod/kustomization.yaml:3, ") {
		t.Errorf("got %v", file.Findings)
	}
}

func TestPatchesThatHoldAnObjectBack(t *testing.T) {
	catalog := demoCatalog(t)
	const (
		setRegion  = "[{op: replace, path: /spec/forProvider/region, value: us}]"
		testRegion = "[{op: test, path: /spec/forProvider/region, value: us}, "
	)
	for settings, want := range map[string]string{
		// kustomize reads its keys in any case.
		"patchesJSON6902: [{Target: {KIND: DB, Version: v1beta1}, Patch: '" + addLabel + "'}]":    isHeldBack,
		"PATCHES: [{target: {Kind: Other, version: v1beta1}, patch: '" + addLabel + "'}]":         "changes",
		"Replacements: [{Targets: [{Select: {kind: DB}, fieldpaths: [spec.initProvider.zone]}]}]": isHeldBack,
		"replacements: [{Source: {kind: DB, fieldpath: spec.initProvider.zone}}]":                 isHeldBack,
		"vars: [{objRef: {kind: DB}, FieldRef: {FieldPath: spec.initProvider.zone}}]":             isHeldBack,
		patching(setRegion, testRegion+"{op: add, path: /spec/initProvider/zone, value: b}]"):     isHeldBack,
		patching(setRegion, testRegion+"{op: add, path: /spec/forProvider/size, value: 1}]"):      "changes",
		patching("[{op: test, path: /spec/initProvider/zone, value: b}]"):                         isHeldBack,
		patching("[{op: add, path: /spec/forProvider/region/a/b, value: 1}]"):                     isHeldBack,
		patching(`[{op: replace, path: ""}]`):                                                     isHeldBack,
		patching(`[{op: replace, path: "", value: []}]`):                                          isHeldBack,
		patching("[{op: test, path: /spec/forProvider/cidrs, value: [null]}]"):                    isHeldBack,
		patching("[1]"): isHeldBack,
	} {
		file := underOverlay(t, catalog, oldDB("{forProvider: {region: eu, cidrs: [a]}, initProvider: {zone: a}}"),
			settings)
		if codesOf(file) != want {
			t.Errorf("%s\n got %s\nwant %s\n%v", settings, codesOf(file), want, file.Findings)
		}
	}
}

func TestAFluxKustomizationInALargeListHoldsBack(t *testing.T) {
	filler := "- kind: ConfigMap\n  data:\n    a: " + strings.Repeat("a", 1<<20) + "\n"
	list := "kind: List\nitems:\n" + strings.Repeat(filler, 5) + "- kind: Kustomization\n" +
		"  spec: {path: ./base, patches: [{target: {kind: DB, version: v1beta1}, patch: '" + addLabel + "'}]}\n"
	file := migrateAmong(t, demoCatalog(t), "base/db.yaml", oldDB("{forProvider: {region: eu}}"), "flux.yaml", list)
	if codesOf(file) != isHeldBack {
		t.Errorf("got %s: %v", codesOf(file), file.Findings)
	}
}
