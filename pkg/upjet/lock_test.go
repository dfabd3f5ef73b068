package upjet_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/crossplane/upjet/v2/pkg/config"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/upjet"
)

const (
	resourceName = "demo_thing"
	thingKind    = "Thing." + testkit.Group
)

func providerConfig(rootGroup, version string, previous ...string) *config.Provider {
	resource := config.DefaultResource(resourceName, nil, nil, nil)
	resource.Kind, resource.ShortGroup, resource.Version, resource.PreviousVersions = "Thing", "demo", version, previous
	return &config.Provider{RootGroup: rootGroup, Resources: map[string]*config.Resource{resourceName: resource}}
}

// lockOf has a bump for each phase, the first of them from v1beta<from>.
func lockOf(from int, phases ...string) []byte {
	text := "format: 1\nbumps:\n"
	for i, phase := range phases {
		text += fmt.Sprintf("- phase: %s\n  kinds:\n  - {kind: %s, from: v1beta%d, to: v1beta%d, removed: [zone]}\n", phase, thingKind, from+i, from+i+1)
	}
	return []byte(text)
}

func TestApplyLockFollowsThePhases(t *testing.T) {
	for phases, want := range map[string]string{
		"served":         "v1beta2 after [v1beta1], stored as v1beta1, hub v1beta2",
		"stored":         "v1beta2 after [v1beta1], stored as v1beta2, hub v1beta2",
		"removed":        "v1beta2 after [], stored as v1beta2, hub v1beta2",
		"served served":  "v1beta3 after [v1beta1 v1beta2], stored as v1beta1, hub v1beta3",
		"stored served":  "v1beta3 after [v1beta1 v1beta2], stored as v1beta2, hub v1beta3",
		"removed served": "v1beta3 after [v1beta2], stored as v1beta2, hub v1beta3",
	} {
		cluster, namespaced := providerConfig("convgen.dev", "v1beta1", "v1beta1"), providerConfig("m.convgen.dev", "v1beta1")
		for range 2 {
			testkit.Must(t, upjet.ApplyLock(lockOf(1, strings.Fields(phases)...), cluster, namespaced, nil))
		}
		r := cluster.Resources[resourceName]
		if got := fmt.Sprintf("%s after %v, stored as %s, hub %s", r.Version, r.PreviousVersions, r.CRDStorageVersion(), r.CRDHubVersion()); got != want {
			t.Errorf("%s: got %s, want %s", phases, got, want)
		}
		if other := namespaced.Resources[resourceName].Version; other != "v1beta1" {
			t.Errorf("the other scope's kind is not in the lock, and is at %s", other)
		}
	}
}

func TestApplyLockKeepsTheProvidersChoices(t *testing.T) {
	provider := providerConfig("convgen.dev", "v1beta2", "v1beta1")
	r := provider.Resources[resourceName]
	r.SetCRDStorageVersion("v1beta1")
	testkit.Must(t, r.SetServedVersions([]string{"v1beta2"}))
	testkit.Must(t, upjet.ApplyLock(lockOf(2, "served"), provider))
	if got := fmt.Sprint(r.CRDStorageVersion(), r.GetServedVersions()); got != "v1beta1[v1beta2 v1beta3]" {
		t.Errorf("got %s", got)
	}
}

func TestApplyLockDeprecatesWhatIsNoLongerStored(t *testing.T) {
	for phases, want := range map[string]string{
		"served":         "[]",
		"stored":         "[v1alpha1 v1beta1]",
		"removed":        "[]",
		"stored served":  "[v1alpha1 v1beta1]",
		"stored stored":  "[v1alpha1 v1beta1 v1beta2]",
		"removed stored": "[v1beta2]",
	} {
		provider := providerConfig("convgen.dev", "v1beta1", "v1alpha1")
		testkit.Must(t, upjet.ApplyLock(lockOf(1, strings.Fields(phases)...), provider))
		if got := fmt.Sprint(slices.Sorted(maps.Keys(provider.Resources[resourceName].GetDeprecatedVersions()))); got != want {
			t.Errorf("%s: got %s, want %s", phases, got, want)
		}
	}
}

func TestTheWarningFitsAndLeavesTheProvidersOwn(t *testing.T) {
	longKind, longVersion := strings.Repeat("K", 63), strings.Repeat("v", 63)
	provider := providerConfig("convgen.dev", "v1beta1", longVersion)
	r, own := provider.Resources[resourceName], config.VersionDeprecation{Warning: "Mine.", PlannedRemovalRelease: "v3.0.0"}
	r.Kind = longKind
	testkit.Must(t, r.SetDeprecatedVersion("v1beta1", own))
	text := strings.NewReplacer("Thing", longKind, "v1beta2", "v999999alpha999999").Replace(string(lockOf(1, "stored")))
	testkit.Must(t, upjet.ApplyLock([]byte(text), provider))
	got := r.GetDeprecatedVersions()
	testkit.Contains(t, got[longVersion].Warning, "to v999999alpha999999 with 'convgen migrate'", "'convgen upgrade'")
	if got["v1beta1"] != own || len(got[longVersion].Warning) > 256 {
		t.Errorf("got %v", got)
	}
}

func TestALockThatDoesNotFitIsAnError(t *testing.T) {
	for text, want := range map[string]string{
		string(lockOf(2, "served")):                                            "convgen.lock:5: the lock bumps Thing.demo.convgen.dev from v1beta2, and upjet's config has it at v1beta1",
		strings.Replace(string(lockOf(1, "served")), "Thing", "Thin", 1):       `no kind "Thin.demo.convgen.dev"; the nearest is "Thing.demo.convgen.dev"`,
		string(lockOf(1, "served", "stored")):                                  "while the one before is only served",
		string(lockOf(1, "store")):                                             `convgen.lock:3: unknown phase "store"`,
		strings.Replace(string(lockOf(1, "served")), "v1beta2", "v1alpha1", 1): "is not newer",
		"format: 2": "upgrade convgen",
	} {
		if err := upjet.ApplyLock([]byte(text), providerConfig("convgen.dev", "v1beta1")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestApplyLockRemovesAVersionThatKubernetesPrefers(t *testing.T) {
	provider := providerConfig("convgen.dev", "v1", "v1beta1")
	text := strings.NewReplacer("v1beta1", "v1", "v1beta2", "v2beta1").Replace(string(lockOf(1, "removed")))
	testkit.Must(t, upjet.ApplyLock([]byte(text), provider))
	r := provider.Resources[resourceName]
	if got := fmt.Sprintf("%s after %v", r.Version, r.PreviousVersions); got != "v2beta1 after []" {
		t.Errorf("got %s", got)
	}
}
