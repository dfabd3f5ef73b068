package conversion

import (
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// forgetsNoOther reports whether all else in spec comes back without the values at some paths. A value
// that lost does not once its winner is forgotten, and the API server would then remove it too.
func (pr *program) forgetsNoOther(root *jsontree.Node, paths map[string]bool, at, end int, options Options) bool {
	with, without := root.Clone(), root.Clone()
	all, rest := readMetadata(with, options), readMetadata(without, options)
	rest.preserved.Forget(paths)
	if pr.runHops(with, &all, at, end, options) != nil || pr.runHops(without, &rest, at, end, options) != nil {
		return false
	}
	return hasValuesOf(without.Get("spec"), with.Get("spec"), "spec", paths)
}

// hasValuesOf reports whether a value has all that another has, apart from some paths.
func hasValuesOf(value, other *jsontree.Node, at string, except map[string]bool) bool {
	if other.Kind() != jsontree.Object || other.Len() == 0 || len(at) > record.LongestBlockPath {
		return jsontree.Equal(value, other)
	}
	for name, member := range other.Members() {
		if path := fieldpath.Join(at, name); !except[path] && !hasValuesOf(value.Member(name), member, path, except) {
			return false
		}
	}
	return true
}
