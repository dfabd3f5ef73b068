package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/internal/testkit"
)

const (
	jsonDB    = `{"apiVersion": "demo.convgen.dev/v1beta2", "kind": "DB", "metadata": {"name": "a", "annotations": {"crossplane.io/external-name": "db-1"}}, "spec": {"forProvider": {}}}`
	isSynced  = "status: {conditions: [{type: Synced, status: 'True'}, {type: Ready, status: 'True'}]}\n"
	clusterDB = `apiVersion: demo.convgen.dev/v1beta1
kind: DB
metadata:
  name: orders
spec:
  deletionPolicy: Orphan
  forProvider:
    disk:
    - size: 20 # plenty
`
	observedDB = `apiVersion: demo.convgen.dev/v1beta1
kind: DB
metadata:
  name: orders
spec:
  deletionPolicy: Orphan
  forProvider:
    disk:
    - size: 20 # plenty
  managementPolicies:
  - Observe
`
	counterpartDB = `apiVersion: demo.m.convgen.dev/v1beta1
kind: DB
metadata:
  name: orders
  namespace: shop
  annotations:
    crossplane.io/external-name: db-1
spec:
  forProvider:
    disk:
      size: 20 # plenty
  managementPolicies:
  - Observe
  - Create
  - Update
  - LateInitialize
`
)

func inProjectWithCounterparts(t *testing.T) {
	t.Chdir(t.TempDir())
	const settings = "managementPolicies: [str], "
	counterpart := testkit.CRD(t, "DB", "{"+settings+"for: {disk: {size: num}}}")
	testkit.Write(t, "package/crds", "counterpart.json", strings.NewReplacer("demo.", "demo.m.", `"Cluster"`, `"Namespaced"`).Replace(counterpart))
	testkit.Write(t, "package/crds", "old.json", testkit.CRD(t, "DB", "{"+settings+"deletionPolicy: str, for: {disk: [{size: num}]}}", "{"+settings+"deletionPolicy: str, for: {disk: {size: num}}}"))
}

func TestMigrateToANamespaceInTwoPhases(t *testing.T) {
	inProjectWithCounterparts(t)
	const other = "---\nkind: ConfigMap\napiVersion:   v1\n"
	testkit.Write(t, "git", "db.yaml", clusterDB+other)
	named := func(text string) string {
		return strings.Replace(text, "orders\n", "orders\n  annotations: {crossplane.io/external-name: db-1}\n", 1)
	}
	expect := func(want string) {
		t.Helper()
		if diff := cmp.Diff(want, testkit.Read(t, "git/db.yaml")); diff != "" {
			t.Fatal(diff)
		}
	}
	first := []string{"migrate", "--namespaced", "shop", "--write", "git", "--objects", "-"}
	second := append([]string{first[0], "--remove-old"}, first[1:]...)

	testkit.Contains(t, convgen(t, exitFindings, "", first...).stderr, "git/db.yaml:3: DB orders: ", "external name")
	expect(clusterDB + other)
	for range 2 {
		convgen(t, exitClean, named(clusterDB), first...)
		expect(observedDB + "---\n" + counterpartDB + other)
	}
	convgen(t, exitFindings, named(clusterDB), second...)
	expect(observedDB + "---\n" + counterpartDB + other)
	convgen(t, exitClean, named(observedDB)+"---\n"+counterpartDB+isSynced, second...)
	expect(counterpartDB + other)

	testkit.Write(t, "git", "patch.yaml", "$patch: merge\n"+clusterDB)
	testkit.Contains(t, convgen(t, exitFindings, "", first...).stderr, "git/patch.yaml:2: names the cluster-scoped DB.demo.convgen.dev")
}

func TestMigrateToANamespaceMindsTheOtherFiles(t *testing.T) {
	const db, targeted = jsonDB, "[{target: {kind: DB}, patch: '[]'}]"
	for _, c := range []struct {
		file, text, want string
		exit             int
	}{
		{"kustomization.yaml", "patches: [{target: {group: demo.convgen.dev}, patch: '[]'}]", "a patch in", exitFindings},
		{"kustomization.yaml", "patches: [{patch: '{kind: DB, metadata: {name: a}}'}]", "a patch in", exitFindings},
		{"kustomization.yaml", "patches: [{target: {kind: Deployment}, patch: '[]'}]", "1 object changed", exitClean},
		{"kustomization.yaml", "{namePrefix: prod-, patches: [{target: {name: prod-a}, patch: '[]'}]}", "a patch in", exitFindings},
		{"kustomization.yaml", "patches: [{target: {name: prod-a}, patch: '[]'}]", "1 object changed", exitClean},
		{"kustomization.yaml", "replacements: [{targets: [{select: {kind: DB}}]}]", "a patch in", exitFindings},
		{"kustomization.yaml", "replacements: [{path: ../one.yaml}]", "a patch in", exitFindings},
		{"kustomization.yaml", "replacements: [{path: ../several.yaml}]", "a patch in", exitFindings},
		{"transformer.yaml", "{apiVersion: builtin, kind: PatchTransformer, target: {kind: 'D.*'}}", "a patch in", exitFindings},
		{"flux.yaml", "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, spec: {patches: " + targeted + "}}", "a patch in", exitFindings},
		{"argo.yaml", "{apiVersion: argoproj.io/v1alpha1, kind: Application, spec: {source: {kustomize: {patches: " + targeted + "}}}}", "a patch in", exitFindings},
		{"argo.yaml", "{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, spec: {template: {spec: {sources: [{kustomize: {patches: " + targeted + "}}]}}}}", "a patch in", exitFindings},
		{"kustomization.yaml", "{namespace: platform, resources: [db.json]}", "sets the namespace platform", exitFindings},
		{"kustomization.yaml", "{namespace: shop, resources: [db.json]}", "1 object changed", exitClean},
		{"kustomization.yaml", "{namespace: platform, resources: [../one.yaml]}", "1 object changed", exitClean},
		{"flux.yaml", "{kind: Kustomization, spec: {path: ./git, targetNamespace: platform}}", "sets the namespace platform", exitFindings},
		{"broken.yaml", "a: [", "0 objects changed", 2},
		{"other.json", strings.Replace(db, "DB", "Route", 1), "--crds lacks Route", exitFindings},
	} {
		t.Run(c.want, func(t *testing.T) {
			inProjectWithCounterparts(t)
			testkit.Write(t, "git", "db.json", db)
			testkit.Write(t, "git", c.file, c.text)
			testkit.Write(t, ".", "one.yaml", "targets: [{select: {kind: DB}}]")
			testkit.Write(t, ".", "several.yaml", "- targets: [{select: {kind: DB}}]")
			testkit.Contains(t, convgen(t, c.exit, "", "migrate", "--namespaced", "shop", "--write", "git").stderr, c.want)
			got, moves := testkit.Read(t, "git/db.json"), c.exit == exitClean || c.file == "other.json"
			if !json.Valid([]byte(got)) || strings.Contains(got, `"List"`) != moves || !moves && got != db {
				t.Errorf("the file is now %s", got)
			}
		})
	}
}

func TestMigrateToANamespaceTakesJSONThroughBothPhases(t *testing.T) {
	inProjectWithCounterparts(t)
	testkit.Write(t, "git", "db.json", jsonDB)
	items := func() (list struct{ Items []testkit.Object }) {
		testkit.Must(t, json.Unmarshal([]byte(testkit.Read(t, "git/db.json")), &list))
		return list
	}
	convgen(t, exitClean, "", "migrate", "--namespaced", "shop", "--write", "git")
	both := items().Items
	if len(both) != 2 {
		t.Fatalf("the file has %v", both)
	}
	live := testkit.JSON(t, both[0]) + testkit.JSON(t, testkit.Patched(both[1], testkit.Decode(t, isSynced)))
	convgen(t, exitClean, live, "migrate", "--namespaced", "shop", "--remove-old", "--write", "git", "--objects", "-")
	if diff := cmp.Diff(both[1:], items().Items); diff != "" {
		t.Error(diff)
	}
}

func TestMigrateToANamespaceKeepsTheMeaningOfAnchors(t *testing.T) {
	inProjectWithCounterparts(t)
	const list = `apiVersion: v1
kind: List
items:
- apiVersion: demo.convgen.dev/v1beta2
  kind: DB
  metadata: {name: a, annotations: {crossplane.io/external-name: db-1}}
  spec: &shared
    forProvider: {disk: {size: 20}}
- apiVersion: v1
  kind: Other
  spec: *shared
`
	specs := map[string]string{}
	var got struct{ Items []testkit.Object }
	testkit.Must(t, yaml.Unmarshal([]byte(convgen(t, exitClean, list, "migrate", "--namespaced", "shop", "-").stdout), &got))
	for _, item := range got.Items {
		specs[fmt.Sprint(item["apiVersion"])] = testkit.JSON(t, item["spec"])
	}
	const settings = `{"forProvider":{"disk":{"size":20}}`
	want := map[string]string{"demo.convgen.dev/v1beta2": settings + `,"managementPolicies":["Observe"]}`, "demo.m.convgen.dev/v1beta1": settings + "}", "v1": settings + "}"}
	if diff := cmp.Diff(want, specs); diff != "" {
		t.Error(diff)
	}
}

func TestMigrateToANamespaceChecksWhatHasMoved(t *testing.T) {
	inProjectWithCounterparts(t)
	moved := func(spec string) string {
		return "{apiVersion: demo.m.convgen.dev/v1beta1, kind: DB, metadata: {name: a, namespace: shop}, spec: " + spec + "}"
	}
	run := []string{"migrate", "--namespaced", "shop", "-"}
	testkit.Contains(t, convgen(t, exitFindings, moved("{managementPolicies: [Create]}"), run...).stderr, "spec.managementPolicies", "add Observe")
	testkit.Contains(t, convgen(t, exitClean, moved("{initProvider: {disk: {size: 1}}}"), run...).stderr, "LateInitialize")
}

func TestMigrateToANamespaceKeepsWhatIdentifiesTheResource(t *testing.T) {
	t.Chdir(t.TempDir())
	const fields = "{managementPolicies: [str], for: {zone: str, group: str, size: num}, at: {id: str}}"
	testkit.Write(t, "package/crds", "counterpart.json", strings.NewReplacer("demo.", "demo.m.", `"Cluster"`, `"Namespaced"`).Replace(testkit.CRD(t, "DB", fields)))
	testkit.Write(t, "package/crds", "old.json", testkit.CRD(t, "DB", fields, fields))
	testkit.Write(t, ".", "go.mod", "module example.org/provider\n")
	testkit.Write(t, ".", "immutable.yaml", "DB.demo.convgen.dev: [zone]")
	testkit.Write(t, ".", "convgen.yaml", `kinds:
- kind: DB.demo.convgen.dev
  from: v1beta1
  to: v1beta2
  rules:
  - externalName:
      template: "/accounts/{{ .setup.configuration.account }}/groups/{{ .parameters.group }}/dbs/{{ .external_name }}"
      samples: [/accounts/1/groups/g/dbs/a]
`)
	convgen(t, exitClean, "", "generate", "--stamp", "--immutable", "immutable.yaml")
	testkit.Must(t, os.Remove("convgen.yaml")) // an operator has only the CRDs

	db := func(version, name, rest string) string {
		return "{apiVersion: demo.convgen.dev/" + version + ", kind: DB, metadata: {name: a, annotations: {crossplane.io/external-name: " + name + "}}, " + rest + "}\n"
	}
	const bare, id = "spec: {forProvider: {}}", "/accounts/1/groups/g/dbs/db-1"
	run := []string{"migrate", "--namespaced", "shop", "--objects", "live.yaml", "-"}
	for _, c := range []struct{ manifest, live, warning string }{
		{db("v1beta2", "db-1", bare), db("v1beta2", "db-1", "spec: {forProvider: {zone: z, group: g, size: 1}}"), "spec.forProvider.group"},
		{db("v1beta1", id, bare), db("v1beta1", id, "spec: {forProvider: {zone: z, size: 1}}"), `drops "1"`},
	} {
		testkit.Write(t, ".", "live.yaml", c.live)
		got := convgen(t, exitClean, c.manifest, run...)
		testkit.Contains(t, got.stderr, "spec.forProvider.zone: only the live object has this", c.warning)
		_, text, _ := strings.Cut(got.stdout, "---\n")
		counterpart := testkit.Decode(t, text)
		testkit.Contains(t, testkit.JSON(t, counterpart), `"forProvider":{"group":"g","zone":"z"}`, `"crossplane.io/external-name":"db-1"`)
	}
	testkit.Write(t, ".", "live.yaml", db("v1beta1", id, bare+", status: {atProvider: {id: /accounts/2/groups/g/dbs/db-1}}"))
	testkit.Contains(t, convgen(t, exitFindings, db("v1beta1", id, bare), run...).stderr, "/accounts/2/")
}
