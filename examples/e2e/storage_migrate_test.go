package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

const preserved = "convgen.dev/preserved"

// expectCarriedAsApplied retires the version that specs were applied through. The server
// is the oracle: the carried entry must equal the one that applying the result gives.
func (s *site) expectCarriedAsApplied(t *testing.T, from, to string, specs []string) {
	t.Helper()
	s.expectCarriedAsAppliedBut(t, from, to, nil, specs)
}

// expectCarriedAsAppliedBut takes fields that no one is to own.
func (s *site) expectCarriedAsAppliedBut(t *testing.T, from, to string, unowned, specs []string) {
	t.Helper()
	var before []*object
	for _, spec := range specs {
		before = append(before, s.get(t, to, s.apply(t, s.manifest(from, uniqueName(), spec)).GetName()))
	}
	args := []string{"migrate", "--all", "--retire", from, "--allow-loss", "--save-dir", t.TempDir()}
	if s.fixture.config != "" {
		args = append(args, "--config", s.fixture.config)
	}
	s.storage(t, 0, args...)
	for i, old := range before {
		o := s.get(t, to, old.GetName())
		expectSame(t, specs[i]+": spec", old.Object["spec"], o.Object["spec"])
		expectNoText(t, o.GetAnnotations()[preserved], from)
		fresh := s.manifest(to, uniqueName(), "{}")
		fresh.Object["spec"] = o.Object["spec"]
		want := ownership(t, s.apply(t, fresh))
		want["gitops "+to] = slices.DeleteFunc(want["gitops "+to], func(path string) bool { return slices.Contains(unowned, path) })
		expectSame(t, specs[i]+": ownership", want, ownership(t, o))
	}
}

func TestStorageCarriesEntriesThroughMoves(t *testing.T) {
	t.Parallel()
	s := newSite(t, widget)
	s.install(t, v1beta2, bothVersions...)
	s.expectCarriedAsApplied(t, v1beta1, v1beta2, []string{
		"{forProvider: {region: eu, legacyMode: a, zone: wins}, initProvider: {zone: loses, replicas: 1}}",
		"{forProvider: {region: eu, encrypted: false, labels: {a: b}}, initProvider: {encrypted: true, labels: {c.d/e: f}, subnets: [a], replicas: 1}}",
		"{forProvider: {region: eu, disk: [{sizeGb: 1}, {sizeGb: 2}]}, initProvider: {disk: [{type: ssd, sizeGb: 3}]}}",
		"{forProvider: {region: eu}, initProvider: {rules: [{id: a, weight: 1}, {id: b}], networkIdSelector: {matchLabels: {a: b}}}}",
		"{forProvider: {region: eu}, initProvider: {networkId: a, networkIdRef: {name: b}, passwordSecretRef: {name: c, key: d}, replicas: 1}}",
	})
}

func TestStorageCarriesEntriesAcrossTwoVersions(t *testing.T) {
	t.Parallel()
	s := newSite(t, gadget)
	s.install(t, v1beta3, gadget.versions...)
	s.expectCarriedAsApplied(t, v1beta1, v1beta3, []string{
		"{forProvider: {network: a, retention: 7, hosts: [a, b]}, initProvider: {name: orders, networkRef: {name: b}}}",
		"{forProvider: {name: a, ports: [{name: web, port: 80, comment: c}], routes: [{cidr: a, note: b}], vpc: [{index: '0', subnet: s}], extra: {a: {b: [1]}}}}",
	})
	s.install(t, v1beta1, gadget.versions...)
	s.expectCarriedAsApplied(t, v1beta3, v1beta1, []string{
		"{forProvider: {dbName: a, networkName: b, networkNameRef: {name: c}, retention: '7', hosts: a, engine: e, ports: [{name: web, port: 80}]}}",
	})
}

func TestStorageCarriesEachManagersOwnFields(t *testing.T) {
	t.Parallel()
	s := newSite(t, widget)
	s.install(t, v1beta2, bothVersions...)
	edit := func(manager, version, name, patch string) {
		_, err := s.at(version).Patch(t.Context(), name, types.MergePatchType, toJSON(patch), metav1.PatchOptions{FieldManager: manager})
		must(t, err)
	}
	s.apply(t, s.manifest(v1beta1, "up", "{forProvider: {region: eu}, initProvider: {zone: loses, size: 1}}"))
	edit("provider", v1beta1, "up", "spec: {forProvider: {zone: wins}}")
	edit("provider", v1beta2, "up", "spec: {forProvider: {tier: gold}}")
	output := s.storage(t, 0, "migrate", "--all", "--retire", v1beta1, "--allow-loss", "--save-dir", t.TempDir())
	expectText(t, output, "warning: widgets.demo.convgen.dev up: spec.initProvider.zone: only v1beta1 shows this")
	expectSame(t, "ownership", map[string][]string{
		"gitops v1beta2":   {".spec.forProvider.region", ".spec.forProvider.size"},
		"provider v1beta2": {".spec.forProvider.tier", ".spec.forProvider.zone"},
	}, ownership(t, s.get(t, v1beta2, "up")))

	// A manager that has not switched yet loses nothing, though the records are gone.
	s.apply(t, s.manifest(v1beta1, "up", "{forProvider: {region: eu}, initProvider: {zone: loses, size: 1}}"))
	expect(t, s.get(t, v1beta2, "up"), "spec.forProvider", "{region: eu, zone: wins, size: 1, tier: gold}")

	// On the way back, an edit of a moved value follows it, and so does its manager.
	s.apply(t, s.manifest(v1beta1, "down", "{forProvider: {region: eu}, initProvider: {zone: a, size: 1}}"))
	edit("editor", v1beta2, "down", "spec: {forProvider: {zone: b}}")
	s.install(t, v1beta1, bothVersions...)
	s.storage(t, 0, "migrate", "--all", "--retire", v1beta2, "--allow-loss", "--save-dir", t.TempDir())
	o := s.get(t, v1beta1, "down")
	expect(t, o, "spec.initProvider.zone", "b")
	expectSame(t, "ownership", map[string][]string{
		"gitops v1beta1": {".spec.forProvider.region", ".spec.initProvider.size"},
		"editor v1beta1": {".spec.initProvider.zone"},
	}, ownership(t, o))
}

func TestStorageRepointsOwnerReferencesThoughKilledHalfWay(t *testing.T) {
	t.Parallel()
	s := newSite(t, widget)
	s.install(t, v1beta2, bothVersions...)
	owner := s.apply(t, s.bareManifest(v1beta2, "owner"))
	usages := s.installFreeForm(t, "example.org", "Usage", apiextensionsv1.NamespaceScoped)
	inTeam := usages.client.Resource(schema.GroupVersionResource{Group: "example.org", Version: "v1", Resource: "usages"}).Namespace("team")
	usage := usages.manifest("v1", "usage", "{of: owner}")
	references := []metav1.OwnerReference{
		{APIVersion: "demo.convgen.dev/v1beta1", Kind: "Widget", Name: "owner", UID: owner.GetUID(), Controller: new(true)},
		{APIVersion: "demo.convgen.dev/v1beta1", Kind: "Other", Name: "other", UID: "other"},
	}
	usage.SetOwnerReferences(references)
	usage, err := inTeam.Apply(t.Context(), "usage", usage, metav1.ApplyOptions{FieldManager: "composer"})
	must(t, err)

	expectText(t, s.storage(t, 1, "check", "--all", "--retire", v1beta1), "usages.example.org team/usage: metadata.ownerReferences[0]: names Widget owner")
	s.killAfterWrite(t, 2)
	s.storage(t, killed, "migrate", "--all", "--retire", v1beta1)
	s.storage(t, 0, "migrate", "--all", "--retire", v1beta1)
	after, err := inTeam.Get(t.Context(), "usage", metav1.GetOptions{})
	must(t, err)
	references[0].APIVersion = "demo.convgen.dev/v1beta2"
	expectSame(t, "owner references", references, after.GetOwnerReferences())
	expectSame(t, "ownership", ownership(t, usage), ownership(t, after))
	s.storage(t, 0, "check", "--all", "--retire", v1beta1)
}

func TestStorageStopsWhenAWriteLosesOwnership(t *testing.T) {
	t.Parallel()
	s := newSite(t, gadget)
	s.install(t, v1beta2, gadget.versions...)
	s.apply(t, s.manifest(v1beta1, "one", "{forProvider: {network: a}}"))
	// An entry at a third version makes every write depend on the webhook.
	s.patch(t, v1beta3, "one", types.MergePatchType, "spec: {forProvider: {hosts: a}}")
	before := ownership(t, s.get(t, v1beta2, "one"))
	failDuring := func(matches func(*http.Request) bool) {
		s.intercept.Store(new(interceptor(func(r *http.Request, forward func()) {
			if r.Method == http.MethodPatch && matches(r) {
				s.hookFails.Store(true)
				defer s.hookFails.Store(false)
			}
			forward()
		})))
	}
	always := func(*http.Request) bool { return true }
	retire := []string{"migrate", "--all", "--retire", v1beta1, "--config", gadget.config}

	failDuring(always)
	expectText(t, s.storage(t, 1, "migrate", "--all"), "one: not migrated")
	failDuring(always)
	expectText(t, s.storage(t, 2, retire...), "one: stopped before a write that would lose the field ownership of gitops")
	expectSame(t, "ownership", before, ownership(t, s.get(t, v1beta2, "one")))

	s.atWrite(1, func(forward func()) {
		s.hookFails.Store(true)
		defer s.hookFails.Store(false)
		forward()
	})
	expectText(t, s.storage(t, 2, retire...), "a write lost the field ownership of gitops", "now restored")
	delete(before, "gitops v1beta1")
	before["gitops v1beta2"] = []string{".spec.forProvider.networkName"}
	expectSame(t, "ownership", before, ownership(t, s.get(t, v1beta2, "one")))
}

func TestStorageTrimsOnlyAfterAFullRun(t *testing.T) {
	t.Parallel()
	s := newSite(t, widget)
	s.install(t, v1beta1, v1beta1)
	for i := range 3 {
		s.apply(t, s.fleetManifest(v1beta1, i))
	}
	migrate := []string{"migrate", "Widget.demo.convgen.dev", "--retire", v1beta1, "--page-size", "1"}
	during := func(nth int, act func() error) {
		s.atWrite(nth, func(forward func()) {
			if err := act(); err != nil {
				t.Error(err)
			}
			forward()
		})
	}

	withoutWebhook := s.release(t, v1beta2, bothVersions...)
	withoutWebhook.Spec.Conversion = nil
	must(t, s.server.Install(t.Context(), s.hook.Webhook, withoutWebhook))
	s.forbidWrites(t)
	expectText(t, s.storage(t, 2, "migrate", "--all"), "refused: its conversion strategy is None")

	s.install(t, v1beta2, bothVersions...)
	s.forbidWrites(t)
	expectText(t, s.storage(t, 2, "migrate", "--all", "--retire", v1beta2), "refused: v1beta2 is its storage version")
	s.forbidWrites(t)
	expectText(t, s.storage(t, 0, append(migrate, "--dry-run")...), "3 objects would be stored as v1beta2")

	changed := s.release(t, v1beta2, bothVersions...)
	changed.Spec.Names.ShortNames = []string{"wd"}
	during(2, func() error { return s.server.Install(t.Context(), s.hook.Webhook, changed) })
	expectText(t, s.storage(t, 2, "migrate", "--all"), "the CRD changed during the migration")

	during(3, func() error {
		late := s.manifest(v1beta1, fleetName(0), "{forProvider: {size: 1}}")
		_, err := s.at(v1beta1).Apply(t.Context(), fleetName(0), late, metav1.ApplyOptions{FieldManager: "late"})
		return err
	})
	expectText(t, s.storage(t, 1, migrate...), "widget-00000: metadata.managedFields: an entry at v1beta1", "late", "not finished")
	s.expectStoredVersions(t, v1beta1, v1beta2)

	// An object that is deleted under the migration is no failure, and stays deleted.
	during(1, func() error { return s.at(v1beta2).Delete(t.Context(), fleetName(0), metav1.DeleteOptions{}) })
	s.storage(t, 0, "migrate", "--group", "convgen.dev", "--page-size", "1")
	s.expectStoredVersions(t, v1beta2)
	expectText(t, s.storage(t, 0, "check", "--all"), "2 objects examined")
}

func TestStorageRetiresOnlyWithTheProvidersPlan(t *testing.T) {
	t.Parallel()
	s := newSite(t, gadget)
	s.install(t, v1beta3, gadget.versions...)
	s.apply(t, s.manifest(v1beta1, "one", "{forProvider: {network: a}}"))
	stamp := func(rules string) {
		crd := s.release(t, v1beta3, gadget.versions...)
		crd.Annotations = map[string]string{"convgen.dev/rules": fmt.Sprintf(
			"kinds: [{kind: Gadget.demo.convgen.dev, from: v1beta1, to: v1beta2, rules: [{move: {from: name, to: dbName}}, {move: {from: network, to: networkName}}%s]}]", rules)}
		must(t, s.server.Install(t.Context(), s.hook.Webhook, crd))
	}

	s.forbidWrites(t)
	expectText(t, s.storage(t, 1, "migrate", "--all", "--retire", v1beta1), "the webhook and the plan disagree on spec.forProvider.network")
	s.forbidWrites(t)
	expectText(t, s.storage(t, 2, "migrate", "--all", "--retire", v1beta2), "first run convgen storage migrate --retire v1beta1")

	stamp(", {hook: split}")
	s.forbidWrites(t)
	expectText(t, s.storage(t, 1, "migrate", "--all", "--retire", v1beta1), "left alone", "split")
	expectText(t, s.storage(t, 1, "check", "--all"), "its conversions were not tried")
	s.storage(t, 0, "migrate", "--all")

	stamp("")
	s.storage(t, 0, "migrate", "--all", "--retire", v1beta1)
	expectSame(t, "managers", []string{"gitops v1beta3"}, slices.Collect(maps.Keys(ownership(t, s.get(t, v1beta3, "one")))))
}
