package migration

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// suggester finds what removed fields may have become. It indexes a block when one of its fields asks.
type suggester struct {
	pairs []pair
	// byBlock has a block's own pair and its fields', by the block's step path.
	byBlock map[string][]*pair
	blocks  map[string]*suggestedBlock
}

type suggestedBlock struct {
	*pair
	removed map[string]*pair
	// The fields that a value can move to.
	byName, byEnding []*pair
	byDescription    map[string][]*pair
}

func (s *suggester) blockOf(field pair) *suggestedBlock {
	if s.byBlock == nil {
		s.byBlock, s.blocks = map[string][]*pair{}, map[string]*suggestedBlock{}
		for i, each := range s.pairs {
			block := each.stepPath
			if each.relation != sameBlock {
				block = parentOf(block)
			}
			s.byBlock[block.String()] = append(s.byBlock[block.String()], &s.pairs[i])
		}
	}
	path := parentOf(field.stepPath).String()
	if s.blocks[path] == nil {
		s.blocks[path] = newSuggestedBlock(s.byBlock[path])
	}
	return s.blocks[path]
}

func newSuggestedBlock(pairs []*pair) *suggestedBlock {
	b := &suggestedBlock{pair: new(pair), removed: map[string]*pair{}}
	for _, each := range pairs {
		switch name := each.name(); {
		case each.relation == sameBlock:
			b.pair = each // it comes before its fields
		case each.relation == onlyOld:
			b.removed[name] = each
		case b.next.ValueOf(name) == name:
			b.byName = append(b.byName, each)
		}
	}
	b.byEnding = slices.SortedFunc(slices.Values(b.byName), compareEndings)
	b.byDescription = xslices.GroupBy(b.byName, func(target *pair) string { return target.next.Props.Description })
	return b
}

func (p pair) name() string {
	if len(p.stepPath) == 0 {
		return ""
	}
	return lastName(p.stepPath)
}

func compareNames(a, b *pair) int { return strings.Compare(a.name(), b.name()) }

func compareEndings(a, b *pair) int {
	x, y := []byte(strings.ToLower(a.name())), []byte(strings.ToLower(b.name()))
	slices.Reverse(x)
	slices.Reverse(y)
	return bytes.Compare(x, y)
}

// candidates are all the targets of a block of usual size. In a larger one they are those that start or end
// most alike or are described alike, so that the time does not grow with the square of its fields.
func (b *suggestedBlock) candidates(removed *pair) []*pair {
	const usualSize, nearby = 160, 20
	if len(b.byName) <= usualSize {
		return b.byName
	}
	around := func(sorted []*pair, compare func(a, b *pair) int) []*pair {
		at, _ := slices.BinarySearchFunc(sorted, removed, compare)
		return sorted[max(0, at-nearby):min(len(sorted), at+nearby)]
	}
	described := b.byDescription[removed.old.Props.Description]
	return slices.Concat(around(b.byName, compareNames), around(b.byEnding, compareEndings),
		around(described, compareNames))
}

// rule returns a move rule if a removed field looks renamed, and else a
// drop rule. References follow their value, so they get its rule.
func (s *suggester) rule(field pair) string {
	block := s.blockOf(field)
	removed := cmp.Or(block.removed[block.old.ValueOf(field.name())], &field)
	var best *pair
	highest := likelyRename
	for _, target := range block.candidates(removed) {
		if score := likeness(removed, target); score > highest {
			best, highest = target, score
		}
	}
	if best == nil || removed.relation != onlyOld {
		return "- drop: " + rulePath(removed.oldPath)
	}
	return fmt.Sprintf("- move: {from: %s, to: %s}", rulePath(removed.oldPath), rulePath(best.newPath))
}

const (
	// likelyRename is the likeness that a suggestion must exceed.
	likelyRename = 0.55
	// foldPenalty asks more of a field that the older version has too.
	foldPenalty = 0.2
)

func likeness(removed, target *pair) float64 {
	r := relate(removed.old.Item(), target.next.Item())
	if r == unrelated || r == castable || target.old != nil && !target.old.Covers(removed.old) {
		return 0
	}
	a, b := removed.name(), target.name()
	score := levenshtein.Similarity(strings.ToLower(a), strings.ToLower(b), nil)
	sharesPrefix := strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
	if endsInWord(a, b) || endsInWord(b, a) || target.old == nil && sharesPrefix {
		score += likelyRename
	}
	if text := removed.old.Props.Description; text != "" && text == target.next.Props.Description {
		score += likelyRename
	}
	if target.old != nil {
		score -= foldPenalty
	}
	return score
}

// endsInWord is true for dbName and name.
func endsInWord(long, short string) bool {
	return short != "" && strings.HasSuffix(long, strings.ToUpper(short[:1])+short[1:])
}

// rulePath quotes a path where YAML's flow style needs it.
func rulePath(path fieldpath.Path) string {
	text := shorten(path).String()
	if strings.ContainsAny(text, "[*") {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return text
}
