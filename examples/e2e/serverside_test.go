package e2e

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// scenario is the history of an object before its manager switches versions. It decides which
// parts the API server prunes from the objects that it converts to work out ownership.
type scenario struct {
	// owned is the metadata map in which the manager has an entry, if any.
	owned string
	// controllerVersions are those that a controller has written through, in order.
	controllerVersions []string
}

func (s scenario) String() string {
	return fmt.Sprintf("manager owns [%s], controller wrote %v", s.owned, s.controllerVersions)
}

// scenarios pairs each kind of owned metadata with each subset of versions.
func scenarios(versions []string) []scenario {
	subsets := [][]string{nil}
	for _, version := range versions {
		for _, subset := range subsets {
			subsets = append(subsets, append(subset[:len(subset):len(subset)], version))
		}
	}
	var all []scenario
	for _, owned := range []string{"", "labels", "annotations"} {
		for _, subset := range subsets {
			all = append(all, scenario{owned: owned, controllerVersions: subset})
		}
	}
	return all
}

func (s scenario) withMetadata(t *testing.T, manifest *object) *object {
	t.Helper()
	if s.owned != "" {
		set(t, manifest, "metadata."+s.owned+".team", "db")
	}
	return manifest
}

// What a controller writes through each version. The fields differ so that
// no write takes over another's, and every version keeps its entries in managedFields.
var controllerWrites = map[string]map[string]struct{ spec, status, specValue string }{
	"Widget": {
		v1beta1: {spec: "replicas", specValue: "3", status: "id"},
		v1beta2: {spec: "tier", specValue: "gold", status: "tier"},
	},
	"Gadget": {
		v1beta1: {spec: "network", specValue: "main", status: "network"},
		v1beta2: {spec: "window", specValue: "night", status: "dbName"},
		v1beta3: {spec: "engine", specValue: "postgres", status: "retention"},
	},
}

// reconcile writes as a Crossplane controller does: an annotation, a late-initialized field, status.
func (s scenario) reconcile(t *testing.T, k kind, name string) {
	t.Helper()
	for _, version := range s.controllerVersions {
		writes := controllerWrites[k.crd.Spec.Names.Kind][version]
		o := k.get(t, version, name)
		set(t, o, "metadata.annotations.reconciled-"+version, "done")
		set(t, o, "spec.forProvider."+writes.spec, writes.specValue)
		o = k.update(t, "provider", o)
		set(t, o, "status.atProvider."+writes.status, "observed")
		k.update(t, "provider", o, "status")
	}
}

func (s scenario) expectOtherFieldsKept(t *testing.T, k kind, name string) {
	t.Helper()
	for _, version := range s.controllerVersions {
		writes := controllerWrites[k.crd.Spec.Names.Kind][version]
		o := k.get(t, version, name)
		expect(t, o, "metadata.annotations.reconciled-"+version, "done")
		expect(t, o, "spec.forProvider."+writes.spec, writes.specValue)
		expect(t, o, "status.atProvider."+writes.status, "observed")
	}
	if s.owned != "" {
		expect(t, k.get(t, v1beta1, name), "metadata."+s.owned+".team", "db")
	}
}

// prepare brings a new object to the moment before the switch, and returns both manifests.
func (s scenario) prepare(t *testing.T, k kind, m move) (before, after *object) {
	t.Helper()
	name := uniqueName()
	before = s.withMetadata(t, m.oldManifest(t, k, name))
	k.apply(t, before)
	s.reconcile(t, k, name)
	must(t, m.lost(t, k, name))
	return before, s.withMetadata(t, m.newManifest(t, k, name))
}

func expectApplyWritesNothing(t *testing.T, k kind, manifest *object) {
	t.Helper()
	before := k.get(t, manifest.GroupVersionKind().Version, manifest.GetName())
	after := k.apply(t, manifest)
	if after.GetResourceVersion() != before.GetResourceVersion() {
		t.Errorf("applying the same %s manifest again wrote (-before +after):\n%s",
			manifest.GetAPIVersion(), cmp.Diff(before.Object, after.Object))
	}
}

func testSwitch(t *testing.T, k kind, m move, versions []string) {
	for _, s := range scenarios(versions) {
		t.Run(s.String(), func(t *testing.T) {
			_, after := s.prepare(t, k, m)
			k.apply(t, after)
			must(t, m.lost(t, k, after.GetName()))
			s.expectOtherFieldsKept(t, k, after.GetName())
			expectApplyWritesNothing(t, k, after)
			must(t, m.lost(t, k, after.GetName()))

			// On an object of its own, so that this apply is no part of the history above.
			before, _ := s.prepare(t, k, m)
			expectApplyWritesNothing(t, k, before)
		})
	}
}

func TestServerSideApplyAcrossTheSwitch(t *testing.T) {
	t.Parallel()
	widget.forEachStorageVersion(t, func(t *testing.T, widgets kind) {
		for _, m := range widgetMoves {
			t.Run(m.name, func(t *testing.T) { testSwitch(t, widgets, m, widget.versions) })
		}
	})
}

// The value is renamed in the first hop and leaves initProvider in the second.
func TestServerSideApplyAcrossTwoVersions(t *testing.T) {
	t.Parallel()
	rename := move{from: place{v1beta1, "name", "orders"}, to: place{v1beta3, "dbName", "orders"}}
	gadget.forEachStorageVersion(t, func(t *testing.T, gadgets kind) {
		testSwitch(t, gadgets, rename, gadget.versions)
	})
}
