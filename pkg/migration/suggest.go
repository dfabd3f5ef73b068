package migration

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// suggestRule returns a move rule if a removed field looks renamed, and else a
// drop rule. References follow their value, so they get its rule.
func suggestRule(removed pair, pairs []pair) string {
	var block pair
	var siblings []pair
	for _, other := range pairs {
		switch parent := parentOf(removed.stepPath); {
		case other.relation == sameBlock && slices.Equal(other.stepPath, parent):
			block = other
		case other.relation != sameBlock && slices.Equal(parentOf(other.stepPath), parent):
			siblings = append(siblings, other)
		}
	}
	value := block.old.ValueOf(lastName(removed.stepPath))
	isValue := func(s pair) bool { return s.relation == onlyOld && lastName(s.stepPath) == value }
	if at := slices.IndexFunc(siblings, isValue); at >= 0 {
		removed = siblings[at]
	}
	var best *pair
	highest := likelyRename
	for _, target := range siblings {
		if name := lastName(target.stepPath); target.next != nil && block.next.ValueOf(name) == name {
			if score := likeness(removed, target); score > highest {
				best, highest = &target, score
			}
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

func likeness(removed, target pair) float64 {
	r := relate(removed.old.Item(), target.next.Item())
	if r == unrelated || r == castable || target.old != nil && !target.old.Covers(removed.old) {
		return 0
	}
	a, b := lastName(removed.stepPath), lastName(target.stepPath)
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
