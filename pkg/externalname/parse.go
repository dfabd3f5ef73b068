package externalname

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The causes of a failure to parse an ID.
var (
	ErrNoMatch       = errors.New("does not fit the template")
	ErrAmbiguous     = errors.New("is ambiguous")
	ErrContradiction = errors.New("contradicts what is set")
)

// Parse returns the value of each variable in an ID. Fixed text matches in any
// case, and values only in their own. The known values are filled in first, so
// the others may hold a separator. As in upjet, the name is the whole ID where
// the template does not have it.
//
// Several branches may give the same ID, one by a parameter and another by a setting or
// by fixed text. Then it takes the one that rests on the fewest settings that are not
// known, and of those the one with the fewest parameters. A variable that is set, and
// that only a condition looks at, gets a value that stands in for its own.
//
// The error wraps [ErrAmbiguous] if the ID can be read in more than one way,
// [ErrContradiction] if it fits only with other values than the known ones, and
// otherwise [ErrNoMatch].
func (t *Template) Parse(id string, known Values) (Values, error) {
	readings, complete := t.read(id, known)
	switch {
	case !complete:
		return nil, fmt.Errorf("the ID %.200q %w: it has too many separators to be read by %q",
			id, ErrAmbiguous, t.text)
	case len(readings) == 0:
		return nil, t.explainMismatch(id, known)
	}
	if a, b := t.rivals(readings); a != nil {
		var open []string
		for _, v := range t.variables {
			if a[v] != b[v] {
				open = append(open, fmt.Sprintf("%s may be %q or %q", v, a[v], b[v]))
			}
		}
		return nil, fmt.Errorf("the ID %q %w: %s", id, ErrAmbiguous, strings.Join(open, ", and "))
	}
	return slices.MinFunc(readings, func(a, b reading) int {
		return cmp.Or(a.unchecked-b.unchecked, a.parameters()-b.parameters())
	}).values, nil
}

func (r reading) parameters() (count int) {
	for v := range r.values {
		if v.Field() != "" {
			count++
		}
	}
	return count
}

// rivals returns two readings that differ in more than which parameters they leave unset, or nil.
func (t *Template) rivals(readings []reading) (a, b Values) {
	if len(readings) == 1 {
		return nil, nil
	}
	fullest := slices.MaxFunc(readings, func(a, b reading) int { return a.parameters() - b.parameters() }).values
	for _, v := range t.variables {
		var first Values
		if !v.IsSetting() {
			first = fullest
		}
		for _, r := range readings {
			switch {
			case r.values[v] == "":
			case first == nil:
				first = r.values
			case first[v] != r.values[v]:
				return first, r.values
			}
		}
	}
	return nil, nil
}

// explainMismatch adds the known values one by one, and blames those that leave no reading.
func (t *Template) explainMismatch(id string, known Values) error {
	readings, _ := t.read(id, nil)
	if len(readings) == 0 {
		if elsewhere, _ := t.whole.read(id, nil); len(elsewhere) > 0 {
			return fmt.Errorf("the ID %q %w: it fits %q only with other values", id, ErrContradiction, t.text)
		}
		return fmt.Errorf("the ID %q %w %q", id, ErrNoMatch, t.text)
	}
	agreed := Values{}
	var blamed []string
	for _, v := range append(t.Variables(), Name) {
		if _, tried := agreed[v]; tried || known[v] == "" {
			continue
		}
		agreed[v] = known[v]
		if narrowed, _ := t.read(id, agreed); len(narrowed) > 0 {
			readings = narrowed
			continue
		}
		agreed[v] = ""
		blamed = append(blamed, fmt.Sprintf("it has %q for %s, which is %q", readings[0].values[v], v, known[v]))
	}
	return fmt.Errorf("the ID %q %w: %s", id, ErrContradiction, strings.Join(blamed, ", and "))
}
