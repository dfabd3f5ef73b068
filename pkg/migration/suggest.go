package migration

import (
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd/schema"
)

// suggester finds what the fields that the newer version cannot hold have become. A wrong rule does more harm than
// none, so it names a successor only where each of the two is clearly the other's best match.
type suggester struct {
	pairs []pair
	// The rest is made when the first field asks.
	*fieldSurvey
	// rules has the lost fields that have a successor, and taken has those successors.
	rules map[*surveyed]string
	taken map[*surveyed]bool
	// vacant has the types of the new fields that succeed none, for each block around them.
	vacant map[*surveyed]map[string]bool
}

// rule returns a rule that ends the warning about a lost field, or "" in doubt.
func (s *suggester) rule(field pair) string {
	if len(field.stepPath) == 1 {
		return "" // no rule names all of spec
	}
	if s.fieldSurvey == nil {
		s.fieldSurvey = surveyFields(s.pairs)
		s.chooseSuccessors()
	}
	lost := s.lost[field.stepPath.String()]
	if isWithin(field.stepPath, initPath) { // one short path covers both blocks
		if twin := s.lost[inForProvider(field.stepPath).String()]; twin != nil {
			lost = twin
		}
	}
	value := lost
	if lost.value != nil {
		value = lost.value
	}
	switch rule := s.rules[value]; {
	case rule != "" && (value == lost || referenceFollows(lost, value.best.other)):
		return rule
	case rule == "" && s.hasNoSuccessor(value):
		return "- drop: " + rulePath(value.oldPath)
	}
	return ""
}

func (s *suggester) chooseSuccessors() {
	s.rules, s.taken, s.vacant = map[*surveyed]string{}, map[*surveyed]bool{}, map[*surveyed]map[string]bool{}
	for _, source := range s.sources {
		for _, target := range s.candidates(source) {
			score := likeness(source, target)
			source.consider(target, score)
			target.consider(source, score)
			source.isEchoed = source.isEchoed || echoes(source, target)
		}
	}
	chosen := slices.DeleteFunc(slices.Clone(s.sources), func(source *surveyed) bool {
		return !source.isSure() || !source.best.other.isSure() || source.best.other.best.other != source
	})
	for _, source := range chosen {
		s.taken[source.best.other] = true
	}
	for _, source := range chosen {
		// A block's rule must come before those for what enters it, and they are pasted in any order.
		if target := source.best.other; !s.isInTakenBlock(target) && s.hasRequiredBeside(target) {
			s.rules[source] = s.ruleBetween(source, target)
		}
	}
	for _, target := range s.targets {
		if target.isNew && !s.taken[target] && !s.isInTakenBlock(target) {
			s.noteVacant(target)
		}
	}
}

func (s *suggester) noteVacant(target *surveyed) {
	family := typeFamily(target.node)
	if target.node.Props.Description == "" {
		family = anyFamily
	}
	for block := target.home; block != nil; block = block.parent {
		if s.vacant[block] == nil {
			s.vacant[block] = map[string]bool{}
		}
		s.vacant[block][family] = true
	}
}

func (s *suggester) isInTakenBlock(target *surveyed) bool {
	return target.parent != nil && (s.taken[target.parent] || s.isInTakenBlock(target.parent))
}

// hasRequiredBeside is false if a value would make a new block that lacks a required field.
func (s *suggester) hasRequiredBeside(target *surveyed) bool {
	block := target.parent
	if block == nil || !block.isNew {
		return true
	}
	return s.hasRequiredBeside(block) && !slices.ContainsFunc(block.node.Props.Required, func(name string) bool {
		at, found := slices.BinarySearchFunc(block.children, name, func(field *surveyed, name string) int {
			return strings.Compare(lastName(field.stepPath), name)
		})
		return found && block.children[at] != target && !s.taken[block.children[at]] &&
			block.children[at].node.Props.Default == nil
	})
}

// hasNoSuccessor is true if nothing resembles the field or a part of it, and its block has no new field that it
// could have become under quite another name, as public becomes private.
func (s *suggester) hasNoSuccessor(lost *surveyed) bool {
	vacant := s.vacant[lost.home]
	isOpen := vacant[anyFamily] || vacant[typeFamily(lost.node)] || len(vacant) > 0 && lost.node.Props.Description == ""
	pointsElsewhere := lost.text.Has("instead") || namedSuccessor.MatchString(lost.node.Props.Description)
	return !isOpen && !pointsElsewhere && !lost.isRetyped && !lost.isEchoed && !lost.resembles(possibleLikeness)
}

// referenceFollows is true if the rule for a value takes this reference of it along.
func referenceFollows(reference, target *surveyed) bool {
	return slices.ContainsFunc(target.references, func(name string) bool {
		return schema.IsSelector(name) == schema.IsSelector(lastName(reference.stepPath))
	})
}
