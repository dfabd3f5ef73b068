package releases

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/support/xslices"
)

// way leads from a release to the target.
type way struct {
	*release
	next *way // nil at the target
	// risks counts its obstacles, none of which forbids it.
	risks, installs int
}

// search finds the way with the fewest risks, and then the fewest stops. Of those it takes the one whose
// first stop is the newest, then the second, and so on.
//
// A later release may take a version back, and a patch of an older line comes before releases that had
// the version first. So one release says nothing of its neighbours, and bisecting could miss the only way.
// The search reads them newest first instead, until it has a way that no release could shorten.
type search struct {
	installed, target *release
	// known are the ways from the releases that were read, the newest first.
	known []*way
	best  *way
}

func newSearch(installed, target *release) *search {
	s := &search{installed: installed, target: target, known: []*way{{release: target}}}
	s.best = s.from(installed)
	return s
}

// add takes a release that is older than all before it.
func (s *search) add(r *release) {
	if w := s.from(r); w != nil {
		s.known = append(s.known, w)
		s.best = better(s.best, s.step(s.installed, w))
	}
}

// from returns the best way through the known releases, or nil.
func (s *search) from(r *release) (best *way) {
	for _, next := range s.known {
		best = better(best, s.step(r, next))
	}
	return best
}

func (s *search) step(r *release, next *way) *way {
	found := obstacles(r, next.release, s.target)
	if slices.ContainsFunc(found, obstacle.forbids) {
		return nil
	}
	return &way{release: r, next: next, risks: next.risks + len(found), installs: next.installs + 1}
}

// better returns the first of two that are as good.
func better(a, b *way) *way {
	if a == nil || b != nil && cmp.Or(cmp.Compare(b.risks, a.risks), cmp.Compare(b.installs, a.installs)) < 0 {
		return b
	}
	return a
}

// isDone reports whether no further release could give a better way.
func (s *search) isDone() bool {
	if s.best == nil || s.best.risks > 0 {
		return false
	}
	// A single stop stores a version that is served both before and after it.
	fewest := 1
	for name, old := range s.installed.kinds {
		next, stays := s.target.kinds[name]
		if stays && !slices.ContainsFunc(old.versions, func(v string) bool { return old.serves(v) && next.serves(v) }) {
			fewest = 2
		}
	}
	return s.best.installs-1 <= fewest
}

func (s *search) stops() (stops []Stop, _ error) {
	if s.best == nil {
		return nil, fmt.Errorf("%w from %s: %s, and no older release leads to %s; "+
			"ask the provider for a release that converts from that version",
			ErrNoWay, s.installed.reference, s.blockers(), s.target.reference)
	}
	for before := s.best; before.next.next != nil; before = before.next {
		stop, after := before.next.release, before.next.next.release
		reason := describe(obstacles(before.release, after, s.target), func(o obstacle, kinds string) string {
			return o.remedy(kinds, stop, after)
		})
		stops = append(stops, Stop{
			Reference: stop.reference,
			Reason:    cmp.Or(reason, problems(obstacles(before.release, after, s.target), after)),
			Warning:   problems(obstacles(before.release, stop, s.target), stop),
		})
	}
	return stops, nil
}

// blockers says what forbids the step to the oldest release that does lead to the target.
func (s *search) blockers() string {
	oldest := s.known[len(s.known)-1].release
	return problems(xslices.Filter(obstacles(s.installed, oldest, s.target), obstacle.forbids), oldest)
}

func problems(found []obstacle, to *release) string {
	return describe(found, func(o obstacle, kinds string) string { return o.problem(kinds, to) })
}
