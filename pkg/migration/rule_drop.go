package migration

import (
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// applyDropRules returns the step paths whose loss is accepted. A rule may give any path that a field has had.
func (p *planner) applyDropRules(pairs []pair) map[string]bool {
	dropped := map[string]bool{}
	gone := xslices.Filter(pairs, func(field pair) bool { return field.isLost() || field.uncastable(nil) != "" })
	for _, rule := range p.rules {
		if rule.Drop == "" {
			continue
		}
		isNamed := func(path fieldpath.Path) bool { return p.roots.names(rule.Drop, path) }
		named := xslices.Filter(gone, func(field pair) bool {
			return slices.ContainsFunc(formerPaths(p.moves, spelled(field.stepPath)), isNamed)
		})
		for _, field := range named {
			block := parentOf(field.stepPath)
			for _, name := range p.old.At(block).Item().UnitOf(lastName(field.stepPath)).Members() {
				dropped[block.Child(name).String()] = true
			}
		}
		switch paths := p.roots.expand(rule.Drop); {
		case named != nil:
			p.outcomes[rule] = nil
		case anyExists(p.given[0], paths) || anyExists(p.old, paths):
			gonePaths := xslices.Map(gone, func(field pair) fieldpath.Path { return field.oldPath })
			p.outcomes[rule] = fmt.Errorf("%s is not a field that the newer version drops%s",
				rule.Drop, p.roots.nearestPath(rule.Drop, gonePaths))
		default:
			p.outcomes[rule] = p.roots.unknownPath("the older version", rule.Drop, p.old)
		}
	}
	return dropped
}
