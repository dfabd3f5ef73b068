package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
)

// views is the YAML that each version must show at one path. ZONE stands for the current zone.
type views map[string]string

func (v views) with(version, zone string) string {
	return strings.ReplaceAll(v[version], "ZONE", zone)
}

// birth is a widget as one version creates it, with a field that the other version lacks.
type birth struct {
	version string
	spec    views
	// zoneIn is the section of the spec in which each version keeps the zone.
	zoneIn map[string]string
}

var births = []birth{
	{
		version: v1beta1,
		spec: views{
			v1beta1: "{forProvider: {region: eu, legacyMode: a}, initProvider: {zone: ZONE, disk: [{type: ssd, sizeGb: 10}]}}",
			v1beta2: "{forProvider: {region: eu, zone: ZONE, disk: {type: ssd}}, initProvider: {disk: {sizeGb: 10}}}",
		},
		zoneIn: map[string]string{v1beta1: "initProvider", v1beta2: "forProvider"},
	},
	{
		version: v1beta2,
		spec: views{
			v1beta1: "{forProvider: {region: eu, zone: ZONE, disk: [{type: ssd}]}, initProvider: {replicas: 2}}",
			v1beta2: "{forProvider: {region: eu, zone: ZONE, disk: {type: ssd}, tier: gold}, initProvider: {replicas: 2}}",
		},
		zoneIn: map[string]string{v1beta1: "forProvider", v1beta2: "forProvider"},
	},
}

// subject is one widget, created in zone "a", and the version to use it through.
type subject struct {
	birth
	widgets       kind
	name, through string
}

func (s subject) expectZone(t *testing.T, zone string) {
	t.Helper()
	for _, version := range bothVersions {
		expect(t, s.widgets.get(t, version, s.name), "spec", s.spec.with(version, zone))
	}
}

func (s subject) patchZone(t *testing.T, version, zone string) {
	t.Helper()
	s.widgets.patch(t, version, s.name, types.MergePatchType, fmt.Sprintf("{spec: {%s: {zone: %s}}}", s.zoneIn[version], zone))
}

func TestEveryVerbThroughEveryVersion(t *testing.T) {
	t.Parallel()
	verbs := map[string]func(subject, *testing.T){
		"get":         subject.testGet,
		"list":        subject.testList,
		"watch":       subject.testWatch,
		"update":      subject.testUpdate,
		"merge patch": subject.testMergePatch,
		"JSON patch":  subject.testJSONPatch,
		"status":      subject.testStatus,
	}
	widget.forEachStorageVersion(t, func(t *testing.T, widgets kind) {
		for _, b := range births {
			for _, through := range bothVersions {
				for verb, test := range verbs {
					t.Run(fmt.Sprintf("created as %s, %s through %s", b.version, verb, through), func(t *testing.T) {
						s := subject{birth: b, widgets: widgets, name: uniqueName(), through: through}
						spec := b.spec.with(b.version, "a")
						expect(t, widgets.create(t, widgets.manifest(b.version, s.name, spec)), "spec", spec)
						test(s, t)
					})
				}
			}
		}
	})
}

func (s subject) testGet(t *testing.T) {
	expect(t, s.widgets.get(t, s.through, s.name), "spec", s.spec.with(s.through, "a"))
}

// The list also holds the widgets of earlier tests, born in either version.
func (s subject) testList(t *testing.T) {
	list, err := s.widgets.at(s.through).List(t.Context(), metav1.ListOptions{})
	must(t, err)
	for _, item := range list.Items {
		if item.GetName() == s.name {
			expect(t, &item, "spec", s.spec.with(s.through, "a"))
			return
		}
	}
	t.Errorf("%s is not among the %d widgets listed", s.name, len(list.Items))
}

func (s subject) testWatch(t *testing.T) {
	watcher, err := s.widgets.at(s.through).Watch(t.Context(), metav1.ListOptions{FieldSelector: "metadata.name=" + s.name})
	must(t, err)
	defer watcher.Stop()
	expectEvent := func(want watch.EventType, zone string) {
		t.Helper()
		select {
		case event := <-watcher.ResultChan():
			if event.Type != want {
				t.Fatalf("got event %q with %v, want %s", event.Type, event.Object, want)
			}
			expect(t, event.Object.(*object), "spec", s.spec.with(s.through, zone))
		case <-time.After(patience):
			t.Fatalf("no %s event", want)
		}
	}

	expectEvent(watch.Added, "a")
	s.patchZone(t, v1beta1, "b")
	expectEvent(watch.Modified, "b")
	s.patchZone(t, v1beta2, "c")
	expectEvent(watch.Modified, "c")
	must(t, s.widgets.at(s.through).Delete(t.Context(), s.name, metav1.DeleteOptions{}))
	expectEvent(watch.Deleted, "c")
}

func (s subject) testUpdate(t *testing.T) {
	o := s.widgets.get(t, s.through, s.name)
	set(t, o, "spec."+s.zoneIn[s.through]+".zone", "b")
	s.widgets.update(t, "user", o)
	s.expectZone(t, "b")
}

func (s subject) testMergePatch(t *testing.T) {
	s.patchZone(t, s.through, "b")
	s.expectZone(t, "b")

	s.patchZone(t, s.through, absent)
	for _, version := range bothVersions {
		o := s.widgets.get(t, version, s.name)
		expect(t, o, "spec.forProvider.zone", absent)
		expect(t, o, "spec.initProvider.zone", absent)
	}
}

func (s subject) testJSONPatch(t *testing.T) {
	patch := fmt.Sprintf("[{op: replace, path: /spec/%s/zone, value: b}]", s.zoneIn[s.through])
	s.widgets.patch(t, s.through, s.name, types.JSONPatchType, patch)
	s.expectZone(t, "b")
}

// A status update ignores changes to metadata, so what a version lacks of the
// status can survive only by way of the conversion to the storage version.
func (s subject) testStatus(t *testing.T) {
	observed := map[string]views{
		v1beta1: {v1beta1: "{zone: ZONE, disk: [{type: ssd}], legacyMode: a}", v1beta2: "{zone: ZONE, disk: {type: ssd}}"},
		v1beta2: {v1beta1: "{zone: ZONE, disk: [{type: ssd}]}", v1beta2: "{zone: ZONE, disk: {type: ssd}, tier: gold}"},
	}[s.through]
	expectStatus := func(zone string) {
		t.Helper()
		for _, version := range bothVersions {
			expect(t, s.widgets.get(t, version, s.name), "status.atProvider", observed.with(version, zone))
		}
		s.expectZone(t, "a")
	}

	o := s.widgets.get(t, s.through, s.name)
	set(t, o, "status.atProvider", observed.with(s.through, "a"))
	s.widgets.update(t, "provider", o, "status")
	expectStatus("a")

	for _, version := range bothVersions {
		o = s.widgets.get(t, version, s.name)
		set(t, o, "status.atProvider.zone", "seen-by-"+version)
		s.widgets.update(t, "provider", o, "status")
		expectStatus("seen-by-" + version)
	}
}
