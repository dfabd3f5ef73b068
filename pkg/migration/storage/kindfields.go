package storage

import (
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/support/xslices"
)

// kindField is a kind's key in a text.
type kindField struct {
	offset int
	// value is "" if it is computed.
	value string
	// dotted says that the key ends a path, as in spec.providerConfigRef.kind.
	dotted bool
}

type kindFields []kindField

func kindsIn(text string) (all kindFields) {
	for _, match := range kindKey.FindAllStringSubmatchIndex(text, -1) {
		field := kindField{offset: match[0], dotted: strings.HasSuffix(text[:match[0]], ".")}
		if match[2] >= 0 {
			field.value = strings.Trim(text[match[2]:match[3]], `"'`)
		}
		all = append(all, field)
	}
	return all
}

func (all kindFields) has(value string) bool {
	return slices.ContainsFunc(all, func(k kindField) bool { return k.value == value })
}

func (all kindFields) beside(text string, key int) kindFields {
	return xslices.Filter(all, func(k kindField) bool {
		return !k.dotted && areNeighbours(text, min(key, k.offset), max(key, k.offset))
	})
}

// withoutVersion returns those with no apiVersion beside them, which may be another branch of any object's kind.
func (all kindFields) withoutVersion(text string) kindFields {
	for _, key := range versionKey.FindAllStringIndex(text, -1) {
		paired := all.beside(text, key[0])
		all = xslices.Filter(all, func(k kindField) bool { return !slices.Contains(paired, k) })
	}
	return all
}

func lineBefore(text string, offset int) string {
	return text[strings.LastIndexByte(text[:offset], '\n')+1 : offset]
}

// keyOf returns the offset of the apiVersion key before a value on its line, or else the value's own.
func keyOf(text string, value int) int {
	line := lineBefore(text, value)
	if at := strings.LastIndex(line, "apiVersion"); at >= 0 {
		return value - len(line) + at
	}
	return value
}

// areNeighbours reports whether two keys are in one object, and on one line or on two that follow each other.
func areNeighbours(text string, first, second int) bool {
	depth, breaks := 0, 0
	for _, c := range []byte(text[first:second]) {
		switch c {
		case '{', '[', '(':
			depth++
		case '}', ']', ')':
			depth--
		case '\n':
			breaks++
		}
		if depth < 0 || breaks > 1 {
			return false
		}
	}
	if depth > 0 || breaks == 0 {
		return depth == 0
	}
	above, below := lineBefore(text, first), lineBefore(text, second)
	return strings.Trim(below, " \t\"'") == "" && (len(above) == len(below) || strings.Contains(above, "{"))
}
