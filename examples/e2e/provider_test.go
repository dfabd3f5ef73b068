package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/convgen/convgen/examples/internal/apiserver"
	"github.com/convgen/convgen/examples/internal/sandbox"
	"github.com/convgen/convgen/examples/provider/cloud"
)

// managedObject is an object of the example provider, with its resource in the cloud.
type managedObject struct {
	kind
	cloud *cloud.Cloud
	key   cloud.Key
}

// estate is a network, a database in it, and an endpoint that refers to both.
type estate struct {
	box                         *sandbox.Sandbox
	network, instance, endpoint managedObject
}

func startEstate(t *testing.T, storage string) estate {
	t.Helper()
	crds, err := sandbox.CRDs()
	must(t, err)
	for _, crd := range crds {
		storeAs(crd, storage)
	}
	box, err := sandbox.Start(t.Context(), crds)
	must(t, err)
	t.Cleanup(func() { must(t, box.Stop()) })
	return estateIn(t, box, crds)
}

func estateIn(t *testing.T, box *sandbox.Sandbox, crds []*apiserver.CRD) estate {
	t.Helper()
	kinds := map[cloud.Type]kind{}
	for _, crd := range crds {
		kinds[cloud.Type(crd.Spec.Names.Plural)] = newKind(t, box.Server, crd)
	}
	named := func(cloudType cloud.Type, name string) managedObject {
		return managedObject{kind: kinds[cloudType], cloud: box.Cloud, key: cloud.Key{Type: cloudType, Name: name}}
	}
	return estate{box, named(cloud.Network, "main"), named(cloud.Instance, "orders"), named(cloud.Endpoint, "orders-internal")}
}

func (m managedObject) createOld(t *testing.T, spec string) {
	t.Helper()
	o := m.manifest(v1beta1, m.key.Name, spec)
	o.SetLabels(map[string]string{"env": "prod"})
	m.create(t, o)
}

func (m managedObject) old(t *testing.T) *object {
	t.Helper()
	return m.get(t, v1beta1, m.key.Name)
}

func conditionsOf(o *object) *xpv2.ConditionedStatus {
	status := &xpv2.ConditionedStatus{}
	_ = fieldpath.Pave(o.Object).GetValueInto("status", status) // a new object has none
	return status
}

func (m managedObject) waitFor(t *testing.T, conditionType xpv2.ConditionType, reason xpv2.ConditionReason, message string) {
	t.Helper()
	eventually(t, func() error {
		o := m.old(t)
		if got := conditionsOf(o).GetCondition(conditionType); got.Reason != reason || !strings.Contains(got.Message, message) {
			return fmt.Errorf("want %s with reason %s and message %q in %v", conditionType, reason, message, o.Object)
		}
		return nil
	})
}

// expectInCloud waits until the resource is ready, then compares all attributes but its ID.
func (m managedObject) expectInCloud(t *testing.T, want string) {
	t.Helper()
	m.waitFor(t, xpv2.TypeReady, xpv2.ReasonAvailable, "")
	attributes, err := m.cloud.Get(m.key)
	must(t, err)
	delete(attributes, "id")
	got, err := json.Marshal(attributes)
	must(t, err)
	if string(got) != string(toJSON(want)) {
		t.Errorf("%s is %s, want %s", m.key.ID(), got, toJSON(want))
	}
}

func (m managedObject) expectCounts(t *testing.T, want cloud.Counts) {
	t.Helper()
	if got := m.cloud.Counts(m.key); got != want {
		t.Errorf("%s: got %+v, want %+v", m.key.ID(), got, want)
	}
}

func (m managedObject) deleteAndWait(t *testing.T) {
	t.Helper()
	must(t, m.at(v1beta1).Delete(t.Context(), m.key.Name, metav1.DeleteOptions{}))
	eventually(t, func() error {
		if _, err := m.at(v1beta1).Get(t.Context(), m.key.Name, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
			return errors.Join(fmt.Errorf("%s is still there", m.key.Name), err)
		}
		return nil
	})
}

// The provider reconciles v1beta2 while its user knows only v1beta1.
func TestProviderManagesObjectsOfTheOldVersion(t *testing.T) {
	t.Parallel()
	for _, storage := range bothVersions {
		t.Run("stored as "+storage, func(t *testing.T) {
			t.Parallel()
			e := startEstate(t, storage)
			_ = t.Run("create", e.testCreate) &&
				t.Run("update after a restart", e.testUpdateAfterRestart) &&
				t.Run("edit an immutable field", e.testImmutableEdit) &&
				t.Run("delete", e.testDelete)
		})
	}
}

func (e estate) testCreate(t *testing.T) {
	e.network.createOld(t, `
forProvider: {region: eu, classicLink: true, subnets: [{description: apps}, {description: data}]}
initProvider: {cidrBlock: 10.0.0.0/16, mtu: 1500, subnets: [{cidrBlock: 10.0.1.0/24}, {cidrBlock: 10.0.2.0/24}]}`)
	e.network.expectInCloud(t, `{region: eu, cidr_block: 10.0.0.0/16, mtu: 1500,
  subnets: [{cidr_block: 10.0.1.0/24, description: apps}, {cidr_block: 10.0.2.0/24, description: data}]}`)
	expect(t, e.network.old(t), "spec.forProvider", "{region: eu, classicLink: true, subnets: [{description: apps}, {description: data}]}")

	e.instance.createOld(t, `
forProvider: {region: eu, instanceClass: small, engineVersion: 16.4, placement: {rack: r1}}
initProvider:
  zone: eu-a
  disk: [{type: ssd, sizeGb: 20}]
  placement: {rack: r9, row: w2}
  networkIdSelector: {matchLabels: {env: prod}}
  passwordSecretRef: {namespace: default, name: orders, key: password}`)
	e.instance.expectInCloud(t, `{region: eu, instance_class: small, engine_version: "16.4", zone: eu-a, network_id: main,
  disk: {type: ssd, size_gb: 20}, placement: {rack: r1, row: w2}}`)
	instance := e.instance.old(t)
	expect(t, instance, "spec.forProvider", "{region: eu, instanceClass: small, engineVersion: 16.4, placement: {rack: r1}}")
	expect(t, instance, "spec.initProvider", `
zone: eu-a
disk: [{type: ssd, sizeGb: 20}]
placement: {rack: r9, row: w2}
networkId: main
networkIdRef: {name: main}
networkIdSelector: {matchLabels: {env: prod}}
passwordSecretRef: {namespace: default, name: orders, key: password}`)
	expect(t, instance, "status.atProvider.disk", "[{type: ssd, sizeGb: 20}]")

	e.endpoint.createOld(t, `
forProvider: {region: eu}
initProvider: {instanceIdRef: {name: orders}, networkIdRef: {name: main}, dns: [{hostname: orders, ttl: 60}]}`)
	e.endpoint.expectInCloud(t, "{region: eu, instance_id: orders, network_id: main, dns: {hostname: orders, ttl: 60}}")
	expect(t, e.endpoint.old(t), "spec.initProvider.instanceId", "orders")

	for _, m := range []managedObject{e.network, e.instance, e.endpoint} {
		m.expectCounts(t, cloud.Counts{Creates: 1})
	}
}

// Of the two edits, only the one in forProvider may reach the cloud.
func (e estate) testUpdateAfterRestart(t *testing.T) {
	must(t, e.box.RestartProvider(t.Context()))
	e.instance.patch(t, v1beta1, e.instance.key.Name, types.MergePatchType,
		"{spec: {forProvider: {instanceClass: large}, initProvider: {disk: [{type: ssd, sizeGb: 99}]}}}")
	eventually(t, func() error { return mismatch(e.instance.old(t), "status.atProvider.instanceClass", "large") })
	expect(t, e.instance.old(t), "status.atProvider.disk", "[{type: ssd, sizeGb: 20}]")
	e.instance.expectCounts(t, cloud.Counts{Creates: 1, Updates: 1})
}

// The move makes the provider enforce a setting that v1beta1 would have ignored.
func (e estate) testImmutableEdit(t *testing.T) {
	e.instance.patch(t, v1beta1, e.instance.key.Name, types.MergePatchType, "{spec: {initProvider: {zone: eu-b}}}")
	e.instance.waitFor(t, xpv2.TypeSynced, xpv2.ReasonReconcileError, cloud.ErrImmutable.Error()+": zone")
	e.instance.expectCounts(t, cloud.Counts{Creates: 1, Updates: 1})
}

func (e estate) testDelete(t *testing.T) {
	e.network.patch(t, v1beta1, e.network.key.Name, types.MergePatchType, "{spec: {managementPolicies: [Observe]}}")
	for _, m := range []managedObject{e.endpoint, e.instance, e.network} {
		m.deleteAndWait(t)
	}
	e.endpoint.expectCounts(t, cloud.Counts{Creates: 1, Deletes: 1})
	e.instance.expectCounts(t, cloud.Counts{Creates: 1, Updates: 1, Deletes: 1})
	e.network.expectCounts(t, cloud.Counts{Creates: 1})
}
