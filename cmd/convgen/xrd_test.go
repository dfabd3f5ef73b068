package main

import (
	"encoding/base64"
	"encoding/pem"
	"maps"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

const (
	databases = "xrds/databases.yaml"
	oldClaim  = `{"apiVersion":"platform.example.org/v1","kind":"Database",` +
		`"spec":{"size":5,"compositionRef":{"name":"a"},"publishConnectionDetailsTo":{"name":"of-crossplane-1"}}}`
	sizeRule = "  rules: [move: {from: spec.size, to: spec.storage.gb}]\n"
)

// platform goes to a copy of testdata/xrd, which is in no Go module.
func platform(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Must(t, os.CopyFS(".", os.DirFS(testkit.Path("testdata", "xrd"))))
}

func onXRDs(t *testing.T, wantExit int, args ...string) outcome {
	t.Helper()
	return convgen(t, wantExit, "", append(args, "--crds", "xrds")...)
}

func rulesFor(kind, rules string) string {
	return "- kind: " + kind + ".platform.example.org\n  from: v1\n  to: v2\n" + rules
}

func expectMovedSize(t *testing.T, crds ...string) {
	t.Helper()
	for _, kind := range []string{`"Database"`, `"XDatabase"`} {
		given := strings.Replace(oldClaim, `"Database"`, kind, 1)
		got := convgen(t, exitClean, given, append([]string{"convert", "-o", "json", "-"}, crds...)...)
		testkit.Contains(t, got.stdout, `"storage":{"gb":5}`, `"compositionRef":{"name":"a"}`, "of-crossplane-1")
	}
}

func makeV2Referenceable(t *testing.T) {
	swap := strings.NewReplacer("referenceable: true", "referenceable: false", "referenceable: false", "referenceable: true")
	testkit.Write(t, "", databases, swap.Replace(testkit.Read(t, databases)))
}

func TestAClaimAndItsCompositeShareTheirRules(t *testing.T) {
	platform(t)
	const drop = "  rules: [drop: spec.owner]\n"
	for _, entries := range []string{
		rulesFor("XDatabase", sizeRule),
		rulesFor("Database", sizeRule),
		rulesFor("XDatabase", sizeRule) + rulesFor("Database", sizeRule),
		strings.Replace(rulesFor("D", drop), "D.platform.example.org", `"*Database.*"`, 1) + rulesFor("Database", sizeRule),
	} {
		testkit.Write(t, "", "convgen.yaml", "kinds:\n"+entries)
		expectMovedSize(t, "--crds", "xrds")
	}
	testkit.Write(t, "", "convgen.yaml", "kinds:\n"+rulesFor("XDatabase", sizeRule)+rulesFor("Database", drop))
	testkit.Contains(t, onXRDs(t, exitFailure, "diff").stderr, "convgen.yaml:2:", "must convert alike", "convgen.yaml:9")

	testkit.Write(t, "", "convgen.yaml", "kinds: [{kind: Database.platform.example.org, versions: [v2, v1]}]")
	testkit.Contains(t, onXRDs(t, exitClean, "diff").stdout, "xdatabases.platform.example.org v2 to v1")
}

func caFile(t *testing.T) (content string) {
	server := httptest.NewTLSServer(nil)
	server.Close()
	content = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	testkit.Write(t, "", "ca.crt", "\ufeff"+strings.ReplaceAll(content, "\n", "\r\n"))
	return content
}

func TestStampingAnXRDWritesNoGo(t *testing.T) {
	platform(t)
	ca := caFile(t)
	testkit.Write(t, "", databases, strings.ReplaceAll(testkit.Read(t, databases), "\n", "\r\n"))
	before := testkit.Snapshot(t, ".")
	testkit.Contains(t, onXRDs(t, exitFindings, "generate", "--stamp", "--verify").stdout, databases)
	testkit.Contains(t, onXRDs(t, exitFindings, "generate", "--stamp", "--strict").stderr, "no caBundle")
	testkit.Contains(t, testkit.Read(t, databases), "namespace: crossplane-system\r\n", "name: convgen\r\n")

	onXRDs(t, exitClean, "generate", "--stamp", "--strict", "--ca-bundle", "ca.crt", "--service", "team/hook")
	onXRDs(t, exitClean, "generate", "--stamp", "--strict", "--verify") // the address stays
	after := testkit.Snapshot(t, ".")
	if names := slices.Sorted(maps.Keys(after)); !slices.Equal(names, slices.Sorted(maps.Keys(before))) {
		t.Errorf("the files are now %v", names)
	}
	testkit.Contains(t, after[databases], slices.Collect(strings.Lines(before[databases]))...)
	testkit.Contains(t, after[databases], "name: hook", base64.StdEncoding.EncodeToString([]byte(ca)))

	testkit.Must(t, os.Remove("convgen.yaml"))
	expectMovedSize(t, "--crds", "xrds")
	onXRDs(t, exitClean, "generate", "--stamp", "--verify")
	onXRDs(t, exitClean, "check", "--runs", "10")
}

func TestGoForAnXRDComesWithItsReader(t *testing.T) {
	platform(t)
	onXRDs(t, exitClean, "generate", "--stamp", "--out", "conversions")
	testkit.Contains(t, testkit.Read(t, "conversions/zz_generated.xrd_test.go"), `_ "github.com/convgen/convgen/pkg/migration"`)
}

func TestWhatCannotBeDoneToAnXRD(t *testing.T) {
	platform(t)
	testkit.Write(t, "", "both.pem", caFile(t)+"-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n")
	testkit.Write(t, "", "hook.yaml", "kinds:\n"+rulesFor("Database", "  rules: [hook: resize]"))
	before := testkit.Snapshot(t, ".")
	for want, args := range map[string][]string{
		"its PRIVATE KEY is no valid certificate": {"generate", "--stamp", "--ca-bundle", "both.pem"},
		"convgen.yaml is not PEM":                 {"generate", "--stamp", "--ca-bundle", "convgen.yaml"},
		"give namespace/name":                     {"generate", "--stamp", "--service", "convgen"},
		"add --stamp":                             {"generate", "--service", "a/b"},
		"needs the hook resize":                   {"generate", "--stamp", "--config", "hook.yaml"},
		"add the version to the XRD by hand":      {"bump", "--trust-descriptions"},
	} {
		testkit.Contains(t, onXRDs(t, exitFailure, args...).stderr, want)
	}
	if !maps.Equal(before, testkit.Snapshot(t, ".")) {
		t.Error("a file has changed")
	}
}

func TestAReleaseOfAnXRD(t *testing.T) {
	platform(t)
	testkit.Must(t, os.CopyFS("earlier", os.DirFS("xrds")))
	commit := exec.Command("sh", "-c", "git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm a")
	testkit.Must(t, commit.Run())
	makeV2Referenceable(t)
	replaceIn(t, databases, "                backups: {type: boolean}\n", "")
	for _, base := range []string{"earlier", "HEAD"} {
		testkit.Contains(t, onXRDs(t, exitFindings, "diff", "--base", base).stdout,
			"  databases.platform.example.org v2\n    removed         spec.backups", "Compositions must name v2")
	}
	accept := func(path string) string {
		return "- {code: field-removed, kind: Database.platform.example.org, path: " + path + ", reason: unused}\n"
	}
	testkit.Write(t, "", "convgen.yaml", "packagingAddsConversion: true\naccept:\n"+accept("spec.backups")+accept("spec.other"))
	if said := onXRDs(t, exitClean, "diff", "--base", "earlier").stderr; strings.Count(said, "no such field-removed") != 1 {
		t.Errorf("want one unused entry in\n%s", said)
	}
}

func TestMigrateTakesACompositionToTheReferenceableVersion(t *testing.T) {
	const file = "compositions/database.yaml"
	platform(t)
	replaceIn(t, file, "        resources:\n", `        environment:
          patches: [{type: ToEnvironmentFieldPath, fromFieldPath: spec.size, toFieldPath: gb}]
        patchSets:
          - name: shared
            patches:
              - {fromFieldPath: spec.size}
              - {type: ToEnvironmentFieldPath, fromFieldPath: spec.size, toFieldPath: own}
              - {type: CombineFromComposite, combine: {variables: [{fromFieldPath: status.host}]}, toFieldPath: a}
        resources:
`)
	original := testkit.Read(t, file)
	if got := onXRDs(t, exitClean, "migrate", "--check", file); !strings.Contains(got.stderr, "it stays at v1") {
		t.Errorf("got %v", got)
	}
	makeV2Referenceable(t)
	testkit.Contains(t, onXRDs(t, exitClean, "migrate", "--write", file).stderr, "kubectl replace --force")
	migrated := testkit.Read(t, file)
	testkit.Contains(t, migrated, "apiVersion: platform.example.org/v2", "- fromFieldPath: spec.storage.gb\n",
		"toFieldPath: status.endpoint\n", "fromFieldPath: spec.storage.gb, toFieldPath: gb}", "[{fromFieldPath: status.endpoint}]",
		"{fromFieldPath: spec.storage.gb, toFieldPath: spec.size}", "fromFieldPath: spec.size, toFieldPath: own}")
	testkit.Contains(t, onXRDs(t, exitClean, "migrate", "--check", file, "xrds").stderr, "0 findings, 0 warnings")

	const template = "    - step: more\n      functionRef: {name: go}\n      input: {inline: '{{ $xr.spec.size }}'}\n"
	for want, text := range map[string]string{
		"spec.owner of the composite: v2 has no such field":           strings.Replace(original, "spec.size", "spec.owner", 1),
		"spec of the composite: its value has another shape":          strings.Replace(original, "spec.size", "spec", 1),
		"XDatabase.platform.example.org: spec.owner, spec.size, stat": original + template,
		"spec.size is a field of an older version":                    strings.Replace(original, "example.org/v1", "example.org/v2", 1),
		"it names v3, but Crossplane composes":                        strings.Replace(original, "example.org/v1", "example.org/v3", 1),
	} {
		testkit.Write(t, "", file, text)
		testkit.Contains(t, onXRDs(t, exitFindings, "migrate", "--write", file).stderr, want)
		if testkit.Read(t, file) != text {
			t.Errorf("it changed despite %q", want)
		}
	}
	testkit.Write(t, "", file, migrated+template)
	testkit.Contains(t, onXRDs(t, exitClean, "migrate", file).stderr, "names spec.size, which v2")
	testkit.Write(t, "", file, original)
	testkit.Contains(t, onXRDs(t, exitFindings, "migrate", "--to", "v1", file).stderr, "migrate it without --to")
}

func TestAClaimsAnnotationSetsNoneOfCrossplanesFields(t *testing.T) {
	platform(t)
	const composite = `{"apiVersion":"platform.example.org/v1","kind":"XDatabase","spec":{},"metadata":{"annotations":` +
		`{"convgen.dev/preserved":"{\"v\":1,\"v2>v1\":{\"saved\":{\"spec.resourceRefs\":[{\"apiVersion\":\"v1\",\"kind\":\"Secret\"}]}}}"}}}`
	if got := convgen(t, exitClean, composite, "convert", "--crds", "xrds", "-").stdout; strings.Contains(got, "Secret") {
		t.Errorf("got %s", got)
	}
}

func TestAClaimsFindingHasItsLineInTheXRD(t *testing.T) {
	platform(t)
	replaceIn(t, "convgen.yaml", "      - drop: spec.owner\n", "")
	testkit.Contains(t, onXRDs(t, exitClean, "diff", "-o", "lines").stdout, databases+":22: warning: databases.")
}
