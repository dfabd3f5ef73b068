package policy

import "slices"

// Support says which providers accept a set. A provider does nothing for an
// object whose set it does not accept, and does not let it be deleted.
type Support int

// The degrees of support.
const (
	// Unsupported sets are accepted by no provider.
	Unsupported Support = iota
	// Supported sets are crossplane-runtime's own.
	Supported
	// SupportedWithReplace sets are accepted where the provider links package
	// replace. Its CRD then has Replace in the enum of managementPolicies.
	SupportedWithReplace
)

// Support says which providers accept the set.
func (s Set) Support() Support {
	rest := s.without(Replace)
	switch {
	case !rest.supportedByRuntime():
		return Unsupported
	case !slices.Contains(s, Replace):
		return Supported
	case rest.Allows(Create) && rest.Allows(Delete):
		return SupportedWithReplace
	}
	return Unsupported
}

func (s Set) supportedByRuntime() bool {
	switch {
	case len(s) == 0, s.Equal(Set{All}), s.Equal(Set{Observe, Delete}):
		return true
	case !slices.Contains(s, Observe), !s.within(append(allButDelete(), Delete)):
		return false
	}
	return s.Allows(Create) || !s.Allows(Delete)
}

// ReconcilerSets lists every set that a provider with package replace accepts.
func ReconcilerSets() []Set {
	candidates := []Set{{}}
	for _, action := range []Action{All, Observe, Create, Update, Delete, LateInitialize, Replace} {
		for _, set := range candidates {
			candidates = append(candidates, append(slices.Clone(set), action))
		}
	}
	return slices.DeleteFunc(candidates, func(s Set) bool { return s.Support() == Unsupported })
}
