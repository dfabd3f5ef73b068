package e2e

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/convgen/convgen/internal/testkit"
)

// startWithThreeVersions has gadgets, which move and drop a field in each hop. It returns the
// release that has v1beta3 alone.
func startWithThreeVersions(t *testing.T) (u *upgrading, release string) {
	u = &upgrading{site: newSite(t, gadget), backups: t.TempDir()}
	u.install(t, v1beta1, gadget.versions...)
	return u, u.gadgets(t, v1beta3)
}

func (u *upgrading) gadgets(t *testing.T, versions ...string) string {
	crd := u.release(t, v1beta3, versions...)
	crd.APIVersion, crd.Kind = "apiextensions.k8s.io/v1", "CustomResourceDefinition"
	return writeFile(t, "crd.json", []byte(testkit.JSON(t, crd)))
}

func (k kind) edit(t *testing.T, manager, version, name, patch string, subresource ...string) {
	t.Helper()
	options := metav1.PatchOptions{FieldManager: manager}
	_, err := k.at(version).Patch(t.Context(), name, types.MergePatchType, toJSON(patch), options, subresource...)
	must(t, err)
}

func TestUpgradeRetiresSeveralVersionsOldestFirst(t *testing.T) {
	t.Parallel()
	u, release := startWithThreeVersions(t)
	flags := []string{"--config", gadget.config, "--apply"}
	create := func(manager, version, name, spec string) *object {
		o, err := u.at(version).Create(t.Context(), u.manifest(version, name, spec), metav1.CreateOptions{FieldManager: manager})
		must(t, err)
		return o
	}
	// One value moves in both hops, and another only in the second.
	one := create("first", v1beta1, "one", "{forProvider: {network: net}, initProvider: {name: orders}}")
	u.edit(t, "second", v1beta2, "one", "spec: {forProvider: {retention: '7'}}")
	u.edit(t, "provider", v1beta1, "one", "status: {atProvider: {network: net, name: orders}}", "status")
	u.install(t, v1beta2, gadget.versions...)
	create("second", v1beta2, "two", "{forProvider: {networkName: b}, initProvider: {dbName: users}}")
	u.edit(t, "provider", v1beta2, "two", "status: {atProvider: {dbName: users}}", "status")
	u.edit(t, "first", v1beta1, "two", "spec: {forProvider: {hosts: [h]}}")
	u.install(t, v1beta3, gadget.versions...)
	manifest := func(name string) *object { return u.manifest(v1beta3, name, "{forProvider: {engine: pg}}") }
	before := map[string]*object{"one": u.apply(t, manifest("one")), "two": u.apply(t, manifest("two"))}
	expect(t, before["one"], "spec.forProvider", "{dbName: orders, networkName: net, retention: '7', engine: pg}")
	expect(t, before["two"], "spec.forProvider", "{dbName: users, networkName: b, hosts: h, engine: pg}")
	notes := u.installFreeForm(t, "example.org", "Note", apiextensionsv1.ClusterScoped)
	owned := map[string]map[string][]string{}
	for _, version := range bothVersions {
		note := notes.manifest("v1", version, "{}")
		note.SetOwnerReferences([]metav1.OwnerReference{
			{APIVersion: "demo.convgen.dev/" + version, Kind: "Gadget", Name: "one", UID: one.GetUID()},
		})
		owned[version] = ownership(t, notes.apply(t, note))
	}

	// What depends on the later version holds the first write back too.
	compositions := u.installFreeForm(t, "apiextensions.crossplane.io", "Composition", apiextensionsv1.ClusterScoped)
	compositions.create(t, compositions.manifest("v1", "app", "{resources: [{base: {apiVersion: demo.convgen.dev/v1beta2, kind: Gadget}}]}"))
	expectText(t, u.look(t, 1, release, flags...), "compositions.apiextensions.crossplane.io app")
	must(t, compositions.at("v1").Delete(t.Context(), "app", metav1.DeleteOptions{}))
	expectText(t, u.look(t, 1, u.gadgets(t, gadget.versions...), flags[:2]...), "v1beta1 and v1beta2 are left to retire")

	// Each kill comes between the write that changes a field and the one that gives it back: first in
	// an object during the turn of v1beta1, and then in the last dependent, when nothing names v1beta2.
	u.killAfterWrite(t, 1)
	u.upgrade(t, killed, release, flags...)
	expectSame(t, "backups", 1, len(u.backupFiles(t)))
	u.intercept.Store(new(interceptor(func(r *http.Request, forward func()) {
		if forward(); isWrite(r) && strings.HasSuffix(r.URL.Path, "/notes/"+v1beta2) {
			if err := u.process.Load().Kill(); err != nil {
				t.Error(err)
			}
		}
	})))
	u.upgrade(t, killed, release, flags...)
	u.expectStoredVersions(t, v1beta3)
	expectText(t, u.look(t, 1, release, flags[:2]...), "left to retire")
	expectText(t, u.upgrade(t, 0, release, flags...), isSafe)

	u.install(t, v1beta3, v1beta3)
	must(t, u.hook.Stop())
	expectText(t, u.look(t, 0, release), isDone)
	const in = ".spec.forProvider."
	for name, want := range map[string]map[string][]string{
		"one": {
			"first v1beta3":           {".spec", ".spec.forProvider", in + "dbName", in + "networkName", ".spec.initProvider"},
			"second v1beta3":          {in + "retention"},
			"gitops v1beta3":          {in + "engine"},
			"provider v1beta3 status": {".status", ".status.atProvider", ".status.atProvider.dbName", ".status.atProvider.networkName"},
		},
		"two": {
			"first v1beta3":           {in + "hosts"},
			"provider v1beta3 status": {".status", ".status.atProvider", ".status.atProvider.dbName"},
			"second v1beta3":          {".spec", ".spec.forProvider", in + "dbName", in + "networkName", ".spec.initProvider"},
			"gitops v1beta3":          {in + "engine"},
		},
	} {
		o := u.apply(t, manifest(name))
		expectSame(t, name+": spec", before[name].Object["spec"], o.Object["spec"])
		expectSame(t, name+": status", before[name].Object["status"], o.Object["status"])
		expectSame(t, name+": records", "", o.GetAnnotations()[preserved])
		expectSame(t, name+": ownership", want, ownership(t, o))
		taken := u.manifest(v1beta3, name, "{forProvider: {dbName: other}}")
		_, err := u.at(v1beta3).Apply(t.Context(), name, taken, metav1.ApplyOptions{FieldManager: "gitops"})
		expectSame(t, name+": a conflict over the moved value", true, apierrors.IsConflict(err))
	}
	for _, version := range bothVersions {
		note := notes.get(t, "v1", version)
		expectSame(t, "an owner", "demo.convgen.dev/v1beta3", note.GetOwnerReferences()[0].APIVersion)
		expectSame(t, "a dependent's ownership", owned[version], ownership(t, note))
	}
}

func TestUpgradeDiscardsNoValueOfEitherVersion(t *testing.T) {
	t.Parallel()
	u, release := startWithThreeVersions(t)
	u.create(t, u.manifest(v1beta1, "one", "{forProvider: {routes: [{cidr: a, note: only-first}]}}"))
	u.edit(t, "second", v1beta2, "one", "spec: {forProvider: {window: only-second}}")
	u.install(t, v1beta3, gadget.versions...)
	config, err := filepath.Abs(gadget.config)
	must(t, err)
	output := u.look(t, 1, release, "--config", config, "--apply")
	expectText(t, output, "one: spec.forProvider.routes[0].note: only v1beta1", "one: spec.forProvider.window: only v1beta2")

	commands := strings.Split(output, "discard it with ")[1:]
	expectSame(t, "commands", 2, len(commands))
	for i, value := range []string{"only-first", "only-second"} {
		command, _, _ := strings.Cut(commands[i], "\n")
		expectText(t, paste(t, u.backups, command+"; cat convgen-discarded-*"), value)
	}
	expectText(t, u.look(t, 0, release, "--config", gadget.config), isSafe)
}

func TestStorageRetiresAVersionOnlyAfterTheOlderOnes(t *testing.T) {
	t.Parallel()
	u, release := startWithThreeVersions(t)
	retire := func(exit int, version string) string {
		return u.storage(t, exit, "migrate", "--all", "--config", gadget.config, "--retire", version)
	}
	refused := func(parts ...string) {
		t.Helper()
		u.forbidWrites(t)
		expectText(t, retire(2, v1beta2), parts...)
	}
	u.create(t, u.manifest(v1beta2, "one", "{forProvider: {networkName: a}}"))
	refused("or stores one of them")
	u.install(t, v1beta3, gadget.versions...)
	refused("first run convgen storage migrate --retire v1beta1")
	retire(0, v1beta1)

	// The CRD now says that v1beta1 is retired. An entry says otherwise, and then a record alone.
	u.edit(t, "late", v1beta1, "one", "spec: {initProvider: {name: a}}")
	refused("one was written through v1beta1")
	u.edit(t, "late", v1beta3, "one", "metadata: {managedFields: [{}]}")
	refused("one was written through v1beta1")
	retire(0, v1beta1)

	u.atWrite(1, func(forward func()) {
		late := u.manifest(v1beta1, "one", "{forProvider: {routes: [{cidr: a, note: kept}]}}")
		if _, err := u.at(v1beta1).Apply(t.Context(), "one", late, metav1.ApplyOptions{FieldManager: "late"}); err != nil {
			t.Error(err)
		}
		forward()
	})
	expectText(t, retire(1, v1beta2), "not migrated: one was written through v1beta1")
	expect(t, u.get(t, v1beta1, "one"), "spec.forProvider.routes", "[{cidr: a, note: kept}]")

	hooked := u.release(t, v1beta3, gadget.versions...)
	hooked.Annotations = map[string]string{
		"convgen.dev/rules": "kinds: [{kind: Gadget.demo.convgen.dev, from: v1beta1, to: v1beta2, rules: [hook: upjetConverters]}]",
	}
	must(t, u.server.Install(t.Context(), u.hook.Webhook, hooked))
	u.forbidWrites(t)
	expectText(t, u.storage(t, 1, "migrate", "--all", "--retire", v1beta2), "left alone", "upjetConverters")
	expectText(t, u.look(t, 1, release, "--apply"), "only the provider has the hook upjetConverters")
}
