package roundtrip

import (
	"fmt"
	"strings"
)

// Law is one of the six laws of package conversion.
type Law int

// The laws.
const (
	RoundTrip Law = iota + 1
	SameResource
	TargetStructure
	EditsWin
	AlwaysConverts
	Pure
)

var lawNames = [...]string{"round trip", "same cloud resource", "the target's structure", "edits win", "stored data always converts", "pure"}

func (l Law) String() string {
	if l < RoundTrip || l > Pure {
		return fmt.Sprintf("law %d", int(l))
	}
	return fmt.Sprintf("law %d (%s)", int(l), lawNames[l-1])
}

// Violation is a conversion that breaks a law.
type Violation struct {
	Law Law
	// Object is the JSON of the smallest object found that shows it.
	Object string
	// To is the version that the object was converted to.
	To string
	// ForAPIServer says that the server-side apply rules were on.
	ForAPIServer bool
	// Details name the differing paths, or give the error.
	Details []string
}

func (v *Violation) String() string {
	const mostDetails = 10
	caller, details := "", v.Details
	if v.ForAPIServer {
		caller = " for the API server"
	}
	if len(details) > mostDetails {
		details = append(details[:mostDetails:mostDetails], fmt.Sprintf("and %d more", len(details)-mostDetails))
	}
	return fmt.Sprintf("%s is broken converting to %s%s\n  object: %s\n  %s", v.Law, v.To, caller, v.Object, strings.Join(details, "\n  "))
}
