// Package nearest suggests the known name that a mistyped one is closest to.
package nearest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// Name returns the closest of the known names, or "" if there are none.
func Name(given string, known []string) string {
	best, least := "", 0
	for _, name := range slices.Sorted(slices.Values(known)) {
		distance := levenshtein.Distance(strings.ToLower(given), strings.ToLower(name), nil)
		if best == "" || distance < least {
			best, least = name, distance
		}
	}
	return best
}

// Hint returns an ending for an error message, or "" if no name is known.
func Hint(given string, known []string) string {
	if name := Name(given, known); name != "" {
		return fmt.Sprintf("; the nearest is %q", name)
	}
	return ""
}
