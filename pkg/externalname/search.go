package externalname

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// maxSteps bounds the search. A real ID takes a few steps for each of its bytes.
const maxSteps = 200_000

// reading is one way to read an ID.
type reading struct {
	values Values
	// unchecked counts the settings that it rests on, and that the caller does not know.
	unchecked int
}

// read returns up to two readings for each branch. It reports false if it gave up.
func (t *Template) read(id string, known Values) (readings []reading, complete bool) {
	steps := 0
	for _, b := range t.branches {
		s := search{branch: b, template: t, steps: steps}
		if s.start(id, known) {
			s.match(b.segments, id)
		}
		unchecked := 0
		for _, v := range t.variables {
			if v.IsSetting() && known[v] == "" && b.uses(v) && !slices.Contains(t.unset, v) {
				unchecked++
			}
		}
		for _, values := range s.readings {
			readings = append(readings, reading{values, unchecked})
		}
		steps = s.steps
	}
	return readings, steps <= maxSteps
}

// search reads an ID by one branch.
type search struct {
	branch   branch
	template *Template
	values   Values
	// spelled is false for a value that has been seen only through ToLower or ToUpper.
	spelled  map[Variable]bool
	readings []Values
	steps    int
}

// start takes in what is known, and reports false if that rules the branch out.
func (s *search) start(id string, known Values) bool {
	s.values, s.spelled = make(Values, len(s.template.variables)+1), map[Variable]bool{}
	for _, v := range s.template.whole.variables {
		value := cmp.Or(known[v], s.branch.is[v])
		if value != "" && !s.branch.allows(v, value) {
			return false
		}
		s.values[v], s.spelled[v] = value, value != ""
	}
	if !s.branch.prints(Name) {
		s.values[Name] = id
		if known[Name] != "" && known[Name] != id {
			return false
		}
	}
	return !slices.ContainsFunc(s.template.unset, s.branch.prints)
}

func (s *search) isOver() bool { return len(s.readings) > 1 || s.steps > maxSteps }

// found keeps the values, if they take the branch that they were read by.
func (s *search) found() {
	values := maps.Clone(s.values)
	for v, value := range values {
		if value == "" {
			values[v] = s.branch.standIn(v)
		}
	}
	maps.DeleteFunc(values, func(_ Variable, value string) bool { return value == "" })
	if s.branch.isTakenBy(values) {
		s.readings = append(s.readings, values)
	}
}

func (s *search) match(segments []segment, rest string) {
	s.steps++
	if len(segments) == 0 {
		if rest == "" {
			s.found()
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
