package policy

import "slices"

// Single is a value of spec.managementPolicy, which managementPolicies replaced.
type Single string

// The values of managementPolicy.
const (
	FullControl    Single = "FullControl"
	OrphanOnDelete Single = "OrphanOnDelete"
	ObserveOnly    Single = "ObserveOnly"
)

// Set returns the set that allows the same. For a value that Crossplane never
// had it returns Observe alone, and false.
func (p Single) Set() (set Set, known bool) {
	switch p {
	case FullControl:
		return Set{All}, true
	case OrphanOnDelete:
		return allButDelete(), true
	}
	return Set{Observe}, p == ObserveOnly
}

// Single returns the widest value that allows no more than the set, and
// ObserveOnly where none does.
func (s Set) Single() Single {
	switch {
	case slices.ContainsFunc(allButDelete(), func(action Action) bool { return !s.Allows(action) }):
		return ObserveOnly
	case s.Allows(Delete):
		return FullControl
	}
	return OrphanOnDelete
}
