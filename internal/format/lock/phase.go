package lock

import (
	"bytes"
	"slices"
)

// Phase is how far a bump's release has come.
type Phase string

// The phases, in their order.
const (
	// Served has both versions, and stores the old one.
	Served Phase = "served"
	// Stored stores the new version, and deprecates the old one.
	Stored Phase = "stored"
	// Removed no longer has the old version.
	Removed Phase = "removed"
)

var phases = []Phase{Served, Stored, Removed}

// IsValid reports whether it is one of the three.
func (p Phase) IsValid() bool { return slices.Contains(phases, p) }

// Since counts the releases from another phase to this one.
func (p Phase) Since(other Phase) int { return slices.Index(phases, p) - slices.Index(phases, other) }

const (
	advice      = "# Advance it a release at a time: convgen bump --phase stored, and then --phase removed."
	firstAdvice = "# Advance each bump's phase by hand, a release at a time: served, stored, removed."
	header      = "# Written by convgen bump. Commit it.\n" + advice + "\n"
)

// RenewHeader brings the comment that the first release wrote up to date.
func RenewHeader(text []byte) []byte {
	return bytes.Replace(text, []byte(firstAdvice), []byte(advice), 1)
}
