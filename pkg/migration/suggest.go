package migration

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/convgen/convgen/internal/fieldpath"
	"github.com/convgen/convgen/internal/schema"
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
	value := valueOf(block.old, lastName(removed.stepPath))
	if at := slices.IndexFunc(siblings, func(s pair) bool { return s.relation == onlyOld && lastName(s.stepPath) == value }); at >= 0 {
		removed = siblings[at]
	}
	var best *pair
	highest := likelyRename
	for _, added := range siblings {
		if name := lastName(added.stepPath); added.relation == onlyNew && valueOf(block.new, name) == name {
			if score := likeness(removed, added); score > highest {
				best, highest = &added, score
			}
		}
	}
	if best == nil || removed.relation != onlyOld {
		return "- drop: " + rulePath(removed.oldPath)
	}
	return fmt.Sprintf("- move: {from: %s, to: %s}", rulePath(removed.oldPath), rulePath(best.newPath))
}

func valueOf(block *schema.Node, name string) string {
	for _, unit := range block.Units() {
		if slices.Contains(unit.References, name) {
			return unit.Value
		}
	}
	return name
}

// likelyRename is the likeness that a suggestion must exceed.
const likelyRename = 0.55

func likeness(removed, added pair) float64 {
	if r := relate(removed.old.Item(), added.new.Item()); r == unrelated || r == castable {
		return 0
	}
	a, b := strings.ToLower(lastName(removed.stepPath)), strings.ToLower(lastName(added.stepPath))
	score := levenshtein.Similarity(a, b, nil)
	if min(len(a), len(b)) >= 3 && (strings.Contains(a, b) || strings.Contains(b, a)) {
		score += likelyRename
	}
	if description := removed.old.Props.Description; description != "" && description == added.new.Props.Description {
		score += likelyRename
	}
	return score
}

// rulePath quotes a path where YAML's flow style needs it.
func rulePath(path fieldpath.Path) string {
	text := shorten(path).String()
	if strings.ContainsAny(text, "[*") {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return text
}
