package e2e

import (
	"fmt"
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"k8s.io/apimachinery/pkg/types"

	"github.com/convgen/convgen/examples/provider/cloud"
	"github.com/convgen/convgen/pkg/replace"
)

// instanceNamed is another object of the estate's database kind.
func (e estate) instanceNamed(name string) managedObject {
	m := e.instance
	m.key.Name = name
	return m
}

func (m managedObject) edit(t *testing.T, version, patch string) {
	t.Helper()
	m.patch(t, version, m.key.Name, types.MergePatchType, patch)
}

func (m managedObject) awaitValue(t *testing.T, path, want string) {
	t.Helper()
	eventually(t, func() error { return mismatch(m.get(t, v1beta2, m.key.Name), path, want) })
}

// awaitRest waits until the provider has seen the resource up to date with the newest spec.
func (m managedObject) awaitRest(t *testing.T) {
	t.Helper()
	eventually(t, func() error {
		o := m.get(t, v1beta2, m.key.Name)
		state := &object{Object: map[string]any{"state": parse(o.GetAnnotations()[replace.StateAnnotation])}}
		if err := mismatch(state, "state.apiVersion", o.GetAPIVersion()); err != nil {
			return err
		}
		if err := mismatch(state, "state.phase", absent); err != nil {
			return err
		}
		if status := conditionsOf(o); status.GetCondition(xpv2.TypeReady).Reason != xpv2.ReasonAvailable ||
			status.GetCondition(xpv2.TypeSynced).Reason != xpv2.ReasonReconcileSuccess || status.GetCondition(xpv2.TypeSynced).ObservedGeneration != o.GetGeneration() {
			return fmt.Errorf("%s is not at rest: %v", m.key.Name, status)
		}
		return nil
	})
}

func TestLifecycle(t *testing.T) {
	t.Parallel()
	e := startEstate(t, v1beta2)
	t.Run("an import by full ID alone fills in the spec", e.testImport)
	t.Run("an old full ID lasts through a replacement", e.testFullIDOfTheOldVersion)
	t.Run("replacement needs the policy", e.testReplacementNeedsThePolicy)
	t.Run("replacement survives a restart at each step", e.testRestartAtEachStep)
}

func (e estate) testImport(t *testing.T) {
	m := e.instanceNamed("legacy")
	must(t, m.cloud.Create(m.key, cloud.Attributes{"region": "eu", "zone": "eu-a", "instance_class": "large", "disk": map[string]any{"type": "ssd"}}))
	o := m.manifest(v1beta2, "adopted", "{forProvider: {}, managementPolicies: [Observe, LateInitialize]}")
	o.SetAnnotations(map[string]string{"crossplane.io/external-name": "/regions/eu/instances/legacy"})
	m.create(t, o)

	adopted := e.instanceNamed("adopted")
	adopted.awaitValue(t, "spec.forProvider", "{region: eu, zone: eu-a, instanceClass: large, disk: {type: ssd}}")
	adopted.awaitValue(t, "metadata.annotations[crossplane.io/external-name]", "legacy")
	adopted.edit(t, v1beta2, `{spec: {managementPolicies: ["*", Replace]}}`)
	adopted.awaitRest(t)
	m.expectCounts(t, cloud.Counts{Creates: 1})
}

// An endpoint's external name is a full ID in v1beta1, and a short name in v1beta2.
func (e estate) testFullIDOfTheOldVersion(t *testing.T) {
	const fullID, externalName = "/regions/eu/endpoints/orders-internal", "metadata.annotations[crossplane.io/external-name]"
	m := e.endpoint
	must(t, m.cloud.Create(m.key, cloud.Attributes{"region": "eu", "instance_id": "orders"}))
	o := m.manifest(v1beta1, m.key.Name, `{forProvider: {region: eu, instanceId: orders}, managementPolicies: ["*", Replace]}`)
	o.SetAnnotations(map[string]string{"crossplane.io/external-name": fullID})
	m.create(t, o)
	m.awaitRest(t)
	m.awaitValue(t, externalName, m.key.Name)
	m.expectCounts(t, cloud.Counts{Creates: 1})

	m.edit(t, v1beta1, "{spec: {forProvider: {instanceId: sales}}}")
	m.waitFor(t, replace.ConditionType, replace.ReasonNotNeeded, "")
	m.expectInCloud(t, "{region: eu, instance_id: sales}")
	m.expectCounts(t, cloud.Counts{Creates: 2, Deletes: 1})
	expect(t, m.old(t), externalName, fullID)
}

// The edit is made in the old version, where the field is in initProvider.
func (e estate) testReplacementNeedsThePolicy(t *testing.T) {
	m := e.instanceNamed("moving")
	m.createOld(t, "{forProvider: {region: eu, instanceClass: small}, initProvider: {zone: eu-a}}")
	m.awaitRest(t)

	m.edit(t, v1beta1, "{spec: {initProvider: {zone: eu-b}}}")
	m.waitFor(t, replace.ConditionType, replace.ReasonNotAllowed, "spec.forProvider.zone")
	m.edit(t, v1beta1, `{spec: {managementPolicies: ["*", Replace], deletionPolicy: Orphan}}`)
	m.waitFor(t, replace.ConditionType, replace.ReasonRefused, "Orphan")
	m.expectCounts(t, cloud.Counts{Creates: 1})

	m.edit(t, v1beta1, "{spec: {deletionPolicy: Delete}}")
	m.waitFor(t, replace.ConditionType, replace.ReasonNotNeeded, "")
	m.expectInCloud(t, "{region: eu, instance_class: small, zone: eu-b}")
	m.expectCounts(t, cloud.Counts{Creates: 2, Deletes: 1})

	m.deleteAndWait(t)
	m.expectCounts(t, cloud.Counts{Creates: 2, Deletes: 2})
}

func (e estate) testRestartAtEachStep(t *testing.T) {
	// What the cloud has seen after: nothing; Deleting stored; the delete; Deleted stored;
	// Creating stored; create-pending stored; the create; create-succeeded stored; the end stored.
	before, between, after := cloud.Counts{Creates: 1}, cloud.Counts{Creates: 1, Deletes: 1}, cloud.Counts{Creates: 2, Deletes: 1}
	atCrash := []cloud.Counts{before, before, between, between, between, between, after, after, after}
	objects := make([]managedObject, len(atCrash))
	for steps := range objects {
		objects[steps] = e.instanceNamed(fmt.Sprint("crash-after-", steps))
		objects[steps].createOld(t, `{forProvider: {region: eu, instanceClass: small, zone: eu-a}, managementPolicies: ["*", Replace]}`)
	}
	for steps, m := range objects {
		m.awaitRest(t)
		e.box.CrashAfter(m.key.Name, steps)
		m.edit(t, v1beta2, "{spec: {forProvider: {zone: eu-b}}}")
	}
	for steps, m := range objects {
		eventually(t, func() error {
			if got := m.cloud.Counts(m.key); !e.box.Crashed(m.key.Name) || got != atCrash[steps] {
				return fmt.Errorf("%s: got %+v, want a crash at %+v", m.key.Name, got, atCrash[steps])
			}
			return nil
		})
	}
	must(t, e.box.RestartProvider(t.Context()))
	for _, m := range objects {
		m.awaitValue(t, "status.atProvider.zone", "eu-b")
		m.awaitRest(t)
		m.expectCounts(t, after)
	}
}
