package externalname

import (
	"errors"
	"fmt"
	"maps"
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
// The error wraps [ErrAmbiguous] if the ID can be read in more than one way,
// [ErrContradiction] if it fits only with other values than the known ones, and
// otherwise [ErrNoMatch].
func (t *Template) Parse(id string, known Values) (Values, error) {
	readings, complete := t.read(id, known)
	switch {
	case !complete:
		return nil, fmt.Errorf("the ID %.200q %w: it has too many separators to be read by %q",
			id, ErrAmbiguous, t.text)
	case len(readings) == 1:
		return readings[0], nil
	case len(readings) == 0:
		return nil, t.explainMismatch(id, known)
	}
	var open []string
	for _, v := range t.variables {
		if readings[0][v] != readings[1][v] {
			open = append(open, fmt.Sprintf("%s may be %q or %q", v, readings[0][v], readings[1][v]))
		}
	}
	return nil, fmt.Errorf("the ID %q %w: %s", id, ErrAmbiguous, strings.Join(open, ", and "))
}

// explainMismatch adds the known values one by one, and blames those that leave no reading.
func (t *Template) explainMismatch(id string, known Values) error {
	readings, _ := t.read(id, nil)
	if len(readings) == 0 {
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
		blamed = append(blamed, fmt.Sprintf("it has %q for %s, which is %q", readings[0][v], v, known[v]))
	}
	return fmt.Errorf("the ID %q %w: %s", id, ErrContradiction, strings.Join(blamed, ", and "))
}

// maxSteps bounds the search. A real ID takes a few steps for each of its bytes.
const maxSteps = 200_000

// read returns up to two readings. It reports false if it gave up.
func (t *Template) read(id string, known Values) (readings []Values, complete bool) {
	s := search{values: make(Values, len(t.variables)+1), spelled: map[Variable]bool{}}
	for _, v := range t.variables {
		s.values[v], s.spelled[v] = known[v], known[v] != ""
	}
	if !t.KeepsCase(Name) {
		s.values[Name] = id
		if known[Name] != "" && known[Name] != id {
			return nil, true
		}
	}
	s.match(t.segments, id)
	return s.readings, s.steps <= maxSteps
}

type search struct {
	values Values
	// spelled is false for a value that has been seen only through ToLower or ToUpper.
	spelled  map[Variable]bool
	readings []Values
	steps    int
}

func (s *search) isOver() bool { return len(s.readings) > 1 || s.steps > maxSteps }

func (s *search) match(segments []segment, rest string) {
	s.steps++
	if len(segments) == 0 {
		if rest == "" {
			s.readings = append(s.readings, maps.Clone(s.values))
		}
		return
	}
	first, v := segments[0], segments[0].variable
	switch value := s.values[v]; {
	case v == "":
		s.skip(first.fixed, segments, rest)
	case value == "":
		s.guess(segments, rest)
	case first.recase != nil:
		s.skip(first.recase(value), segments, rest)
	case s.spelled[v]:
		if after, ok := strings.CutPrefix(rest, value); ok {
			s.match(segments[1:], after)
		}
	case len(rest) >= len(value):
		s.values[v], s.spelled[v] = rest[:len(value)], true
		s.skip(value, segments, rest)
		s.values[v], s.spelled[v] = value, false
	}
}

// skip goes on after the first segment, if the rest starts with its text in any case.
func (s *search) skip(text string, segments []segment, rest string) {
	if len(rest) >= len(text) && strings.EqualFold(rest[:len(text)], text) {
		s.match(segments[1:], rest[len(text):])
	}
}

// guess tries each length for the first segment's variable.
func (s *search) guess(segments []segment, rest string) {
	v := segments[0].variable
	s.spelled[v] = segments[0].recase == nil
	for end := 1; end <= len(rest) && !s.isOver(); end++ {
		if len(segments) == 1 {
			end = len(rest)
		}
		s.values[v] = rest[:end]
		s.match(segments[1:], rest[end:])
	}
	s.values[v] = ""
}
