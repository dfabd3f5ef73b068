package migration

import (
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/support/nearest"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// invalidRule is a rule that matches a kind and cannot work there. Any other
// error means that it does not match, which a wildcard allows for some kinds.
type invalidRule struct{ error }

func invalidf(format string, args ...any) error { return invalidRule{fmt.Errorf(format, args...)} }

// providerPaths is where a short path applies. initProvider is first because it
// borrows the schema of what it lacks from forProvider, which a rule changes.
var providerPaths = []fieldpath.Path{initPath, forPath, atPath}

func isFullPath(path fieldpath.Path) bool {
	return len(path) > 1 && (path[0].Name == "spec" || path[0].Name == "status")
}

// expand returns the paths that a rule's path stands for.
func expand(text string) []fieldpath.Path {
	path, _ := fieldpath.Parse(text) // package config has checked it
	if isFullPath(path) {
		return []fieldpath.Path{path}
	}
	return xslices.Map(providerPaths, func(block fieldpath.Path) fieldpath.Path { return block.With(path...) })
}

// shorten is the reverse of expand, where that is possible.
func shorten(path fieldpath.Path) fieldpath.Path {
	for _, block := range providerPaths {
		if isWithin(path, block) && !isFullPath(path[len(block):]) {
			return path[len(block):]
		}
	}
	return path
}

func anyExists(root *schema.Node, paths []fieldpath.Path) bool {
	return slices.ContainsFunc(paths, func(path fieldpath.Path) bool { return root.At(path) != nil })
}

func unknownPath(version, text string, root *schema.Node) error {
	return fmt.Errorf("%s has no field %s%s", version, text, nearestPath(text, root.Paths()))
}

func nearestPath(text string, paths []fieldpath.Path) string {
	if len(expand(text)) > 1 {
		paths = xslices.Map(paths, shorten)
	}
	return nearest.Hint(text, xslices.Map(paths, fieldpath.Path.String))
}

func sameNames(a, b fieldpath.Path) bool { return slices.Equal(a.Names(), b.Names()) }

func names(text string, field pair) bool {
	return slices.ContainsFunc(expand(text), func(path fieldpath.Path) bool { return sameNames(path, field.stepPath) })
}

// applyDropRules returns the step paths whose loss is accepted.
func (p *planner) applyDropRules(pairs []pair) map[string]bool {
	dropped := map[string]bool{}
	gone := xslices.Filter(pairs, func(field pair) bool { return field.isLost() || field.uncastable(nil) != "" })
	gonePaths := xslices.Map(gone, func(field pair) fieldpath.Path { return field.oldPath })
	for _, rule := range p.rules {
		if rule.Drop == "" {
			continue
		}
		p.outcomes[rule] = unknownPath("the older version", rule.Drop, p.old)
		if anyExists(p.old, expand(rule.Drop)) {
			p.outcomes[rule] = fmt.Errorf("%s is not a field that the newer version drops%s",
				rule.Drop, nearestPath(rule.Drop, gonePaths))
		}
		for _, field := range gone {
			if names(rule.Drop, field) {
				p.outcomes[rule] = nil
				block := parentOf(field.stepPath)
				for _, name := range p.old.At(block).Item().UnitOf(lastName(field.stepPath)).Members() {
					dropped[block.Child(name).String()] = true
				}
			}
		}
	}
	return dropped
}
