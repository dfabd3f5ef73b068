package migration

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/support/words"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// Names and descriptions each add up to 1 to a likeness, so neither is enough alone.
const (
	sureLikeness     = 1.1
	possibleLikeness = 0.6
	// clearLead is how far the best match must be ahead of the next.
	clearLead = 0.15
)

// rivalry is a field's best match in the other version, and the likeness of the next best.
type rivalry struct {
	best struct {
		other *surveyed
		score float64
	}
	second float64
	// isEchoed is [echoes] for any target.
	isEchoed bool
}

func (r *rivalry) consider(other *surveyed, score float64) {
	r.second = max(r.second, min(score, r.best.score))
	if score > r.best.score {
		r.best.other, r.best.score = other, score
	}
}

func (r *rivalry) isSure() bool {
	return r.best.score >= sureLikeness && r.best.score-r.second >= clearLead
}

// resembles is true if something is that much like the field, or if a part of it surely lives on.
func (f *surveyed) resembles(score float64) bool {
	return f.best.score >= score ||
		slices.ContainsFunc(f.children, func(child *surveyed) bool { return child.resembles(sureLikeness) })
}

// likeness weighs the signs that a source has become a target.
func likeness(source, target *surveyed) float64 {
	left, entered := wayBetween(source.stepPath, target.stepPath)
	lacking, added := nameDifference(source, target)
	if slices.Equal(source.stepPath, target.stepPath) && pairsBetween(source.node, target.node) != "" {
		return math.Inf(1) // the same name and the same content
	}
	score := 1 - (share(lacking, source.name)+share(added, target.name))/2 + textLikeness(source, target)
	if len(source.members) > 0 || len(target.members) > 0 {
		score += blockLikeness(source, target)
	}
	values := source.node.Element().EnumValues()
	if len(values) > 1 && slices.Equal(values, target.node.Element().EnumValues()) {
		score += 0.3
	}
	if isToldToUse(source, target) {
		score += 0.6
	} else if !target.isNew { // the two stood side by side, so they may well mean two things
		score -= 0.2
	}
	// Each block that the value would leave makes it less likely, and so does each that it enters and that is not new.
	shared := len(target.stepPath.Names()) - 1 - len(entered)
	return score - 0.2*float64(len(left)) - 0.1*float64(max(0, len(target.home.pathOrNil().Names())-shared))
}

func share(part, whole words.Set) float64 { return float64(len(part)) / float64(max(1, len(whole))) }

// wayBetween returns the names of the blocks that a value leaves and enters.
func wayBetween(from, to fieldpath.Path) (left, entered fieldpath.Path) {
	from, to = from.Names(), to.Names()
	shared := sharedNames(from, to)
	return parentOf(from)[shared:], parentOf(to)[shared:]
}

// nameDifference returns the words that only the source's name has, and only the target's. The blocks on the way
// count, so rolloutAfter and rollout.after do not differ.
func nameDifference(source, target *surveyed) (lacking, added words.Set) {
	left, entered := wayBetween(source.stepPath, target.stepPath)
	lacking = source.name.Unlike(target.name).Unlike(words.Of(entered.String()))
	added = target.name.Unlike(source.name).Unlike(words.Of(left.String()))
	if durationUnit(source, target) != "" {
		return lacking.Without(timeWords), added.Without(timeWords)
	}
	return lacking, added
}

// echoes is true if the way to a new field has all of a name of several words, however far off it is.
func echoes(source, target *surveyed) bool {
	lacking, _ := nameDifference(source, target)
	return target.isNew && len(source.name.Telling()) > 1 && lacking.Telling() == nil
}

// textLikeness compares descriptions without the names, which they often start with.
func textLikeness(source, target *surveyed) float64 {
	a, b := source.text, target.text
	if target.isNew {
		names := source.name.With(target.name)
		a, b = a.Without(names), b.Without(names)
	}
	switch {
	case len(a) > 0 && len(b) > 0:
		// One may have gained a paragraph. A few words are alike by chance, or by copy and paste.
		within := float64(a.Shared(b)) / float64(max(4, min(len(a), len(b))))
		return (a.Overlap(b) + within) / 2
	case source.parent == target.parent:
		return 0.4
	case len(source.name) > 1 || len(source.members) > 0:
		return 0.3
	}
	return 0 // many a block has a name or a type
}

// blockLikeness is above 0 for blocks with mostly the same fields, and below for those with few.
func blockLikeness(source, target *surveyed) float64 {
	score := 0.8*source.members.Overlap(target.members) - 0.3
	if len(source.members) >= 4 && slices.Equal(source.members, target.members) {
		score += 0.3
	}
	return score
}

// namedSuccessor finds where a description says what to use in the field's place.
var namedSuccessor = regexp.MustCompile(
	`(?is)deprecated.*?\b(?:use|in favou?r of|replaced (?:by|with)|renamed to|moved to)\s+(?:the\s+)?\W*([\w.]*\w)`)

func isToldToUse(source, target *surveyed) bool {
	if !source.text.Has("deprecat") {
		return false
	}
	match := namedSuccessor.FindStringSubmatch(source.node.Props.Description)
	return match != nil && slices.Equal(words.Of(match[1][strings.LastIndex(match[1], ".")+1:]), target.name)
}
