package declaration

import (
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Migration is what migrate does to plain manifests, which is what a rewritten text must come to.
type Migration interface {
	// Upgrade returns nil for a type that is not known.
	Upgrade(resource.Type) (*Upgrade, error)
	// Migrate returns what becomes of an object of any kind, which is the object itself if a finding is an error.
	// The findings' paths are the object's.
	Migrate(Manifest) (*jsontree.Node, finding.List, error)
}

// Manifest is an object that a text makes.
type Manifest struct {
	Value *jsontree.Node
	// Unknown are the paths whose values the text computes. Incomplete says that any field may be added.
	Unknown    []fieldpath.Path
	Incomplete bool
}

// Upgrade takes a resource from its type to the target, which may be the same. It is not safe for concurrent use.
type Upgrade struct {
	From, To resource.Type
	Old, New *schema.Node
	Trip     func(fieldpath.Path) step.Trip
	// Removes are the fields that go even if they are computed. Migrate says whether they may.
	Removes []fieldpath.Path
}

// IsBehind reports whether there is anything to do. It is false for nil.
func (u *Upgrade) IsBehind() bool { return u != nil && u.From != u.To }

// place returns where a field goes, which for one that becomes a list's item is that list.
func (u *Upgrade) place(path fieldpath.Path) (to fieldpath.Path, wraps bool) {
	to = u.Trip(path).To
	wraps = len(path) > 0 && !path[len(path)-1].IsItem() && to[len(to)-1].IsItem()
	if wraps {
		to = to[:len(to)-1]
	}
	return to, wraps
}

// unwraps reports whether a list becomes its first item.
func (u *Upgrade) unwraps(path fieldpath.Path) bool {
	if !u.Old.Exactly(path).IsList() {
		return false
	}
	trip := u.Trip(path)
	return !trip.Computed && slices.Equal(u.Trip(path.Item(0)).To, trip.To)
}

var singlePolicy, policies = fieldpath.Of("spec", "managementPolicy"), fieldpath.Of("spec", "managementPolicies")

// isTranslated reports whether a field is the policy that becomes a list. Its trip is that of a field that goes.
func (u *Upgrade) isTranslated(path fieldpath.Path) bool {
	return slices.Equal(path, singlePolicy) && u.Old.Exactly(path) != nil && u.New.Exactly(path) == nil &&
		u.New.Exactly(policies) != nil
}

// keeps reports whether a value is the same wherever it goes.
func (u *Upgrade) keeps(path fieldpath.Path) bool {
	old, trip := u.Old.Exactly(path), u.Trip(path)
	return !trip.Rewritten && !trip.IsInput() && (old == nil || u.New.Exactly(trip.To).Covers(old))
}
