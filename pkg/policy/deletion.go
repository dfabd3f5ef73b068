package policy

import "slices"

// Deletion is a value of spec.deletionPolicy, which only cluster-scoped kinds have.
type Deletion string

// The values of deletionPolicy.
const (
	// DeletionDelete is the field's default.
	DeletionDelete Deletion = "Delete"
	DeletionOrphan Deletion = "Orphan"
)

// Deletes reports whether deleting a cluster-scoped object deletes its cloud
// resource. Orphan overrides only All: a set that names Delete deletes even so.
func (s Set) Deletes(deletion Deletion) bool {
	return slices.Contains(s, Delete) || deletion == DeletionDelete && s.Allows(Delete)
}

// Namespaced returns the set that allows, in a kind without a deletionPolicy,
// just what this set allowed together with it. It returns false if no supported
// set does: where this one is unsupported, or Orphan holds Replace back.
func (s Set) Namespaced(deletion Deletion) (set Set, ok bool) {
	switch {
	case s.Support() == Unsupported, deletion != DeletionDelete && s.Allows(Replace):
		return nil, false
	case s.Allows(Delete) && !s.Deletes(deletion):
		return allButDelete(), true
	}
	return slices.Clone(s), true
}
