// Package words compares the names and descriptions of fields by their words.
package words

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/agext/levenshtein"
	"github.com/fatih/camelcase"

	"github.com/convgen/convgen/internal/support/xslices"
)

// Set is the stems of some words, sorted.
type Set []string

// Split returns the words of a name or a text in order, in lower case.
func Split(text string) (all []string) {
	isGap := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(text, isGap) {
		if strings.ContainsFunc(word[1:], func(r rune) bool { return !unicode.IsLower(r) }) {
			all = append(all, xslices.Map(camelcase.Split(word), strings.ToLower)...)
		} else { // most words of a description, for which camelcase would allocate much
			all = append(all, strings.ToLower(word))
		}
	}
	return all
}

// Of returns the words of a name or a text.
func Of(name string) Set { return xslices.SortedSet(xslices.Map(Split(name), stem)) }

// Telling returns the words that tell one field from another.
func (s Set) Telling() Set { return s.Without(filler) }

var filler = Of("a an and are as at be by can for from has if in is it its of on or s that the this to which will " +
	"with specifies defines contains allows field optional used value http https info more io com")

// stem makes one word of policy and policies, of delete and deletion, and of number and num.
func stem(word string) string {
	if len(word) > 2 && !strings.HasSuffix(word, "ss") {
		word = strings.TrimSuffix(word, "s")
	}
	for _, ending := range []string{"ing", "ion", "ed", "ie", "y", "e"} {
		if len(word) >= len(ending)+3 && strings.HasSuffix(word, ending) {
			word = strings.TrimSuffix(word, ending)
			break
		}
	}
	return cmp.Or(abbreviations[word], word)
}

var abbreviations = map[string]string{
	"address": "addr", "argument": "arg", "certificat": "cert", "configurat": "config", "databas": "db",
	"director": "dir", "environment": "env", "identifier": "id", "maximum": "max", "minimum": "min", "number": "num",
	"parameter": "param", "referenc": "ref",
}

// Has reports whether the set has a stem.
func (s Set) Has(word string) bool {
	_, found := slices.BinarySearch(s, word)
	return found
}

// With returns the words of both sets.
func (s Set) With(other Set) Set { return xslices.SortedSet(slices.Concat(s, other)) }

// Without returns the words that the other set lacks.
func (s Set) Without(other Set) Set {
	return xslices.Filter(s, func(word string) bool { return !other.Has(word) })
}

// Shared counts the words that both sets have.
func (s Set) Shared(other Set) (count int) {
	for _, word := range s {
		if other.Has(word) {
			count++
		}
	}
	return count
}

// Overlap is 1 for the same words, and 0 if none is shared.
func (s Set) Overlap(other Set) float64 {
	return 2 * float64(s.Shared(other)) / float64(max(1, len(s)+len(other)))
}

// Unlike is Without for names, where a new one may correct a letter of a long word.
func (s Set) Unlike(other Set) Set {
	return xslices.Filter(s, func(a string) bool {
		return !slices.ContainsFunc(other, func(b string) bool {
			return a == b || min(len(a), len(b)) >= 6 && a[0] == b[0] && unicode.IsLetter(rune(a[0])) &&
				levenshtein.Distance(a, b, nil) == 1
		})
	})
}
