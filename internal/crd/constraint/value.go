package constraint

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd/pattern"
)

// exact is where a float64 stops holding every whole number.
const exact = 1 << 53

// findValue gives a place a value for which its atoms are as decided. It is false only if there is none.
func (at *place) findValue(work *int) bool {
	if at.fits(at.value) {
		return true
	}
	unsure := kinds(0)
	for kind := text; kind <= null; kind <<= 1 {
		if at.kinds&kind == 0 {
			continue
		}
		candidates, areAll := at.candidates(kind, work)
		if found := slices.IndexFunc(candidates, at.fits); found >= 0 {
			at.value = candidates[found]
			return true
		}
		if !areAll && unsure == 0 {
			unsure, at.value = kind, sample{kind: kind}
		}
	}
	return unsure != 0
}

func (at *place) fits(value sample) bool {
	isWrong := func(a *atom) bool { return a.truth != 0 && a.holdsFor(value) != (a.truth == yes) }
	return at.kinds&value.kind != 0 && !slices.ContainsFunc(at.atoms, isWrong)
}

// appliesTo has the types for which a test can hold.
var appliesTo = map[test]kinds{
	isBelow: number, isAbove: number, isMultiple: whole, hasSize: text | list | object, matches: text, hasFormat: text,
}

// candidates returns values of one type. areAll says that if none of them fits, no value of that type does.
func (at *place) candidates(kind kinds, work *int) (values []sample, areAll bool) {
	for _, a := range at.atoms {
		switch {
		case a.test == equals && a.truth == yes:
			return []sample{a.operand}, true
		case a.test == isKind && a.truth != 0 && (a.operand.kind&kind != 0) != (a.truth == yes),
			a.test != isKind && a.truth == yes && appliesTo[a.test]&kind == 0:
			return nil, true
		}
	}
	switch kind {
	case text:
		return at.texts(work)
	case whole, fraction:
		return at.numbers(kind)
	case boolean:
		return []sample{{kind: kind, text: "true"}, {kind: kind, text: "false"}}, true
	case null:
		return []sample{{kind: kind}}, true
	}
	least, _ := at.sizes()
	return []sample{{kind: kind, number: least}}, true
}

func (at *place) sizes() (least, most float64) {
	most = exact
	for _, a := range at.atoms {
		if a.test == hasSize && a.truth == yes {
			least = max(least, a.operand.number)
		} else if a.test == hasSize && a.truth == no {
			most = min(most, a.operand.number-1)
		}
	}
	return least, most
}

func (at *place) texts(work *int) (values []sample, areAll bool) {
	const searchWork = 20_000
	least, most := at.sizes()
	if least > min(most, MostLetters) {
		return nil, least > most
	}
	query := pattern.Query{Shortest: int(least), Longest: int(min(most, math.MaxInt32))}
	texts, others := []string{strings.Repeat("a", max(int(least), 1))}, []string(nil)
	for _, a := range at.atoms {
		switch {
		case a.test == hasFormat && a.truth != 0:
			texts = append(texts, formatTexts...)
		case a.test == equals && a.truth == no && a.operand.kind == text:
			others = append(others, regexp.QuoteMeta(a.operand.text))
		case a.test == matches && a.truth == yes:
			query.Matches = append(query.Matches, a.operand.text)
		case a.test == matches && a.truth == no:
			query.Fails = append(query.Fails, a.operand.text)
		}
	}
	for _, each := range append(texts, "b") {
		values = append(values, sample{kind: text, text: each})
	}
	if slices.ContainsFunc(values, at.fits) {
		return values, false
	}
	if others != nil {
		query.Fails = append(query.Fails, "^(?:"+strings.Join(others, "|")+")$")
	}
	*work += searchWork
	found, err := pattern.Find(query)
	return []sample{{kind: text, text: found}}, errors.Is(err, pattern.ErrNone)
}

// numbers counts from the small ones in both directions, past every number that the atoms can exclude.
func (at *place) numbers(kind kinds) (values []sample, areAll bool) {
	low, high, step := math.Inf(-1), math.Inf(1), 1.0
	for _, a := range at.atoms {
		switch operand := a.operand.number; {
		case a.test == isBelow && a.truth == yes, a.test == isAbove && a.truth == no:
			high = min(high, operand)
		case a.test == isBelow && a.truth == no, a.test == isAbove && a.truth == yes:
			low = max(low, operand)
		case a.test == isMultiple && a.truth == yes:
			step *= operand / greatestDivisor(step, operand)
		}
	}
	isNoMultiple := func(a *atom) bool {
		return a.test == isMultiple && a.truth == no && math.Mod(step, a.operand.number) == 0
	}
	if low > high || kind == whole && slices.ContainsFunc(at.atoms, isNoMultiple) {
		return nil, true
	}
	count := float64(len(at.atoms) + 16)
	start := math.Round(min(max(1, low), high)/step) * step
	if kind == fraction {
		start, step = min(max(0.5, low), high), min(0.5, (high-low)/4)
	}
	if math.Abs(start)+count*step >= exact {
		return nil, false
	}
	for i := 0.0; i <= count; i++ {
		values = append(values, numberSample(start+i*step), numberSample(start-i*step))
	}
	return values, low == high || kind == whole && start-count*step <= low && high <= start+count*step
}

func greatestDivisor(a, b float64) float64 {
	for b != 0 {
		a, b = b, math.Mod(a, b)
	}
	return a
}
