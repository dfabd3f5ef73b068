package migration

import (
	"fmt"
	"slices"
	"strings"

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

// roots are the blocks of a kind in which a short path applies.
type roots []fieldpath.Path

func rootsOf(old, next *schema.Node) roots {
	if anyExists(old, providerPaths) || anyExists(next, providerPaths) {
		return providerPaths
	}
	return roots{specPath, fieldpath.Of("status")}
}

// expand returns the paths that a rule's path stands for.
func (r roots) expand(text string) []fieldpath.Path {
	path, _ := fieldpath.Parse(text) // package config has checked it
	if isFullPath(path) {
		return []fieldpath.Path{path}
	}
	return xslices.Map(r, func(block fieldpath.Path) fieldpath.Path { return block.With(path...) })
}

// shorten is the reverse of expand, where that is possible.
func (r roots) shorten(path fieldpath.Path) fieldpath.Path {
	for _, block := range r {
		if isWithin(path, block) && !isFullPath(path[len(block):]) {
			return path[len(block):]
		}
	}
	return path
}

func shorten(path fieldpath.Path) fieldpath.Path { return roots(providerPaths).shorten(path) }

// names reports whether a rule's path stands for a field.
func (r roots) names(text string, field fieldpath.Path) bool {
	return slices.ContainsFunc(r.expand(text), func(path fieldpath.Path) bool { return sameNames(path, field) })
}

func (r roots) unknownPath(version, text string, root *schema.Node) error {
	return fmt.Errorf("%s has no field %s%s", version, text, r.nearestPath(text, root.Paths()))
}

func (r roots) nearestPath(text string, paths []fieldpath.Path) string {
	paths = xslices.Map(paths, spelled)
	if len(r.expand(text)) > 1 {
		paths = xslices.Map(paths, r.shorten)
	}
	return nearest.Hint(text, xslices.Map(paths, fieldpath.Path.String))
}

func anyExists(root *schema.Node, paths []fieldpath.Path) bool {
	return slices.ContainsFunc(paths, func(path fieldpath.Path) bool { return root.At(path) != nil })
}

func sameNames(a, b fieldpath.Path) bool { return slices.Equal(a.Names(), b.Names()) }

// waiting starts the name that a value waits under while blocks change; see rename.
const waiting = "to "

// spelled returns a path as users know it, with the place that a waiting value goes to.
func spelled(path fieldpath.Path) (known fieldpath.Path) {
	for _, segment := range path {
		text, waits := strings.CutPrefix(segment.Name, waiting)
		if place, err := fieldpath.Parse(text); waits && err == nil {
			known = append(known, place...)
		} else {
			known = append(known, segment)
		}
	}
	return known
}

// formerPaths returns a field's path, and those that it had before each move, by their names.
func formerPaths(moves []route, path fieldpath.Path) []fieldpath.Path {
	paths := []fieldpath.Path{path.Names()}
	for _, move := range slices.Backward(moves) {
		if last := paths[len(paths)-1]; last.StartsWith(move.to) {
			paths = append(paths, move.from.With(last[len(move.to):]...))
		}
	}
	return paths
}
