// Package pattern finds a text that some patterns match and others do not, or shows that there is none.
// As in a schema, a pattern is in Go's syntax, and matches anywhere in a text unless it is anchored.
package pattern

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/utils/lru"
)

// Query describes a text. Lengths count code points.
type Query struct {
	Matches, Fails    []string
	Shortest, Longest int
}

// ErrNone says that no text fits. Any other error means that Find cannot tell.
var ErrNone = errors.New("no text fits")

var errTooHard = errors.New("the patterns have too many states")

const (
	mostStates = 5_000
	mostVisits = 300_000
)

// state is where all the patterns are after some text.
type state struct {
	machines []position
	last     rune
	next     []*state
}

type visit struct {
	*state
	length int
	from   *visit
	by     rune
}

type search struct {
	machines []machine
	alphabet []rune
	states   map[string]*state
}

type answer struct {
	text string
	err  error
}

// A CRD has the same few patterns in many fields.
var answers = lru.New(1024)

// Find returns one of the shortest texts that fit.
func Find(q Query) (string, error) {
	key := fmt.Sprintf("%#v", q)
	if known, ok := answers.Get(key); ok {
		return known.(answer).text, known.(answer).err
	}
	text, err := find(q)
	answers.Add(key, answer{text, err})
	return text, err
}

func find(q Query) (string, error) {
	s := &search{states: map[string]*state{}}
	for i, text := range slices.Concat(q.Matches, q.Fails) {
		m, err := compile(text, i < len(q.Matches))
		if err != nil {
			return "", err
		}
		s.machines = append(s.machines, m)
	}
	s.alphabet = alphabet(s.machines)
	type progress struct {
		*state
		length int
	}
	seen := map[progress]bool{}
	queue := []*visit{{state: &state{machines: make([]position, len(s.machines)), last: edge}}}
	for ; len(queue) > 0 && queue[0].length <= q.Longest; queue = queue[1:] {
		v := queue[0]
		if v.length >= q.Shortest && s.fits(v.state) {
			return v.text(), nil
		}
		if len(s.states) > mostStates || len(seen) > mostVisits {
			return "", errTooHard
		}
		for i, next := range s.successors(v.state) {
			// Once a text is long enough, its length no longer sets it apart.
			key := progress{next, min(v.length+1, q.Shortest)}
			if next != nil && !seen[key] {
				queue, seen[key] = append(queue, &visit{next, v.length + 1, v, s.alphabet[i]}), true
			}
		}
	}
	return "", ErrNone
}

func (s *search) fits(at *state) bool {
	for i, m := range s.machines {
		if m.step(at.machines[i], at.last, edge).matched != m.wanted {
			return false
		}
	}
	return true
}

// successors has a state for each letter of the alphabet, or nil where a pattern that must fail has matched.
func (s *search) successors(from *state) []*state {
	for _, letter := range s.alphabet[len(from.next):] {
		next := &state{last: classOf(letter)}
		var key strings.Builder
		key.WriteRune(next.last)
		for i, m := range s.machines {
			at := m.step(from.machines[i], from.last, letter)
			if at.matched && !m.wanted {
				next = nil
				break
			}
			next.machines = append(next.machines, at)
			at.write(&key)
		}
		if next != nil && s.states[key.String()] == nil {
			s.states[key.String()] = next
		} else if next != nil {
			next = s.states[key.String()]
		}
		from.next = append(from.next, next)
	}
	return from.next
}

func (v *visit) text() string {
	letters := make([]rune, v.length)
	for ; v.from != nil; v = v.from {
		letters[v.length-1] = v.by
	}
	return string(letters)
}
