package jsontree

import "iter"

// Valid reports whether text is JSON.
func Valid(text string) bool {
	s := scanner{text: text}
	end := s.scanValue(skipSpace(text, 0), 0)
	return end >= 0 && skipSpace(text, end) == len(text)
}

// Pairs yields the names and JSON of an object's members without building a
// tree, duplicates included. It yields nothing for any other value. The text
// must be valid.
func Pairs(text string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		at := skipSpace(text, 0)
		if text[at] != '{' {
			return
		}
		s := scanner{text: text}
		for text[at] != '}' {
			at = skipSpace(text, at+1)
			if text[at] == '}' {
				return
			}
			keyEnd := stringEnd(text, at)
			start := skipSpace(text, skipSpace(text, keyEnd)+1)
			end := s.scanValue(start, 0)
			if !yield(unquote(text[at:keyEnd]), text[start:end]) {
				return
			}
			at = skipSpace(text, end)
		}
	}
}
