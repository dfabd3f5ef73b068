package constraint

import (
	"fmt"
	"math"
	"regexp"
	"unicode/utf8"

	"k8s.io/kube-openapi/pkg/validation/strfmt"
)

// kinds is a set of JSON's types. A number is whole or a fraction.
type kinds uint8

const (
	text kinds = 1 << iota
	whole
	fraction
	boolean
	object
	list
	null

	number   = whole | fraction
	anything = text | number | boolean | object | list
)

// sample is a value. Of a list or an object it has only the size, as its number.
type sample struct {
	kind   kinds
	text   string
	number float64
}

type test uint8

// A test is false for a value of a type that it does not apply to.
const (
	opaque test = iota
	isPresent
	isKind
	equals
	isBelow
	isAbove
	isMultiple
	hasSize // at least
	matches
	hasFormat
)

// condition is a test of the value at a place. An opaque one has no place, and only its text names it.
type condition struct {
	test    test
	operand sample
	place   *place
}

type atom struct {
	condition
	regexp *regexp.Regexp

	number int
	truth  truth
}

func (p *problem) atom(c condition) *formula {
	if p.atoms[c] == nil {
		p.atoms[c] = &atom{condition: c, number: len(p.atoms)}
		if c.test > isPresent {
			c.place.atoms = append(c.place.atoms, p.atoms[c])
		}
	}
	return &formula{atom: p.atoms[c]}
}

func (p *problem) opaque(name ...any) *formula {
	return p.atom(condition{test: opaque, operand: sample{text: fmt.Sprintln(name...)}})
}

func (p *problem) is(at *place, wanted kinds) *formula {
	if at.kinds&wanted == 0 || at.kinds&^wanted == 0 {
		return constant(at.kinds&wanted != 0)
	}
	return p.atom(condition{test: isKind, operand: sample{kind: wanted}, place: at})
}

func (p *problem) compare(at *place, t test, operand float64) *formula {
	return p.atom(condition{test: t, operand: sample{number: operand}, place: at})
}

func (p *problem) hasSize(at *place, least float64) *formula {
	if least <= 0 {
		return always
	}
	if least > 1 {
		p.hasSize(at, 1) // the atom that says whether it has an item
	}
	at.item(p)
	return p.compare(at, hasSize, least)
}

// equals takes what JSON decodes to, with every number as a float64.
func (p *problem) equals(at *place, value any) *formula {
	var operand sample
	switch value := value.(type) {
	case nil:
		return never // an enum refuses null, even if it lists it
	case string:
		operand = sample{kind: text, text: value}
	case bool:
		operand = sample{kind: boolean, text: fmt.Sprint(value)}
	case float64:
		operand = numberSample(value)
	}
	if operand.kind == 0 || math.Abs(operand.number) >= exact {
		return p.opaque(at.name, "equals", fmt.Sprintf("%#v", value))
	}
	return p.atom(condition{test: equals, operand: operand, place: at})
}

func (p *problem) matches(at *place, pattern string) *formula {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return p.opaque(at.name, "matches", pattern)
	}
	f := p.atom(condition{test: matches, operand: sample{text: pattern}, place: at})
	f.atom.regexp = compiled
	return f
}

func numberSample(value float64) sample {
	if value == math.Trunc(value) {
		return sample{kind: whole, number: value}
	}
	return sample{kind: fraction, number: value}
}

func (a *atom) holdsFor(value sample) bool {
	isNumber, isText := value.kind&number != 0, value.kind == text
	switch a.test {
	case isKind:
		return value.kind&a.operand.kind != 0
	case equals:
		return value == a.operand
	case isBelow:
		return isNumber && value.number < a.operand.number
	case isAbove:
		return isNumber && value.number > a.operand.number
	case isMultiple:
		return isNumber && math.Mod(value.number, a.operand.number) == 0
	case hasSize:
		return isText && float64(utf8.RuneCountInString(value.text)) >= a.operand.number ||
			value.kind&(list|object) != 0 && value.number >= a.operand.number
	case matches:
		return isText && a.regexp.MatchString(value.text)
	default:
		return isText && strfmt.Default.Validates(a.operand.text, value.text)
	}
}
