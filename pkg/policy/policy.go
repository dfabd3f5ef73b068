// Package policy answers what a managed resource's policies let its provider
// do, and translates between the three ways in which Crossplane has spelled
// that: managementPolicy, managementPolicies with deletionPolicy, and
// managementPolicies alone. No translation allows more than its input did.
//
// It agrees with crossplane-runtime's resolvers, with management policies
// enabled, and imports only the standard library.
package policy

import "slices"

// Action is one entry of spec.managementPolicies.
type Action string

// The actions.
const (
	// All stands for every action but Replace. It is the field's default.
	All            Action = "*"
	Observe        Action = "Observe"
	Create         Action = "Create"
	Update         Action = "Update"
	Delete         Action = "Delete"
	LateInitialize Action = "LateInitialize"
	// Replace is known only to providers that link package replace.
	Replace Action = "Replace"
)

// Set is a value of spec.managementPolicies. Order and repeats mean nothing.
// An empty set pauses the object, so an absent field is Set{All}, not nil.
type Set []Action

// Of returns the set of these actions, such as an object's GetManagementPolicies.
func Of[T ~string](actions []T) Set {
	set := make(Set, len(actions))
	for i, action := range actions {
		set[i] = Action(action)
	}
	return set
}

// Allows reports whether the set names the action, or All stands for it. For
// deletion in a kind that has a deletionPolicy, ask Deletes.
func (s Set) Allows(action Action) bool {
	return slices.Contains(s, action) || action != Replace && slices.Contains(s, All)
}

// Equal reports whether both sets name the same actions. All equals only itself.
func (s Set) Equal(other Set) bool { return s.within(other) && other.within(s) }

func (s Set) within(other Set) bool {
	return !slices.ContainsFunc(s, func(action Action) bool { return !slices.Contains(other, action) })
}

func (s Set) without(unwanted Action) Set {
	return slices.DeleteFunc(slices.Clone(s), func(action Action) bool { return action == unwanted })
}

func allButDelete() Set { return Set{Observe, Create, Update, LateInitialize} }
