package externalname

import (
	"maps"
	"slices"
)

// branch is one way through a template's ifs. Any values take exactly one.
type branch struct {
	segments []segment
	// is has the values that the conditions ask for, and isNot those that they rule out. "" is no value.
	is    Values
	isNot map[Variable][]string
}

// segment is fixed text, or else a variable.
type segment struct {
	fixed    string
	variable Variable
	recase   func(string) string // nil keeps the case
}

func (b branch) allows(v Variable, value string) bool {
	if want, isFixed := b.is[v]; isFixed {
		return value == want
	}
	return !slices.Contains(b.isNot[v], value)
}

// isTakenBy takes a variable without a value as unset.
func (b branch) isTakenBy(values Values) bool {
	for v := range b.is {
		if !b.allows(v, values[v]) {
			return false
		}
	}
	for v := range b.isNot {
		if !b.allows(v, values[v]) {
			return false
		}
	}
	return true
}

// split returns the branch where a variable has a value, and where it has not. Either may be impossible.
func (b branch) split(v Variable, value string) (equal, other []branch) {
	if !b.allows(v, value) {
		return nil, []branch{b}
	}
	if _, isFixed := b.is[v]; isFixed {
		return []branch{b}, nil
	}
	yes, no := b, b
	yes.is, no.isNot = Values{v: value}, map[Variable][]string{}
	maps.Copy(yes.is, b.is)
	maps.Copy(no.isNot, b.isNot)
	no.isNot[v] = append(slices.Clip(b.isNot[v]), value)
	return []branch{yes}, []branch{no}
}

func (b branch) tests(v Variable) bool {
	_, isFixed := b.is[v]
	return isFixed || b.isNot[v] != nil
}

func (b branch) prints(v Variable) bool {
	return slices.ContainsFunc(b.segments, func(s segment) bool { return s.variable == v })
}

func (b branch) uses(v Variable) bool { return b.prints(v) || b.tests(v) }

// spells reports whether an ID of this branch tells a variable's very text.
func (b branch) spells(v Variable) bool {
	return b.is[v] != "" ||
		slices.ContainsFunc(b.segments, func(s segment) bool { return s.variable == v && s.recase == nil })
}

// standIn returns a value that takes the branch, for a variable that the ID does not hold.
func (b branch) standIn(v Variable) string {
	if b.allows(v, "") {
		return ""
	}
	value := "true"
	for !b.allows(v, value) {
		value += "!"
	}
	return value
}
