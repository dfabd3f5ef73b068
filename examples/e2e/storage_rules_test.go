package e2e

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/convgen/convgen/internal/testkit"
)

// ruled is the kind Server, which has each rule that computes fields.
func ruled(t *testing.T) fixture {
	t.Helper()
	crds, dir := testkit.RuledCRDs(t), t.TempDir()
	config, _, _ := strings.Cut(testkit.Read(t, testkit.Path("testdata", "rules", "convgen.yaml")), "- kind: Cache")
	return fixture{testkit.Write(t, dir, "crd.yaml", crds[0]), testkit.Write(t, dir, "convgen.yaml", config), bothVersions}
}

// applyAs is server-side apply of the object "shared", without force.
func (k kind) applyAs(t *testing.T, manager, version, spec string) {
	t.Helper()
	k.applyObjectAs(t, manager, k.manifest(version, "shared", spec))
}

func (k kind) applyObjectAs(t *testing.T, manager string, o *object) {
	t.Helper()
	_, err := k.versionOf(o).Apply(t.Context(), o.GetName(), o, metav1.ApplyOptions{FieldManager: manager})
	must(t, err)
}

func TestStorageCarriesEntriesThroughRules(t *testing.T) {
	t.Parallel()
	s := newSite(t, ruled(t))
	s.install(t, v1beta2, bothVersions...)
	const filled = "policy: Retain, "
	s.expectCarriedAsAppliedBut(t, v1beta1, v1beta2, []string{".spec.tier"}, []string{
		"{" + filled + "drainTimeout: 90s, zones: 'a,b', image: 'shop:v2', host: db, port: 1, name: shop, public: true}",
		"{" + filled + "env: {TZ: utc, A: b}, labels: [{key: b, value: c}, {key: a, value: d}], volumes: {data: {path: /d}, tmp: {}}}",
		"{" + filled + "tags: [a], moreTags: [b, a], configMap: c, replicas: 3, values: {debug: true, other: [x]}}",
		"{" + filled + "config: 'a: {b: [1], c: d}', disk: {size: 1, unit: Gi, type: ssd}, primary: a, probes: [{period: 1m}]}",
		"{" + filled + "drainTimeout: 1500ms, secret: wins, configMap: loses, values: {debug: no-boolean}, zones: '', env: {}}",
	})
	s.install(t, v1beta1, bothVersions...)
	s.expectCarriedAsAppliedBut(t, v1beta2, v1beta1, nil, []string{
		"{" + filled + "deletion: {drainSeconds: 90}, zones: [a], repository: a, version: b, endpoint: 'db:1', name: a, displayName: b}",
		"{" + filled + "env: [{name: b, value: c}], labels: {a: b, c: d}, source: a, sourceKind: configMap, debug: true, values: {scale: {count: 1}}}",
	})
}

func TestManagersThatShareARuleKeepTheirOwnParts(t *testing.T) {
	t.Parallel()
	s := newSite(t, ruled(t))
	s.install(t, v1beta2, bothVersions...)
	s.applyAs(t, "one", v1beta1, "{host: db, env: {A: a}, labels: [{key: a, value: a}], tags: [a], secret: wins, name: shop}")
	s.applyAs(t, "two", v1beta1, "{port: 1, env: {B: b}, labels: [{key: b, value: b}], moreTags: [b], configMap: loses}")
	s.patch(t, v1beta2, "shared", "application/merge-patch+json", "spec: {displayName: Shop}")
	s.storage(t, 0, "migrate", "--all", "--retire", v1beta1, "--config", s.fixture.config, "--allow-loss", "--save-dir", t.TempDir())
	owned := ownership(t, s.get(t, v1beta2, "shared"))
	expectSame(t, "the first manager", []string{
		".spec.endpoint", `.spec.env[name="A"]`, `.spec.env[name="A"].name`, `.spec.env[name="A"].value`,
		".spec.labels.a", ".spec.name", ".spec.source", ".spec.sourceKind", `.spec.tags[="a"]`,
	}, owned["one v1beta2"])
	expectSame(t, "the second manager", []string{
		".spec.endpoint", `.spec.env[name="B"]`, `.spec.env[name="B"].name`, `.spec.env[name="B"].value`,
		".spec.labels.b", `.spec.tags[="b"]`,
	}, owned["two v1beta2"])

	// Each changes or removes its own part without a conflict. No one owns a filled default, so it stays.
	s.applyAs(t, "one", v1beta2, "{endpoint: 'db:1', env: [{name: A, value: new}], source: other, name: shop}")
	s.applyAs(t, "two", v1beta2, "{labels: {b: new}, tags: [c]}")
	expect(t, s.get(t, v1beta2, "shared"), "spec", "{endpoint: 'db:1', env: [{name: A, value: new}], labels: {b: new}, "+
		"tags: [c], source: other, name: shop, displayName: Shop, policy: Retain, tier: basic}")
}

func TestARollbackKeepsWhatDiffersFromADefaultOrACopy(t *testing.T) {
	t.Parallel()
	s := newSite(t, ruled(t))
	s.install(t, v1beta1, bothVersions...)
	s.apply(t, s.manifest(v1beta2, "filled", "{tier: basic, name: a, displayName: a, deletion: {drainSeconds: 90}}"))
	s.apply(t, s.manifest(v1beta2, "chosen", "{tier: gold, name: a, displayName: b}"))
	output := s.storage(t, 1, "migrate", "--all", "--retire", v1beta2, "--config", s.fixture.config)
	expectText(t, output, "chosen: spec.", "spec.tier", "spec.displayName", "only v1beta2 shows this")
	expectNoText(t, output, "filled")
	expect(t, s.get(t, v1beta2, "chosen"), "spec", "{tier: gold, name: a, displayName: b, policy: Delete}")
}

func TestStorageTellsLossesFromSpellings(t *testing.T) {
	t.Parallel()
	s := newSite(t, ruled(t))
	s.install(t, v1beta2, bothVersions...)
	run := func(exit int, args ...string) string {
		return s.storage(t, exit, append(args, "--all", "--config", s.fixture.config)...)
	}
	s.apply(t, s.manifest(v1beta1, "spelled", "{drainTimeout: 90s, labels: [{key: b, value: b}, {key: a, value: a}], "+
		"tags: [a], moreTags: [b], config: 'a:   1 # b', probes: [{period: 60s}]}"))
	s.apply(t, s.manifest(v1beta1, "mended", "{drainTimeout: soon}"))
	s.apply(t, s.manifest(v1beta1, "lossy", "{probes: [{period: 1s}, {period: often, note: a}], disk: {size: 1, unit: Gi, type: a}}"))
	output := run(1, "check")
	expectText(t, output, "mended: spec.drainTimeout: some or all of this value has no form in v1beta2",
		"lossy: spec.probes[1].period: some or all", "warning: servers.demo.convgen.dev lossy: spec.disk.unit: a cel rule's")
	expectNoText(t, output, "spelled", "soon")

	_, err := s.at(v1beta2).Patch(t.Context(), "mended", "application/merge-patch+json",
		toJSON("spec: {deletion: {drainSeconds: 1}}"), metav1.PatchOptions{})
	must(t, err)
	output = run(1, "migrate", "--retire", v1beta1)
	expectText(t, output, "lossy: spec.probes[1].note, ", "spec.probes[1].period", "spec.disk.size", "only v1beta1 shows this")
	expectNoText(t, output, "spelled", "mended", "checks")

	// Without the rules, convgen cannot tell.
	expectText(t, s.storage(t, 1, "check", "--all", "--retire", v1beta1), "spelled: spec.")

	must(t, s.at(v1beta1).Delete(t.Context(), "lossy", metav1.DeleteOptions{}))
	before := s.get(t, v1beta2, "spelled")
	run(0, "migrate", "--retire", v1beta1)
	expectSame(t, "spec", before.Object["spec"], s.get(t, v1beta2, "spelled").Object["spec"])
	run(0, "check", "--retire", v1beta1)
}
