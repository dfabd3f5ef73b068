package manifest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

// orphaning is a patch that kustomize passes over in silence once its object has another version.
func orphaning(selects string) string {
	return `[{target: {kind: DB, version: v1beta1` + selects +
		`}, patch: '[{"op": "add", "path": "/spec/deletionPolicy", "value": "Orphan"}]'}]`
}

func flux(spec string) string {
	return "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps}\nspec:\n  " +
		strings.ReplaceAll(spec, "\n", "\n  ") + "\n"
}

func TestAPatchIsFoundHoweverItReachesItsObject(t *testing.T) {
	const (
		prod, apps = "prod/kustomization.yaml", "clusters/apps.yaml"
		onBase     = "resources: [../base]\n"
		onApps     = "resources: [../clusters/apps.yaml]\n"
		patchesIt  = onApps + "patches: [{target: {kind: Kustomization}, path: flux.yaml}]"
	)
	patches := "patches: " + orphaning("")
	component := "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n" + patches
	for name, c := range map[string]struct {
		paths  string
		others []string
		// with is the file that changes with the base, or "" if that stays.
		with string
	}{
		"an anchored name": {".", []string{
			"mid/kustomization.yaml", onBase + "namePrefix: p-",
			prod, "resources: [../mid]\npatches: " + orphaning(", name: ^p-db$"),
		}, prod},
		"a label that is no string": {".", []string{
			"base/db.yaml", strings.Replace(baseWithDisk, "name: db", "name: db, labels: {keep: true}", 1),
			prod, onBase + "patches: " + orphaning(", labelSelector: keep=true"),
		}, prod},
		"labels that a patch removes": {".", []string{
			"base/db.yaml", strings.Replace(baseWithDisk, "name: db", "name: db, labels: {a: b}", 1),
			"mid/kustomization.yaml", onBase + "patches: [{target: {kind: DB}, path: bare.yaml}]",
			"mid/bare.yaml", "- {op: remove, path: /metadata/labels}",
			prod, "resources: [../mid]\npatches: " + orphaning(", labelSelector: '!a'"),
		}, prod},
		"a reject with a placeholder": {".", []string{
			prod, onBase + "replacements: [{sourceValue: Orphan, targets: [{select: {kind: DB, version: v1beta1}, " +
				"reject: [{name: '${A}'}], fieldPaths: [spec.deletionPolicy], options: {create: true}}]}]",
		}, prod},
		"a value that is added": {"base", []string{
			prod, onBase + "transformers: [add.yaml]",
			"prod/add.yaml", "{apiVersion: builtin, kind: ValueAddTransformer, metadata: {name: a}, value: Orphan, " +
				"targets: [{selector: {kind: DB, version: v1beta1}, fieldPath: spec/deletionPolicy}]}",
		}, ""},
		"resources from a component": {".", []string{
			"base/kustomization.yaml", "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n" +
				"resources: [db.yaml]",
			prod, "components: [../base]\n" + patches,
		}, prod},
		"an object that another creates": {".", []string{
			apps, "apiVersion: fluxcd.controlplane.io/v1\nkind: ResourceSet\nspec:\n  resources:\n  - " +
				strings.ReplaceAll(flux("path: ./base\n"+patches), "\n", "\n    "),
		}, apps},
		"a path that two folders have": {".", []string{
			"clusters/base/a.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: a}}",
			apps, flux("path: ./base\n" + patches),
		}, apps},
		"a path from a patch": {".", []string{
			"dev/kustomization.yaml", "configMapGenerator: [{name: a}]", apps, flux("path: ./dev\n" + patches),
			prod, patchesIt, "prod/flux.yaml", "- {op: replace, path: /spec/path, value: ./base}",
		}, apps},
		"a path from a replacement": {"base", []string{
			"dev/kustomization.yaml", "configMapGenerator: [{name: a}]", apps, flux("path: ./dev\n" + patches),
			prod, onApps + "replacements: [{sourceValue: base, targets: " +
				"[{select: {kind: Kustomization}, fieldPaths: [spec.path]}]}]",
		}, ""},
		"a component from a patch": {"base", []string{
			"keep/kustomization.yaml", component, apps, flux("path: ./base"),
			prod, patchesIt, "prod/flux.yaml", "- {op: add, path: /spec/components, value: [../keep]}",
		}, ""},
		"a patch from a patch": {"base", []string{
			apps, flux("path: ./base"),
			prod, patchesIt, "prod/flux.yaml", "- {op: add, path: /spec/patches, value: " + orphaning("") + "}",
		}, ""},
		"a component at the root": {"base", []string{
			"kustomization.yaml", "resources: [base]", "keep/kustomization.yaml", component,
			apps, flux("path: ./\ncomponents: [keep]"),
		}, ""},
		"a path with a placeholder": {"base", []string{apps, flux("path: ./${ENV}\n" + patches)}, ""},
		"a template": {"base", []string{
			apps, flux("path: ./base\n{{- if .Values.prune }}\nprune: {{ .Values.prune }}\n{{- end }}\n" + patches),
		}, ""},
		"Argo CD's overrides": {"base", []string{"base/.argocd-source.yaml", "kustomize:\n  " + patches}, ""},
		"this repository's address": {"base", []string{
			prod, "resources: ['https://git.invalid/a/b//base?ref=main']\n" + patches,
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			others := append([]string{prod, onBase, "prod/disk.yaml", ""}, c.others...)
			changed, findings, _ := migrateOverlay(t, c.paths, Options{}, others...)
			if c.with == "" && (changed != "" || !strings.Contains(findings, "it stays as it is")) ||
				c.with != "" && (changed != "base/db.yaml "+c.with || findings != "") {
				t.Errorf("changed %q, found:\n%s", changed, findings)
			}
		})
	}
}

func TestAnotherRepositorysOverlayHoldsNothingBack(t *testing.T) {
	changed, findings, _ := migrateOverlay(t, "base", Options{},
		"prod/kustomization.yaml", "resources: ['https://git.invalid/a/b//theirs']\npatches: "+orphaning(""),
		"clusters/apps.yaml", flux("path: ./theirs\npatches: "+orphaning("")))
	if changed != "base/db.yaml" || findings != "" {
		t.Errorf("changed %q, found:\n%s", changed, findings)
	}
}

func TestAPatchThatIsAlsoAResourceGainsNoDirective(t *testing.T) {
	changed, findings, _ := migrateOverlay(t, ".", Options{},
		"prod/kustomization.yaml", "resources: [../base]\npatches: [{path: ../dev/db.yaml}]", "prod/disk.yaml", "",
		"dev/kustomization.yaml", "resources: [db.yaml]", "dev/db.yaml", baseWithDisk)
	if changed != "" || !strings.Contains(findings, "also a resource") {
		t.Errorf("changed %q, found:\n%s", changed, findings)
	}
}

func TestAResourceThatIsAlsoAPatchIsListed(t *testing.T) {
	_, findings, _ := migrateOverlay(t, ".", Options{}, "prod/disk.yaml", "",
		"prod/kustomization.yaml", "resources: [../base]\npatches: [{path: ../dev/db.yaml, target: {kind: DB}}]",
		"dev/kustomization.yaml", "resources: [db.yaml]",
		"dev/db.yaml", "apiVersion: demo.convgen.dev/v1beta1\nkind: DB\nmetadata: {name: a}\n")
	if !strings.Contains(findings, "dev/db.yaml:1") {
		t.Errorf("found:\n%s", findings)
	}
}

// kustomize sets images only in a list of containers.
func TestAnImageIsStillSet(t *testing.T) {
	catalog := open(t, "",
		testkit.CRD(t, "Job", "{for: {containers: [{image: str}]}}", "{for: {containers: {image: str}}}"))
	t.Chdir(t.TempDir())
	testkit.Write(t, ".", "kustomization.yaml", "resources: [job.yaml]\nimages: [{name: shop, newTag: v2}]")
	for image, stays := range map[string]bool{"shop": true, "other": false} {
		testkit.Write(t, ".", "job.yaml", "{apiVersion: demo.convgen.dev/v1beta1, kind: Job, metadata: {name: a}, "+
			"spec: {forProvider: {containers: [{image: "+image+"}]}}}")
		result, err := Migrate(catalog, []string{"."}, Options{})
		testkit.Must(t, err)
		if all := printed(result); strings.Contains(all, `in the place of "shop:v2"`) != stays ||
			strings.Contains(all, "+++") == stays {
			t.Errorf("%s:\n%s", image, all)
		}
	}
}

func TestAPatchThatMigratesItsObjectStaysAsItIs(t *testing.T) {
	changed, findings, _ := migrateOverlay(t, ".", Options{}, "prod/disk.yaml",
		"- {op: replace, path: /apiVersion, value: demo.convgen.dev/v1beta2}\n"+
			"- {op: replace, path: /spec/forProvider/disk, value: {type: ssd}}\n")
	if changed != "base/db.yaml" || strings.Contains(findings, "DB") {
		t.Errorf("changed %q, found:\n%s", changed, findings)
	}
}

func TestABuildReadsNothingOutsideTheRepository(t *testing.T) {
	outside := t.TempDir()
	testkit.Write(t, outside, "a.txt", "private")
	for _, file := range []string{filepath.Join(outside, "a.txt"), os.DevNull} {
		changed, findings, _ := migrateOverlay(t, ".", Options{}, "prod/kustomization.yaml",
			"resources: [../base]\n"+patchesDB+"configMapGenerator: [{name: a, files: ['"+file+"']}]")
		if changed != "" || !strings.Contains(findings, "cannot build") {
			t.Errorf("%s: changed %q, found:\n%s", file, changed, findings)
		}
	}
}
