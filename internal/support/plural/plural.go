// Package plural words a count.
package plural

import (
	"fmt"
	"strings"
)

// Count returns a number with its noun, as in "1 kind" and "2 kinds".
func Count(number int, noun string) string {
	if number != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", number, noun)
}

// Some lists the first names and counts the rest, as in "A, B and 3 other kinds".
func Some(names []string, most int, noun string) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:most], ", ") + " and " + Count(len(names)-most, "other "+noun)
}
