package main

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/internal/testkit"
)

const (
	serverFields = `{zone: str, size: int, net: str, netRef: ref net, netSelector: selector net, keySecretRef: {name: str}, labels: {'*': str},
  disk: {type: str, size: int}, boot: {image: str, more: [{x: str}]}, ports: [{index: str, id: str}], rules: [{id: str, weight: int}]}`
	serverImmutable = "Server.demo.convgen.dev: [region, zone, net, keySecretRef, labels, disk.type, boot.image, 'boot.more[*].x', 'ports[*].id', 'rules[*].id']\n"
	requiredZone    = `!('*' in self.managementPolicies) || has(self.forProvider.zone)`
)

var bumpServer = []string{"bump", "--immutable", "immutable.yaml"}

// serverProvider makes an unbumped provider, and goes there.
func serverProvider(t *testing.T) string {
	t.Helper()
	crd := testkit.CRD(t, "Server", "for: "+strings.Replace(serverFields, "{", "{region: str, ", 1)+"\ninit: "+serverFields)
	crd = strings.Replace(crd, `"spec":{"type"`, `"spec":{"x-kubernetes-validations":[`+
		`{"rule":"`+requiredZone+` || (has(self.initProvider) && has(self.initProvider.zone))"},`+
		`{"rule":"has(self.initProvider.size)||true"}],"type"`, 1)
	crd = strings.Replace(crd, `"size":{"type":"integer"`, `"size":{"description":"Its size.","type":"integer"`, 1)
	asYAML, err := yaml.JSONToYAML([]byte(crd))
	testkit.Must(t, err)
	dir := testkit.Module(t)
	t.Chdir(dir)
	testkit.Write(t, dir, "package/crds/server.yaml", "# kept\n"+string(asYAML)+"# and this\n")
	testkit.Write(t, dir, "package/crds/plain.json", testkit.CRD(t, "Plain", "{for: {a: str}, init: {a: str}}"))
	testkit.Write(t, dir, "immutable.yaml", serverImmutable)
	return dir
}

func TestBumpDecidesOnce(t *testing.T) {
	dir := serverProvider(t)
	testkit.Write(t, dir, "apis/demo/v1beta1/zz_doc.go", "// +groupName=demo.convgen.dev\npackage v1beta1\n\ntype Server struct{}\n")
	testkit.Write(t, dir, "config/config.go", "package config\n\nimport old \"example.org/provider/apis/demo/v1beta1\"\n\nvar _ *old.Server\nvar _ *old.Plain\nvar _ = \"example.org/provider/apis/demo/v1beta1.Server\"\n")
	before := testkit.Snapshot(t, dir)
	dry := convgen(t, exitClean, "", append(bumpServer, "--dry-run")...)
	if diff := cmp.Diff(before, testkit.Snapshot(t, dir)); diff != "" {
		t.Fatal(diff)
	}
	result := convgen(t, exitClean, "", bumpServer...)
	testkit.Contains(t, dry.stdout, result.stdout, "dry run")
	testkit.Contains(t, result.stdout, "Server.demo.convgen.dev v1beta1 to v1beta2: boot, disk.type, keySecretRef, labels, net, netRef, netSelector, ports, zone\n",
		"config/config.go:5: Server of v1beta1", "config/config.go:7: Server", "1 kind, 9 fields", "once the old versions go")
	if result.stderr != "" {
		t.Errorf("nothing is wrong, and bump says %s", result.stderr)
	}
	if strings.Contains(result.stdout, "Plain") {
		t.Errorf("Plain has nothing to remove:\n%s", result.stdout)
	}

	after := testkit.Snapshot(t, dir)
	old := before["package/crds/server.yaml"]
	versions := old[strings.Index(old, "  versions:"):strings.Index(old, "\nstatus:")]
	testkit.Contains(t, after["package/crds/server.yaml"], "# kept\n", versions+"\n  - name: v1beta2\n", "    served: true\n    storage: false\nstatus:", "strategy: Webhook", "# and this\n")
	testkit.Contains(t, strings.Join(strings.Fields(strings.SplitN(after["package/crds/server.yaml"], "name: v1beta2", 2)[1]), " "),
		"has(self.forProvider.zone)' - rule: has(self.initProvider.size)||true type: object")
	testkit.Contains(t, after["convgen.lock"], "phase: served", "- netSelector\n")
	testkit.Contains(t, convgen(t, exitClean, "", "check", "--runs", "200").stdout, "1 kind, 200 random objects")
	convgen(t, exitClean, "", "generate", "--strict", "--out", t.TempDir())

	for _, again := range [][]string{bumpServer, append(bumpServer, "--to", "v1beta2")} {
		testkit.Contains(t, convgen(t, exitClean, "", again...).stdout, "Nothing to remove")
	}
	testkit.Write(t, dir, "package/crds/server.yaml", old)
	testkit.Contains(t, convgen(t, exitFailure, "", bumpServer...).stderr, "its CRD lacks that version")
	testkit.Write(t, dir, "package/crds/server.yaml", after["package/crds/server.yaml"])
	testkit.Contains(t, convgen(t, exitFailure, "", append(bumpServer, "--lock", "other.lock")...).stderr, "and convgen.lock does")
	if diff := cmp.Diff(after, testkit.Snapshot(t, dir)); diff != "" {
		t.Error(diff)
	}

	testkit.Write(t, dir, "convgen.yaml", "kinds: [{kind: '*', immutable: {add: [a, size], exempt: [size], inLists: ['rules[*].id']}}]")
	testkit.Contains(t, convgen(t, exitClean, "", bumpServer...).stdout, "Plain.demo.convgen.dev v1beta1 to v1beta2: a\n", "Server.demo.convgen.dev v1beta2 to v1beta3: rules[*].id\n")
	convgen(t, exitClean, "", "check")
}

func TestBumpMarksWhatItInferred(t *testing.T) {
	serverProvider(t)
	replaceIn(t, "package/crds/server.yaml", "Its size.", "Changing this creates a new server.")
	testkit.Contains(t, convgen(t, exitClean, "", append(bumpServer, "--trust-descriptions", "--to", "v1")...).stdout, "to v1: boot, disk (inferred), keySecretRef")
	testkit.Contains(t, testkit.Read(t, "convgen.lock"), "inferred:\n          - disk\n")
}

func TestBumpWritesNothingOnBadInput(t *testing.T) {
	lockWith := func(kind, path string) string {
		return "format: 1\nbumps:\n- phase: served\n  kinds:\n  - kind: " + kind + "\n    from: v1beta1\n    to: v1beta2\n    removed:\n    - " + path + "\n"
	}
	for want, test := range map[string]struct{ file, text, to string }{
		`immutable.yaml:2: there is no kind "Sever.demo.convgen.dev"; the nearest is "Server.demo.convgen.dev"`:       {"immutable.yaml", serverImmutable + "Sever.demo.convgen.dev: [zone]", ""},
		`immutable.yaml:3: Server.demo.convgen.dev has no field disk.typo in forProvider; the nearest is "disk.type"`: {"immutable.yaml", "Server.demo.convgen.dev:\n- zone\n- disk.typo", ""},
		"immutable.yaml:1: expected a list":                            {"immutable.yaml", "Server.demo.convgen.dev: zone", ""},
		"nothing says which fields are immutable":                      {"immutable.yaml", "# none", ""},
		`convgen.lock:5: there is no kind "Gone.demo.convgen.dev"`:     {"convgen.lock", lockWith("Gone.demo.convgen.dev", "zone"), ""},
		"convgen.lock:9: Server.demo.convgen.dev has no field zoon":    {"convgen.lock", lockWith("Server.demo.convgen.dev", "zoon"), ""},
		"convgen.yaml:1: Server.demo.convgen.dev has no field nowhere": {"convgen.yaml", "kinds: [{kind: Server.*, immutable: {exempt: [nowhere]}}]", ""},
		"Server.demo.convgen.dev already has the version v1beta1":      {"notes", "", "v1beta1"},
		"--to v1alpha9 does not come after v1beta1":                    {"notes", "", "v1alpha9"},
		"--to v1beta02 is no Kubernetes version":                       {"notes", "", "v1beta02"},
		"--to Next is no Kubernetes version":                           {"notes", "", "Next"},
	} {
		t.Run(want, func(t *testing.T) {
			dir := serverProvider(t)
			testkit.Write(t, dir, test.file, test.text)
			before := testkit.Snapshot(t, dir)
			testkit.Contains(t, convgen(t, exitFailure, "", append(bumpServer, "--to", test.to)...).stderr, want)
			if diff := cmp.Diff(before, testkit.Snapshot(t, dir)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestBumpOfCRDsAsPeopleSaveThem(t *testing.T) {
	serverProvider(t)
	const crd = "package/crds/server.yaml"
	clean := testkit.Read(t, crd)
	convgen(t, exitClean, "", bumpServer...)
	want := convgen(t, exitClean, "", "diff").stdout
	forms := asPeopleSaveIt(t, clean)
	delete(forms, "UTF-16") // it is read, but not edited
	for name, text := range forms {
		testkit.Must(t, os.Remove("convgen.lock"))
		testkit.Write(t, "", crd, text)
		convgen(t, exitClean, "", bumpServer...)
		if got := convgen(t, exitClean, "", "diff").stdout; got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestBumpOfAWholeProvider(t *testing.T) {
	testkit.Providers(t, []string{"openstack"}, func(t *testing.T, name, dir string) {
		kinds, group := "2 kinds", "compute.demo.convgen.dev"
		if name == "openstack" {
			kinds, group = "182 kinds", "compute.openstack.crossplane.io"
		}
		t.Chdir(dir)
		testkit.Must(t, os.CopyFS("before", os.DirFS("crds")))
		run := func(words string) string {
			return convgen(t, exitClean, "", strings.Fields(words+" --crds crds")...).stdout
		}
		testkit.Contains(t, run("bump --immutable immutable.yaml"), kinds)
		testkit.Contains(t, run("diff --base before"), "0 breaking, 0 warnings")
		testkit.Contains(t, run("check --runs 20 --objects examples"), kinds, "0 violations")
		testkit.Contains(t, run("convert -o json examples"), `"apiVersion":"`+group+`/v1alpha2"`)
	})
}
