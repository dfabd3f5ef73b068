package policy

import (
	"slices"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
)

// everySet also has an action that nobody knows, and repeats.
func everySet() []Set {
	sets := []Set{{}}
	for _, action := range []Action{LateInitialize, Replace, Delete, All, Update, Observe, Create, "Destroy", All, Observe} {
		for _, set := range sets {
			sets = append(sets, append(slices.Clone(set), action))
		}
	}
	return sets
}

func forRuntime(set Set) (policies xpv2.ManagementPolicies) {
	for _, action := range set {
		policies = append(policies, xpv2.ManagementAction(action))
	}
	return policies
}

func modern(set Set) managed.ManagementPoliciesChecker {
	return managed.NewManagementPoliciesResolver(true, forRuntime(set))
}

type behaviour struct{ paused, onlyObserves, creates, updates, deletes, lateInitializes bool }

func behaviourOf(c managed.ManagementPoliciesChecker) behaviour {
	return behaviour{c.IsPaused(), c.ShouldOnlyObserve(), c.ShouldCreate(), c.ShouldUpdate(), c.ShouldDelete(), c.ShouldLateInitialize()}
}

func (b behaviour) exceeds(other behaviour) bool {
	return b.creates && !other.creates || b.updates && !other.updates || b.deletes && !other.deletes || b.lateInitializes && !other.lateInitializes
}

func TestSupportAndAllowsAgreeWithTheRuntime(t *testing.T) {
	for _, set := range everySet() {
		want := Unsupported
		if modern(set).Validate() == nil {
			want = Supported
		} else if rest := modern(set.without(Replace)); rest.Validate() == nil && rest.ShouldCreate() && rest.ShouldDelete() {
			want = SupportedWithReplace
		}
		if got := Of(forRuntime(set)).Support(); got != want {
			t.Errorf("%v has support %d, want %d", set, got, want)
		}
		if listed := slices.ContainsFunc(ReconcilerSets(), set.Equal); listed != (want != Unsupported) {
			t.Errorf("%v: listed is %t", set, listed)
		}
		got := behaviour{len(set) == 0, set.Equal(Set{Observe}), set.Allows(Create), set.Allows(Update), set.Allows(Delete), set.Allows(LateInitialize)}
		if want := behaviourOf(modern(set)); got != want {
			t.Errorf("%v allows %+v, want %+v", set, got, want)
		}
	}
	if (Set{All}).Allows(Replace) {
		t.Error("* implies Replace")
	}
}

func TestNamespacedSetBehavesAsThePairDid(t *testing.T) {
	for _, set := range everySet() {
		for _, deletion := range []Deletion{DeletionDelete, DeletionOrphan, "", "Keep"} {
			legacy := managed.NewLegacyManagementPoliciesResolver(true, forRuntime(set), xpv2.DeletionPolicy(deletion)) //nolint:staticcheck // It is what cluster-scoped kinds run.
			if set.Deletes(deletion) != legacy.ShouldDelete() {
				t.Errorf("%v with %q: Deletes is %t", set, deletion, set.Deletes(deletion))
			}
			got, ok := set.Namespaced(deletion)
			if want := legacy.Validate() == nil || set.Support() == SupportedWithReplace && deletion == DeletionDelete; ok != want {
				t.Errorf("%v with %q: ok is %t", set, deletion, ok)
			}
			if ok && (behaviourOf(modern(got)) != behaviourOf(legacy) || got.Support() != set.Support()) {
				t.Errorf("%v with %q became %v", set, deletion, got)
			}
			if ok && behaviourOf(modern(set)) == behaviourOf(legacy) && !slices.Equal(got, set) {
				t.Errorf("%v with %q needed no change, and became %v", set, deletion, got)
			}
		}
	}
}

func TestSingleIsTheWidestThatAllowsNoMore(t *testing.T) {
	for _, set := range everySet() {
		want := ObserveOnly
		for _, wider := range []Single{OrphanOnDelete, FullControl} {
			if candidate, _ := wider.Set(); !behaviourOf(modern(candidate)).exceeds(behaviourOf(modern(set))) && (slices.Contains(set, Observe) || slices.Contains(set, All)) {
				want = wider
			}
		}
		if got := set.Single(); got != want {
			t.Errorf("%v went back to %s, want %s", set, got, want)
		}
	}
}

func TestSingleToSet(t *testing.T) {
	for single, want := range map[Single]Set{FullControl: {All}, ObserveOnly: {Observe}, OrphanOnDelete: {Observe, Create, Update, LateInitialize}} {
		if got, known := single.Set(); !known || !slices.Equal(got, want) || got.Single() != single || modern(got).Validate() != nil {
			t.Errorf("%s became %v", single, got)
		}
	}
	if got, known := Single("fullcontrol").Set(); known || !got.Equal(Set{Observe}) {
		t.Errorf("an unknown value became %v, %t", got, known)
	}
}
