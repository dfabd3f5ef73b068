package constraint

// mostWork bounds a search to a few tenths of a second.
const mostWork = 10_000_000

type search struct{ atoms, work int }

func (s *search) gaveUp() bool { return s.work > mostWork }

// satisfy decides atoms until all the formulas hold, and leaves them so. If that cannot be, it returns the atoms
// that are to blame, by their numbers: deciding any other one the other way would not help.
func (s *search) satisfy(formulas []*formula, goal *formula) (found bool, blamed []bool) {
	var undecided []*formula
	var next choice
	for _, f := range formulas {
		result, c := f.evaluate(yes, &s.work)
		switch {
		case s.gaveUp():
			return false, make([]bool, s.atoms)
		case result == no:
			blamed = make([]bool, s.atoms)
			f.visit(func(a *atom) { blamed[a.number] = a.truth != 0 })
			return false, blamed
		case result == yes:
			continue
		case f == goal && c.open > 1:
			c.open = 2 // after what is forced, and before all else
		case c.open > 1:
			c.open++
		}
		undecided = append(undecided, f)
		if next.atom == nil || c.open < next.open {
			next = c
		}
	}
	if undecided == nil {
		return true, nil
	}
	blamed = make([]bool, s.atoms)
	for _, try := range []truth{next.try, -next.try} {
		found, reasons := s.decide(next.atom, try, undecided, goal)
		if found || !reasons[next.atom.number] {
			return found, reasons
		}
		for number, isReason := range reasons {
			blamed[number] = blamed[number] || isReason && number != next.atom.number
		}
	}
	return false, blamed
}

func (s *search) decide(a *atom, try truth, formulas []*formula, goal *formula) (found bool, blamed []bool) {
	a.truth = try
	if a.test == opaque || a.test == isPresent || a.place.findValue(&s.work) {
		found, blamed = s.satisfy(formulas, goal)
	} else {
		blamed = make([]bool, s.atoms)
		for _, other := range a.place.atoms {
			blamed[other.number] = other.truth != 0
		}
	}
	if !found {
		a.truth = 0
	}
	return found, blamed
}
