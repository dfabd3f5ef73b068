package constraint

// formula is a condition on one value, or says that at least some of its parts hold.
type formula struct {
	atom    *atom
	least   int
	parts   []*formula
	negated bool
}

var always, never = &formula{}, &formula{least: 1}

func constant(holds bool) *formula {
	if holds {
		return always
	}
	return never
}

func atLeast(least int, parts ...*formula) *formula {
	f := &formula{least: least}
	for _, part := range parts {
		if part == always {
			f.least--
		} else if part != never {
			f.parts = append(f.parts, part)
		}
	}
	switch {
	case f.least <= 0 || f.least > len(f.parts):
		return constant(f.least <= 0)
	case len(f.parts) == 1:
		return f.parts[0]
	}
	return f
}

func and(parts ...*formula) *formula { return atLeast(len(parts), parts...) }

func or(parts ...*formula) *formula { return atLeast(1, parts...) }

func implies(a, b *formula) *formula { return or(not(a), b) }

func not(f *formula) *formula {
	if f == always || f == never {
		return constant(f == never)
	}
	negated := *f
	negated.negated = !f.negated
	return &negated
}

// truth is 0 until it is known.
type truth int8

const yes, no truth = 1, -1

// choice is the atom to decide next, with the truth to try first. open counts the undecided ones.
type choice struct {
	atom *atom
	try  truth
	open int
}

// evaluate goes by the atoms that are decided. The choice is one that would help to make it come out as wanted.
func (f *formula) evaluate(wanted truth, work *int) (truth, choice) {
	*work++
	sign := yes
	if f.negated {
		sign = no
	}
	if f.atom != nil {
		return f.atom.truth * sign, choice{f.atom, wanted * sign, 1}
	}
	var best choice
	held, possible, open := 0, len(f.parts), 0
	for _, part := range f.parts {
		if *work > mostWork {
			break
		}
		switch result, c := part.evaluate(wanted*sign, work); {
		case result == yes:
			held++
		case result == no:
			possible--
		case best.atom == nil || c.atom != nil && best.atom.test == opaque && c.atom.test != opaque:
			best, open = c, open+c.open // a value can be built for all but an opaque atom
		default:
			open += c.open
		}
	}
	switch best.open = open; {
	case held >= f.least:
		return sign, choice{}
	case possible < f.least:
		return -sign, choice{}
	}
	return 0, best
}

func (f *formula) visit(each func(*atom)) {
	if f.atom != nil {
		each(f.atom)
	}
	for _, part := range f.parts {
		part.visit(each)
	}
}
