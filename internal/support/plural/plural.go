// Package plural words a count.
package plural

import "fmt"

// Count returns a number with its noun, as in "1 kind" and "2 kinds".
func Count(number int, noun string) string {
	if number != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", number, noun)
}
