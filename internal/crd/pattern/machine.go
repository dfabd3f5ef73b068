package pattern

import (
	"cmp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/convgen/convgen/internal/support/xslices"
)

// edge stands before a text's first letter and after its last.
const edge rune = -1

// machine runs the program that package regexp would run.
type machine struct {
	*syntax.Prog
	wanted bool
}

// position has the instructions that wait for the next letter.
type position struct {
	matched bool
	waiting []uint32
}

func compile(text string, wanted bool) (machine, error) {
	tree, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		return machine{}, err
	}
	program, err := syntax.Compile(tree.Simplify())
	return machine{program, wanted}, err
}

func (m machine) step(from position, last, letter rune) (to position) {
	if from.matched {
		return from
	}
	seen := make([]bool, len(m.Inst))
	for stack := append([]uint32{uint32(m.Start)}, from.waiting...); len(stack) > 0; {
		at := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if seen[at] {
			continue
		}
		seen[at] = true
		switch inst := &m.Inst[at]; inst.Op {
		case syntax.InstMatch:
			return position{matched: true}
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			stack = append(stack, inst.Out, inst.Arg)
		case syntax.InstNop, syntax.InstCapture:
			stack = append(stack, inst.Out)
		case syntax.InstEmptyWidth:
			if inst.MatchEmptyWidth(last, letter) {
				stack = append(stack, inst.Out)
			}
		default:
			if inst.MatchRune(letter) {
				to.waiting = append(to.waiting, inst.Out)
			}
		}
	}
	to.waiting = xslices.SortedSet(to.waiting)
	return to
}

func (p position) write(key *strings.Builder) {
	if p.matched {
		key.WriteByte(1)
	}
	for _, at := range p.waiting {
		key.Write([]byte{2, byte(at), byte(at >> 8), byte(at >> 16)})
	}
	key.WriteByte(0)
}

// classOf keeps what ^, $ and \b ask about a letter.
func classOf(letter rune) rune {
	switch {
	case syntax.IsWordChar(letter):
		return 'a'
	case letter == '\n':
		return letter
	}
	return '-'
}

// alphabet has one letter for each group that the machines cannot tell apart, the most readable first.
func alphabet(machines []machine) []rune {
	letters := []rune("a0A-. \n")
	var tests []*syntax.Inst
	for _, m := range machines {
		for i := range m.Inst {
			inst := &m.Inst[i]
			isSame := func(t *syntax.Inst) bool { return t.Arg == inst.Arg && slices.Equal(t.Rune, inst.Rune) }
			if len(inst.Rune) > 0 && !slices.ContainsFunc(tests, isSame) {
				tests = append(tests, inst)
			}
		}
	}
	borders := []rune{0, '\n', '0', '9', 'A', 'Z', '_', 'a', 'z', 0xDFFF}
	for _, inst := range tests {
		borders = append(borders, inst.Rune...)
		for other := unicode.SimpleFold(inst.Rune[0]); other != inst.Rune[0]; other = unicode.SimpleFold(other) {
			borders = append(borders, other)
		}
	}
	borders = xslices.SortedSet(xslices.FlatMap(borders, func(r rune) []rune { return []rune{r, r + 1} }))
	slices.SortStableFunc(borders, func(a, b rune) int { return cmp.Compare(oddness(a), oddness(b)) })
	seen := map[string]bool{}
	return xslices.Filter(append(letters, borders...), func(letter rune) bool {
		group := []byte{byte(classOf(letter))}
		for _, inst := range tests {
			group = append(group, 0)
			if inst.MatchRune(letter) {
				group[len(group)-1]++
			}
		}
		isNew := utf8.ValidRune(letter) && !seen[string(group)]
		seen[string(group)] = seen[string(group)] || isNew
		return isNew
	})
}

func oddness(letter rune) int {
	switch {
	case syntax.IsWordChar(letter):
		return 0
	case unicode.IsPrint(letter):
		return 1
	}
	return 2
}
