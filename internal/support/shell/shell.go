// Package shell writes commands for a user to paste.
package shell

import (
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/support/xslices"
)

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Line joins words for a POSIX shell.
func Line(words ...[]string) string {
	return strings.Join(xslices.Map(slices.Concat(words...), func(word string) string {
		if plainWord.MatchString(word) {
			return word
		}
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}), " ")
}
