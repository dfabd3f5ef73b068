package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/convgen/convgen/internal/testkit"
)

const (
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
	twinDB = `apiVersion: demo.m.convgen.dev/v1beta1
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

func inProjectWithTwins(t *testing.T) {
	t.Chdir(t.TempDir())
	const settings = "managementPolicies: [str], "
	twin := testkit.CRD(t, "DB", "{"+settings+"for: {disk: {size: num}}}")
	testkit.Write(t, "package/crds", "twin.json", strings.NewReplacer("demo.", "demo.m.", `"Cluster"`, `"Namespaced"`).Replace(twin))
	testkit.Write(t, "package/crds", "old.json", testkit.CRD(t, "DB", "{"+settings+"deletionPolicy: str, for: {disk: [{size: num}]}}", "{"+settings+"deletionPolicy: str, for: {disk: {size: num}}}"))
}

func TestMigrateToANamespaceInTwoPhases(t *testing.T) {
	inProjectWithTwins(t)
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
		expect(observedDB + "---\n" + twinDB + other)
	}
	convgen(t, exitFindings, named(clusterDB), second...)
	expect(observedDB + "---\n" + twinDB + other)
	convgen(t, exitClean, named(observedDB)+"---\n"+twinDB+"status: {conditions: [{type: Synced, status: 'True'}, {type: Ready, status: 'True'}]}\n", second...)
	expect(twinDB + other)

	testkit.Write(t, "git", "patch.yaml", "$patch: merge\n"+clusterDB)
	testkit.Contains(t, convgen(t, exitFindings, "", first...).stderr, "git/patch.yaml:2: names the cluster-scoped DB.demo.convgen.dev")
}

func TestMigrateToANamespaceMindsTheOtherFiles(t *testing.T) {
	const db = `{"apiVersion": "demo.convgen.dev/v1beta2", "kind": "DB", "metadata": {"name": "a", "annotations": {"crossplane.io/external-name": "db-1"}}, "spec": {"forProvider": {}}}`
	for _, c := range []struct {
		file, text, want string
		exit             int
	}{
		{"kustomization.yaml", "patches: [{target: {group: demo.convgen.dev}, patch: '[]'}]", "a patch in", exitFindings},
		{"kustomization.yaml", "patches: [{patch: '{kind: DB, metadata: {name: a}}'}]", "a patch in", exitFindings},
		{"kustomization.yaml", "patches: [{target: {kind: Deployment}, patch: '[]'}]", "1 object changed", exitClean},
		{"broken.yaml", "a: [", "0 objects changed", 2},
		{"other.json", strings.Replace(db, "DB", "Route", 1), "--crds lacks Route", exitFindings},
	} {
		t.Run(c.want, func(t *testing.T) {
			inProjectWithTwins(t)
			testkit.Write(t, "git", "db.json", db)
			testkit.Write(t, "git", c.file, c.text)
			testkit.Contains(t, convgen(t, c.exit, "", "migrate", "--namespaced", "shop", "--write", "git").stderr, c.want)
			got, moves := testkit.Read(t, "git/db.json"), c.exit == exitClean || c.file == "other.json"
			if !json.Valid([]byte(got)) || strings.Contains(got, `"List"`) != moves || !moves && got != db {
				t.Errorf("the file is now %s", got)
			}
		})
	}
}
