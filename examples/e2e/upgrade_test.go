package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/internal/testkit"
)

const (
	isSafe = "is safe to install"
	isDone = "is installed, and nothing is left to do"
)

func TestUpgradeLeadsThroughEveryRelease(t *testing.T) {
	t.Parallel()
	u, repository := startUpgrading(t, beforeBump), t.TempDir()
	for i := range 7 {
		u.others = append(u.others, u.installFreeForm(t, "demo.m.convgen.dev", fmt.Sprint("Quiet", i), apiextensionsv1.NamespaceScoped).crd)
	}
	manifest, err := yaml.Marshal(u.fleetManifest(v1beta1, 0))
	must(t, err)
	testkit.Write(t, repository, "widget.yaml", string(manifest))
	applyFromGit := func() *object {
		o := &object{}
		must(t, yaml.Unmarshal([]byte(testkit.Read(t, repository, "widget.yaml")), &o.Object))
		return u.apply(t, o)
	}
	observed := toJSON("status: {atProvider: {zone: z0, disk: [{type: ssd}]}}")
	_, err = u.at(v1beta1).Patch(t.Context(), applyFromGit().GetName(), types.MergePatchType, observed, metav1.PatchOptions{FieldManager: "provider"}, "status")
	must(t, err)

	expectText(t, u.look(t, 0, u.file(t, beforeBump)), isDone)
	expectText(t, u.look(t, 1, u.file(t, removed), "--apply"), "lacks v1beta1, the stored version of Widget")
	expectText(t, u.look(t, 0, u.file(t, stored)), "warning:", "there is no way back")
	output := u.look(t, 0, u.file(t, served), "--apply")
	expectText(t, output, isSafe, "7 kinds (0 objects): ready", "(1 object): ready; the package serves v1beta2")
	expectNoText(t, output, "Quiet", "warning")

	u.goTo(t, served)
	output = u.look(t, 1, u.file(t, served), "--apply")
	expectText(t, output, "gitops last applied it as v1beta1")
	// This server has no discovery for kubectl. Under Crossplane, the whole line runs.
	get, migrate, _ := strings.Cut(nextCommand(output), " | ")
	expectSame(t, "the export", "kubectl get widgets.demo.convgen.dev -A -o yaml --kubeconfig="+u.kubeconfig, get)
	live, err := u.at(v1beta2).List(t.Context(), metav1.ListOptions{})
	must(t, err)
	expectNoText(t, paste(t, repository, migrate+" < "+writeFile(t, "live.json", []byte(testkit.JSON(t, live)))), "unchecked")
	want := applyFromGit()
	expectSame(t, "the manifest's version", v1beta2, want.GroupVersionKind().Version)
	expectText(t, u.look(t, 0, u.file(t, served)), isDone)
	expectText(t, u.look(t, 0, u.file(t, stored)), isSafe, "the package stores v1beta2")

	u.goTo(t, stored)
	expectText(t, u.look(t, 1, u.file(t, stored)), "v1beta1 is left to retire")
	output = u.look(t, 1, u.file(t, removed))
	expectText(t, paste(t, repository, nextCommand(output)), "retired v1beta1", isSafe)
	expectText(t, u.look(t, 0, u.file(t, stored), "--apply"), isDone)
	u.storage(t, 0, "check", "--all", "--retire", v1beta1)

	u.goTo(t, removed)
	expectText(t, u.look(t, 0, u.file(t, removed), "--apply"), isDone)
	expectSame(t, "the spec without the old version", want.Object["spec"], applyFromGit().Object["spec"])
	expectText(t, u.look(t, 0, u.file(t, stored)), "is a rollback", isSafe)
}

func TestUpgradeIsKilledAndItsBackupRestores(t *testing.T) {
	t.Parallel()
	u := startUpgrading(t, served)
	u.applyFleet(t, v1beta1)
	u.reconcileFleet(t, v1beta1)
	u.goTo(t, stored)
	release := u.file(t, removed)
	output := u.look(t, 1, release)
	expectText(t, output, fmt.Sprintf("and %d more of old-manifest", *fleetSize-5))
	expectSame(t, "the output is short", true, strings.Count(output, "\n") < 12)
	u.applyFleet(t, v1beta2)
	u.patch(t, v1beta2, fleetName(0), types.MergePatchType, `metadata: {annotations: {crossplane.io/external-name: one},
  ownerReferences: [{apiVersion: example.org/v1, kind: App, name: gone, uid: "1"}]}`)

	u.forbidWrites(t)
	expectText(t, u.upgrade(t, 2, release, "--apply", "--save-dir", filepath.Join(u.backups, "missing")), "no object was written")

	var atFirstWrite []string
	u.atWrite(1, func(forward func()) {
		atFirstWrite = u.backupFiles(t)
		forward()
		if err := u.process.Load().Kill(); err != nil {
			t.Error(err)
		}
	})
	u.upgrade(t, killed, release, "--apply")
	u.killAfterWrite(t, *fleetSize/2)
	u.upgrade(t, killed, release, "--apply")
	u.expectStoredVersions(t, v1beta1, v1beta2)
	u.look(t, 1, release)
	expectText(t, u.upgrade(t, 0, release, "--apply"), isSafe)
	u.goTo(t, removed)
	must(t, u.hook.Stop())
	u.applyFleet(t, v1beta2)

	expectSame(t, "backups before the first write", 1, len(atFirstWrite))
	info, err := os.Stat(atFirstWrite[0])
	must(t, err)
	expectSame(t, "the backup's mode", os.FileMode(0o600), info.Mode())
	var backup unstructured.UnstructuredList
	must(t, backup.UnmarshalJSON([]byte(testkit.Read(t, atFirstWrite[0]))))
	expectSame(t, "items", *fleetSize, len(backup.Items))
	expectText(t, testkit.JSON(t, backup.Object["originals"]), `"manager":"provider"`, `"name":"gone"`)
	must(t, u.at(v1beta2).DeleteCollection(t.Context(), metav1.DeleteOptions{}, metav1.ListOptions{}))
	for i, item := range backup.Items {
		want := u.fleetManifest(v1beta2, i)
		set(t, want, "spec.forProvider.replicas", "3")
		expectSame(t, "a restored spec", want.Object["spec"], u.apply(t, &item).Object["spec"])
	}
	first := u.get(t, v1beta2, fleetName(0))
	expectSame(t, "the external name", "one", first.GetAnnotations()["crossplane.io/external-name"])
	expectSame(t, "owners", 0, len(first.GetOwnerReferences()))
	expectText(t, testkit.JSON(t, backup.Object["originals"]), "convgen.dev/preserved")
	expectNoText(t, testkit.JSON(t, backup.Items), "convgen.dev/preserved")
	expectText(t, u.look(t, 0, release), isDone)
}

func TestUpgradeStopsAtWhatNeedsAPerson(t *testing.T) {
	t.Parallel()
	u := startUpgrading(t, served)
	release := u.file(t, removed)
	u.create(t, u.manifest(v1beta1, "one", "{forProvider: {region: eu, legacyMode: secret}}"))
	u.goTo(t, stored)

	u.hookFails.Store(true)
	expectText(t, u.look(t, 1, release, "--apply"), "the conversion webhook failed")
	u.hookFails.Store(false)

	output := u.look(t, 1, release, "--apply")
	expectNoText(t, output, "secret")
	_, discard, _ := strings.Cut(output, "discard it with ")
	discard, _, _ = strings.Cut(discard, "\n")
	expectText(t, paste(t, t.TempDir(), discard), "convgen-discarded-")
	expectText(t, u.look(t, 0, release), isSafe)

	o := u.manifest(v1beta1, "two", "{forProvider: {region: eu}}")
	o.SetAnnotations(map[string]string{"kubectl.kubernetes.io/last-applied-configuration": testkit.JSON(t, o)})
	u.create(t, o)
	expectText(t, u.look(t, 1, release, "--apply"), "two: a client-side apply last applied it as v1beta1")
	u.patch(t, v1beta2, "two", types.MergePatchType, "metadata: {annotations: null}")

	compositions := u.installFreeForm(t, "apiextensions.crossplane.io", "Composition", apiextensionsv1.ClusterScoped)
	compositions.create(t, compositions.manifest("v1", "app", "{resources: [{base: {apiVersion: demo.convgen.dev/v1beta1, kind: Widget}}]}"))
	output = u.look(t, 1, release, "--apply")
	expectText(t, output, "(2 objects): blocked", "\n  compositions.apiextensions.crossplane.io app", "convgen migrate")
	u.deny.Store(new(func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/compositions") }))
	expectText(t, u.look(t, 1, release, "--apply"), "cannot tell")
	must(t, compositions.at("v1").Delete(t.Context(), "app", metav1.DeleteOptions{}))

	// Only the dry run finds this.
	u.deny.Store(new(func(r *http.Request) bool { return r.Method == http.MethodPatch }))
	u.look(t, unfinished, release, "--apply")

	// Someone goes on writing through the old version.
	u.atWrite(1, func(forward func()) {
		forward()
		late := u.manifest(v1beta1, "three", "{forProvider: {region: eu}}")
		if _, err := u.at(v1beta1).Create(t.Context(), late, metav1.CreateOptions{}); err != nil {
			t.Error(err)
		}
	})
	expectText(t, u.upgrade(t, 1, release, "--apply"), "three: metadata.managedFields", "mend what is listed")

	u.goTo(t, removed)
	expectText(t, u.look(t, 1, release), "three: metadata.managedFields: an entry at v1beta1, which was removed too early")
}

func TestUpgradeChecksTheKindsThatDoNotChange(t *testing.T) {
	t.Parallel()
	u := startUpgrading(t, beforeBump)
	queues := u.installFreeForm(t, "demo.convgen.dev", "Queue", apiextensionsv1.ClusterScoped)
	o := queues.manifest("v1", "one", "{managementPolicies: [Observe, Create, Update, Delete], forProvider: {}}")
	o.Object["status"] = parse("{atProvider: {id: q-1}}")
	queues.create(t, o)
	expectText(t, u.look(t, 1, u.file(t, served)), "queues.demo.convgen.dev: the package's CRDs lack this kind")

	u.others = append(u.others, queues.crd)
	var report struct {
		State    string
		Kinds    []struct{ Kind, State string }
		Findings []struct{ Code, Name string }
	}
	must(t, json.Unmarshal([]byte(u.look(t, 1, u.file(t, served), "-o", "json")), &report))
	expectSame(t, "the report", "{blocked [{Queue.demo.convgen.dev blocked} {Widget.demo.convgen.dev ready}] [{no-external-name one}]}", fmt.Sprint(report))

	foreign := strings.ReplaceAll(testkit.Read(t, u.file(t, served)), "demo.convgen.dev", "other.convgen.dev")
	expectText(t, u.look(t, 2, writeFile(t, "foreign.yaml", []byte(foreign)), "-o", "json"), `"error": "the cluster has none of the kinds`)
}

func TestUpgradeRollsBackOnlyPausedObjects(t *testing.T) {
	t.Parallel()
	u := startUpgrading(t, stored)
	u.apply(t, u.fleetManifest(v1beta2, 0))
	release := u.file(t, beforeBump)
	expectText(t, u.look(t, 1, release, "--apply"), "is a rollback", "go back one release at a time")
	expectText(t, u.look(t, 0, u.file(t, served)), "is a rollback", isSafe)

	u.goTo(t, served)
	expectText(t, u.look(t, 1, release, "--apply"), "gitops last applied it as v1beta2", "revert the commit")
	want := u.apply(t, u.fleetManifest(v1beta1, 0))
	u.patch(t, v1beta1, want.GetName(), types.MergePatchType, `metadata: {annotations: {crossplane.io/paused: "true"}}`)
	expectText(t, u.look(t, 1, release, "--apply"), "the provider writes through v1beta2")
	paused := toJSON("status: {conditions: [{type: Synced, reason: ReconcilePaused}]}")
	_, err := u.at(v1beta2).Patch(t.Context(), want.GetName(), types.MergePatchType, paused, metav1.PatchOptions{FieldManager: "provider"}, "status")
	must(t, err)

	expectText(t, u.upgrade(t, 0, release, "--apply"), "retired v1beta2", isSafe)
	u.goTo(t, beforeBump)
	expectSame(t, "the spec after the rollback", want.Object["spec"], u.apply(t, u.fleetManifest(v1beta1, 0)).Object["spec"])
}

func TestUpgradeOfAKindWithThreeVersions(t *testing.T) {
	t.Parallel()
	u := &upgrading{site: newSite(t, gadget), backups: t.TempDir()}
	u.install(t, v1beta1, gadget.versions...)
	u.create(t, u.manifest(v1beta2, "one", "{forProvider: {networkName: a}}"))
	u.install(t, v1beta3, gadget.versions...)
	// The config names a version that the package lacks.
	expectText(t, u.look(t, 1, u.gadgets(t, v1beta1, v1beta3), "--config", gadget.config, "--apply"), "v1beta2 cannot be retired while it lies between")

	hooked := u.release(t, v1beta3, gadget.versions...)
	hooked.Annotations = map[string]string{
		"convgen.dev/rules": "kinds: [{kind: Gadget.demo.convgen.dev, from: v1beta1, to: v1beta2, rules: [{hook: split}]}]",
	}
	must(t, u.server.Install(t.Context(), u.hook.Webhook, hooked))
	expectText(t, u.look(t, 1, u.gadgets(t, v1beta2, v1beta3), "--apply"), "only the provider has the hook split", "Next, check the kinds")
	hooked.APIVersion, hooked.Kind = "apiextensions.k8s.io/v1", "CustomResourceDefinition"
	same := writeFile(t, "crd.json", []byte(testkit.JSON(t, hooked)))
	expectText(t, u.look(t, 0, same, "--apply"), "warning:", "only the provider has the hook split", isDone)
	must(t, u.at(v1beta3).Delete(t.Context(), "one", metav1.DeleteOptions{}))
	expectText(t, u.upgrade(t, 0, u.gadgets(t, v1beta2, v1beta3), "--apply"), isSafe)
	u.expectStoredVersions(t, v1beta3)
}

func TestUpgradeAllowsTheReleaseThatBringsTheWebhook(t *testing.T) {
	t.Parallel()
	u := startUpgrading(t, beforeBump)
	broken := u.crdOf(t, served)
	broken.APIVersion, broken.Kind, broken.Spec.Conversion = "apiextensions.k8s.io/v1", "CustomResourceDefinition", nil
	release := writeFile(t, "crd.json", []byte(testkit.JSON(t, broken)))
	expectText(t, u.look(t, 1, release), "the strategy is None", "do not install them")
	must(t, u.server.Install(t.Context(), u.hook.Webhook, broken))
	u.apply(t, u.manifest(v1beta2, "one", "{forProvider: {region: eu}}"))
	expectText(t, u.look(t, 1, release, "--apply"), "write no object")
	expectText(t, u.look(t, 0, u.file(t, served), "--apply"), "warning:", "write no object", isSafe)
}

func TestUpgradeFindsAKindThatIsRenamed(t *testing.T) {
	t.Parallel()
	u := startUpgrading(t, beforeBump)
	renamed := u.installFreeForm(t, "demo.convgen.dev", "Ip", apiextensionsv1.ClusterScoped).crd.DeepCopy()
	renamed.Spec.Names.Kind = "IP"
	u.others = append(u.others, renamed)
	expectText(t, u.look(t, 1, u.file(t, served)), "ips.demo.convgen.dev: spec.names.kind", "another kind than Ip")
	expectText(t, fmt.Sprint(u.server.Install(t.Context(), u.hook.Webhook, renamed)), "spec.names.kind", "immutable")
}
