package e2e

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

var fleetSize = flag.Int("storage-objects", 60, "how many objects the tests of an upgrade and a rollback migrate; at least 60")

func fleetName(i int) string { return fmt.Sprintf("widget-%05d", i) }

// fleetManifest is what Git holds for an object, in either version.
func (s *site) fleetManifest(version string, i int) *object {
	spec := map[string]string{
		v1beta1: "{forProvider: {region: eu}, initProvider: {zone: z%d, disk: [{type: ssd, sizeGb: 20}]}}",
		v1beta2: "{forProvider: {region: eu, zone: z%d, disk: {type: ssd}}, initProvider: {disk: {sizeGb: 20}}}",
	}
	return s.manifest(version, fleetName(i), fmt.Sprintf(spec[version], i))
}

func forFleet(t *testing.T, work func(i int) error) {
	t.Helper()
	var group errgroup.Group
	group.SetLimit(8)
	for i := range *fleetSize {
		group.Go(func() error { return work(i) })
	}
	must(t, group.Wait())
}

func (s *site) applyFleet(t *testing.T, version string) {
	t.Helper()
	forFleet(t, func(i int) error {
		_, err := s.at(version).Apply(t.Context(), fleetName(i), s.fleetManifest(version, i), metav1.ApplyOptions{FieldManager: "gitops"})
		return err
	})
}

// reconcileFleet writes as a provider does: a late-initialized field, and status.
func (s *site) reconcileFleet(t *testing.T, version string) {
	t.Helper()
	disk := map[string]string{v1beta1: "[{type: ssd}]", v1beta2: "{type: ssd}"}[version]
	forFleet(t, func(i int) error {
		options := metav1.PatchOptions{FieldManager: "provider"}
		if _, err := s.at(version).Patch(t.Context(), fleetName(i), types.MergePatchType, toJSON("spec: {forProvider: {replicas: 3}}"), options); err != nil {
			return err
		}
		status := toJSON(fmt.Sprintf("status: {atProvider: {zone: z%d, disk: %s}}", i, disk))
		_, err := s.at(version).Patch(t.Context(), fleetName(i), types.MergePatchType, status, options, "status")
		return err
	})
}

// startWriter keeps editing objects. stop returns the last size that it gave each. It
// applies, because an update during the outage would itself drop the managedFields.
func (s *site) startWriter(t *testing.T, version string) (stop func() map[string]int) {
	sizes := map[string]int{}
	running, cancel := context.WithCancel(t.Context())
	var writer sync.WaitGroup
	writer.Go(func() {
		for size := 1; running.Err() == nil; size++ {
			name := fleetName(size * 37 % *fleetSize)
			edit := s.manifest(version, name, fmt.Sprintf("{forProvider: {size: %d}}", size))
			for sizes[name] != size && t.Context().Err() == nil {
				if _, err := s.at(version).Apply(t.Context(), name, edit, metav1.ApplyOptions{FieldManager: "writer"}); err == nil {
					sizes[name] = size
				}
				time.Sleep(10 * time.Millisecond)
			}
		}
	})
	t.Cleanup(func() { cancel(); writer.Wait() })
	return func() map[string]int { cancel(); writer.Wait(); return sizes }
}

// retireUnderFire migrates beside a writer. The first run is killed, the second loses
// its webhook, and the third finishes. Then the version is removed.
func (s *site) retireUnderFire(t *testing.T, retired, kept string) (sizes map[string]int) {
	t.Helper()
	migrate := []string{"migrate", s.crd.Name, "--retire", retired, "--page-size", fmt.Sprint(min(*fleetSize/4, 250))}
	stopWriter := s.startWriter(t, kept)

	s.killAfterWrite(t, *fleetSize/8)
	s.storage(t, killed, migrate...)
	s.expectStoredVersions(t, v1beta1, v1beta2)

	hook := s.hook
	s.atWrite(*fleetSize/4, func(forward func()) {
		if err := hook.Stop(); err != nil {
			t.Error(err)
		}
		forward()
	})
	expectText(t, s.storage(t, unfinished, migrate...), "the conversion webhook failed")
	s.expectStoredVersions(t, v1beta1, v1beta2)

	s.startWebhook(t)
	s.install(t, kept, bothVersions...)
	started := time.Now()
	expectText(t, s.storage(t, 0, migrate...), fmt.Sprintf("%d objects stored as %s", *fleetSize, kept))
	t.Logf("the last run took %s", time.Since(started))
	s.expectStoredVersions(t, kept)
	if sizes = stopWriter(); len(sizes) == 0 {
		t.Fatal("the writer made no edit")
	}
	t.Logf("the writer edited %d objects", len(sizes))
	s.storage(t, 0, "check", s.crd.Name, "--retire", retired)

	// Without a webhook, an object that is still stored in the other version would be read wrongly.
	s.install(t, kept, kept)
	must(t, s.hook.Stop())
	return sizes
}

func (s *site) expectFleet(t *testing.T, version string, sizes map[string]int, owned map[string][]string) {
	t.Helper()
	list, err := s.at(version).List(t.Context(), metav1.ListOptions{})
	must(t, err)
	expectSame(t, "objects", *fleetSize, len(list.Items))
	disk := map[string]string{v1beta1: "[{type: ssd}]", v1beta2: "{type: ssd}"}[version]
	for i, o := range list.Items {
		want := s.fleetManifest(version, i)
		set(t, want, "spec.forProvider.replicas", "3")
		got := ownership(t, &o)
		if size, edited := sizes[o.GetName()]; edited {
			set(t, want, "spec.forProvider.size", fmt.Sprint(size))
			expectSame(t, o.GetName()+": the writer's fields", []string{".spec.forProvider.size"}, got["writer "+version])
			delete(got, "writer "+version)
		}
		expectSame(t, o.GetName()+": spec", want.Object["spec"], o.Object["spec"])
		expectSame(t, o.GetName()+": status", parse(fmt.Sprintf("atProvider: {zone: z%d, disk: %s}", i, disk)), o.Object["status"])
		expectSame(t, o.GetName()+": annotations", nil, o.GetAnnotations())
		expectSame(t, o.GetName()+": ownership", owned, got)
	}
}

// expectOwnershipWorks shows that the carried entries decide conflicts and removals.
func (s *site) expectOwnershipWorks(t *testing.T, version, block string) {
	t.Helper()
	rival := s.manifest(version, fleetName(0), fmt.Sprintf("{%s: {zone: other}}", block))
	_, err := s.at(version).Apply(t.Context(), fleetName(0), rival, metav1.ApplyOptions{FieldManager: "rival"})
	if !apierrors.IsConflict(err) || !strings.Contains(err.Error(), "gitops") {
		t.Errorf("want a conflict with gitops, got %v", err)
	}
	o := s.apply(t, s.bareManifest(version, fleetName(0)))
	expect(t, o, "spec."+block+".zone", absent)
	expect(t, o, "spec.forProvider.replicas", "3")
}

func TestStorageUpgradeSurvivesAKillAndAnOutage(t *testing.T) {
	t.Parallel()
	s := newSite(t, widget)
	s.install(t, v1beta1, v1beta1)
	s.applyFleet(t, v1beta1)
	s.reconcileFleet(t, v1beta1)
	s.install(t, v1beta2, bothVersions...)

	sizes := s.retireUnderFire(t, v1beta1, v1beta2)
	owned := map[string][]string{
		"gitops v1beta2":          {".spec.forProvider.disk.type", ".spec.forProvider.region", ".spec.forProvider.zone", ".spec.initProvider.disk.sizeGb"},
		"provider v1beta2":        {".spec.forProvider.replicas"},
		"provider v1beta2 status": {".status", ".status.atProvider", ".status.atProvider.disk", ".status.atProvider.disk.type", ".status.atProvider.zone"},
	}
	s.expectFleet(t, v1beta2, sizes, owned)
	s.expectOwnershipWorks(t, v1beta2, "forProvider")
	s.applyFleet(t, v1beta2)
	s.expectFleet(t, v1beta2, sizes, owned)
}

func TestStorageRollbackSurvivesAKillAndAnOutage(t *testing.T) {
	t.Parallel()
	s := newSite(t, widget)
	s.install(t, v1beta1, v1beta1)
	s.applyFleet(t, v1beta1)
	s.install(t, v1beta2, bothVersions...)
	s.reconcileFleet(t, v1beta2)
	s.install(t, v1beta1, bothVersions...)

	sizes := s.retireUnderFire(t, v1beta2, v1beta1)
	owned := map[string][]string{
		"gitops v1beta1":          {".spec.forProvider.region", ".spec.initProvider.disk", ".spec.initProvider.zone"},
		"provider v1beta1":        {".spec.forProvider.replicas"},
		"provider v1beta1 status": {".status", ".status.atProvider", ".status.atProvider.disk", ".status.atProvider.zone"},
	}
	s.expectFleet(t, v1beta1, sizes, owned)
	s.expectOwnershipWorks(t, v1beta1, "initProvider")
	s.applyFleet(t, v1beta1)
	s.expectFleet(t, v1beta1, sizes, owned)
}

// The control: trimming storedVersions is not enough. It also shows the way out.
func TestStorageLeftoverEntryBlocksApplyUntilItIsRetired(t *testing.T) {
	t.Parallel()
	s := newSite(t, widget)
	s.install(t, v1beta1, v1beta1)
	before := ownership(t, s.apply(t, s.fleetManifest(v1beta1, 0)))
	s.install(t, v1beta2, bothVersions...)
	s.storage(t, 0, "migrate", "--all")
	s.install(t, v1beta2, v1beta2)
	o := s.get(t, v1beta2, fleetName(0))
	expect(t, o, "spec.forProvider.zone", "z0")
	expectSame(t, "ownership", before, ownership(t, o))

	if _, err := s.at(v1beta2).Apply(t.Context(), fleetName(0), s.fleetManifest(v1beta2, 0), metav1.ApplyOptions{FieldManager: "other"}); err == nil {
		t.Fatal("the apply worked beside an entry of a version that is gone")
	}
	s.storage(t, 0, "migrate", "--all", "--retire", v1beta1, "--crds", widget.crd)
	if owned := ownership(t, s.get(t, v1beta2, fleetName(0))); !slices.Contains(owned["gitops v1beta2"], ".spec.forProvider.zone") {
		t.Errorf("gitops does not own the moved value: %v", owned)
	}
	s.apply(t, s.fleetManifest(v1beta2, 0))
}
