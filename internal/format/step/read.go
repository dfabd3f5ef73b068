package step

import (
	"strings"
	"unicode"
)

// MayRead reports whether a CEL expression may read a field of self. It is false only if
// each use of self selects another field by its plain name.
func MayRead(expression, field string) bool {
	isName := func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	for _, use := range strings.Split(expression, "self")[1:] {
		selected, selects := strings.CutPrefix(use, ".")
		selected = strings.TrimPrefix(selected, "?")
		rest := strings.TrimLeftFunc(selected, isName)
		name := selected[:len(selected)-len(rest)]
		isCall, isEscaped := strings.HasPrefix(strings.TrimSpace(rest), "("), strings.Contains(name, "__")
		if !selects || name == "" || name == field || isCall || isEscaped {
			return true
		}
	}
	return false
}
