package manifest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

const (
	baseWithDisk = "{apiVersion: demo.convgen.dev/v1beta1, kind: DB, metadata: {name: db}, spec: {forProvider: " +
		"{disk: [{type: hdd}]}}}\n"
	setDisk   = "- op: replace\n  path: /spec/forProvider/disk/0/type\n  value: ssd\n"
	patchesDB = "patches: [{path: disk.yaml, target: {kind: DB, name: db}}]\n"
)

// migrateOverlay migrates some paths of a repository with a base and the overlay prod.
// Others are names and texts in turn.
func migrateOverlay(
	t *testing.T, paths string, options Options, others ...string,
) (changed, findings string, result *Result) {
	t.Helper()
	catalog := demoCatalog(t)
	t.Chdir(t.TempDir())
	files := append([]string{
		".git/HEAD", "", "base/kustomization.yaml", "resources: [db.yaml]\n", "base/db.yaml", baseWithDisk,
		"prod/kustomization.yaml", "resources: [../base]\n" + patchesDB, "prod/disk.yaml", setDisk,
	}, others...)
	for i := 0; i < len(files); i += 2 {
		testkit.Write(t, ".", files[i], files[i+1])
	}
	result, err := Migrate(catalog, strings.Fields(paths), options)
	testkit.Must(t, err)
	for _, file := range result.Files {
		if file.Changes() {
			changed += " " + file.Path
		}
		for _, note := range file.Findings {
			findings += note.String() + "\n"
		}
	}
	return strings.TrimSpace(changed), findings, result
}

const baseAndPatch = "base/db.yaml prod/disk.yaml"

func TestWhatMustChangeWithAnObjectIsInTheRun(t *testing.T) {
	sharing := []string{
		"dev/kustomization.yaml", "resources: [db.yaml]\npatches: [{path: ../prod/disk.yaml, target: {kind: DB}}]\n",
		"dev/db.yaml", baseWithDisk,
	}
	for _, c := range []struct {
		paths            string
		others           []string
		changed, finding string
	}{
		{"base", nil, "", "add prod/disk.yaml to the paths"},
		{"base prod/disk.yaml", nil, baseAndPatch, ""},
		{"prod", nil, "", "names spec.forProvider.disk[0].type"},
		{"base", []string{"prod/disk.yaml", "- {op: add, path: /spec/forProvider/size, value: 1}"}, "base/db.yaml", ""},
		{"base prod", sharing, "", "add dev/db.yaml to the paths"},
		{"base prod dev/db.yaml", sharing, baseAndPatch + " dev/db.yaml", ""},
		{".", []string{"prod/kustomization.yaml",
			"resources: [../base]\npatches: [{path: disk.yaml, target: {name: '${NAME}'}}]"}, "", "no longer apply"},
		{".", []string{"base/kustomization.yaml",
			"resources: [db.yaml]\ncommonAnnotations: {config.kubernetes.io/local-config: 'true'}"}, baseAndPatch, ""},
		{".", []string{".gitignore", "disk.yaml\n"}, "", "add prod/disk.yaml to the paths"},
	} {
		t.Run(c.paths, func(t *testing.T) {
			changed, findings, _ := migrateOverlay(t, c.paths, Options{}, c.others...)
			if changed != c.changed || !strings.Contains(findings, c.finding) || c.finding == "" && findings != "" {
				t.Errorf("changed %q, found:\n%s", changed, findings)
			}
		})
	}
}

func TestABuildFetchesNothing(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	const (
		base   = "resources: [../base]\n" + patchesDB
		config = "{apiVersion: builtin, metadata: {name: a}, "
	)
	for i, c := range []struct{ kustomization, changed, said string }{
		{"resources: [../base, URL]\n" + patchesDB, baseAndPatch, "0 resources proven by rendering, 1 unproven"},
		{"resources: [../base, URL]\npatches: [{path: disk.yaml, target: {kind: DB}}]", "",
			"give its target a kind and a name"},
		{"bases: [../base, URL]\n" + patchesDB +
			"patchesStrategicMerge: ['{apiVersion: v1, kind: Secret, metadata: {name: far}}']", baseAndPatch, ""},
		{base + "generators: [URL]\nvalidators: [URL]\nhelmCharts: [{name: a, repo: URL}]", baseAndPatch, ""},
		{base + "secretGenerator: [{name: a, files: [URL, b=URL], envs: [URL], env: URL}]", baseAndPatch,
			"1 resource proven"},
		{base + "commonAnnotations: {docs: URL}", baseAndPatch, "1 resource proven"},
		{"resources: [../base" + strings.Repeat(", URL", 3000) + "]\n" + patchesDB, "", "more than 3000 resources"},
		{base + "components: [URL]", "", "cannot build"},
		{base + "transformers: [URL]", "", "cannot build"},
		{base + "configurations: [URL]", "", "cannot build"},
		{base + "crds: [URL]", "", "cannot build"},
		{base + "openapi: {path: URL}", "", "cannot build"},
		{base + "replacements: [{path: URL}]", "", "cannot build"},
		{base + "patchesJson6902: [{path: URL, target: {kind: Secret, name: a}}]", "", "cannot build"},
		{base + "patchesStrategicMerge: [URL]", "", "cannot build"},
		{base + "transformers: ['" + config + "kind: PatchTransformer, PATH: URL}']", "", "cannot build"},
		{base + "transformers: ['" + config + "kind: ValueAddTransformer, targetFilePath: URL}']", "", "cannot build"},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			text := strings.ReplaceAll(c.kustomization, "URL", server.URL+"/a/b")
			changed, findings, result := migrateOverlay(t, ".", Options{}, "prod/kustomization.yaml", text)
			if changed != c.changed || !strings.Contains(findings+result.Summary(), c.said) || requests.Swap(0) > 0 {
				t.Errorf("%s\nchanged %q, found:\n%s%s", text, changed, findings, result.Summary())
			}
		})
	}
}

func TestAPatchKeepsItsLineEndsAndMark(t *testing.T) {
	windows := func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") }
	inline := "resources: [../base]\npatches:\n- path: disk.yaml\n  target: {kind: DB, version: v1beta1}\n" +
		"- target: {kind: DB}\n  patch: |-\n    - op: add\n      path: /spec/forProvider/disk/0/sizeGb\n      " +
		"value: 1\n"
	_, findings, result := migrateOverlay(t, ".", Options{},
		"prod/kustomization.yaml", windows(inline), "prod/disk.yaml", windows("# fast\n---\n"+setDisk+"---\n"))
	migrated := strings.NewReplacer("disk/0", "disk", "v1beta1", "v1beta2")
	for _, file := range result.Files {
		if want := migrated.Replace(string(file.Before)); strings.HasPrefix(file.Path, "prod") &&
			string(file.After) != want {
			t.Errorf("got %q\nwant %q\n%s", file.After, want, findings)
		}
	}
}

func TestAPatchLosesAValueOnlyIfThatIsAllowed(t *testing.T) {
	lossy := []string{"prod/disk.yaml", setDisk + "- op: add\n  path: /spec/forProvider/legacy\n  value: a\n"}
	if changed, findings, _ := migrateOverlay(t, ".", Options{}, lossy...); changed != "" ||
		!strings.Contains(findings, "--allow-loss") {
		t.Errorf("changed %q, found:\n%s", changed, findings)
	}
	changed, findings, result := migrateOverlay(t, ".", Options{AllowLoss: true}, lossy...)
	if all := printed(result); changed != baseAndPatch || findings != "" ||
		!strings.Contains(all, "so it is dropped") ||
		!strings.Contains(all, "-  path: /spec/forProvider/legacy") {
		t.Errorf("got:\n%s", all)
	}
}

func TestWhatAnOverlayEnforcesIsHeldAgainstItsLiveObject(t *testing.T) {
	for zone, want := range map[string]string{"b": baseAndPatch, "c": ""} {
		changed, findings, _ := migrateOverlay(t, ".", Options{Objects: []string{"live.yaml"}},
			"prod/kustomization.yaml", "resources: [../base]\nnamePrefix: prod-\n"+patchesDB,
			"prod/disk.yaml", "- {op: add, path: /spec/initProvider, value: {zone: b}}\n",
			"live.yaml", "{apiVersion: demo.convgen.dev/v1beta1, kind: DB, metadata: {name: prod-db}, "+
				"spec: {forProvider: {}}, status: {atProvider: {zone: "+zone+"}}}")
		if changed != want || (want == "") != strings.Contains(findings, "the live object has") {
			t.Errorf("zone %s: changed %q, found:\n%s", zone, changed, findings)
		}
	}
}

// With a schema, kustomize merges lists by their keys, which convgen's own model does not know.
func TestAProofUsesTheOverlaysSchema(t *testing.T) {
	const schema = `{"definitions": {"composition": {
		"x-kubernetes-group-version-kind": [
			{"group": "apiextensions.crossplane.io", "version": "v1", "kind": "Composition"}],
		"properties": {"spec": {"properties": {"resources": {"type": "array", "items": {"type": "object"},
			"x-kubernetes-patch-merge-key": "name", "x-kubernetes-patch-strategy": "merge"}}}}}}}`
	const head = "apiVersion: apiextensions.crossplane.io/v1\nkind: Composition\nmetadata: {name: a}\nspec:\n  " +
		"resources:\n"
	changed, findings, result := migrateOverlay(t, ".", Options{},
		"base/db.yaml", head+"  - name: db\n    base: "+baseWithDisk,
		"prod/kustomization.yaml", "resources: [../base]\nopenapi: {path: schema.json}\npatches: [{path: disk.yaml}]\n",
		"prod/schema.json", schema, "prod/disk.yaml", head+
			"  - name: db\n    base: {spec: {initProvider: {zone: b}}}\n")
	if changed != "" || !strings.Contains(findings, "would give spec.resources[0].base.spec") {
		t.Errorf("got:\n%s", printed(result))
	}
}
