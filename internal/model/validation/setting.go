package validation

import (
	"cmp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd/validator"
	"github.com/convgen/convgen/internal/crossplane/observed"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// setting is a scalar, a list or an empty block.
type setting struct {
	path  fieldpath.Path
	value *jsontree.Node
}

// isSetting is false for what no user sets: the status, and what no schema describes.
func isSetting(path fieldpath.Path) bool {
	return path[0].Name != "status" && !slices.Contains(shape.MetaFields, path[0].Name)
}

// withDefaults returns an object with a version's defaults, and those. All else keeps its text.
func withDefaults(version *resource.Version, object *jsontree.Node) (defaulted *jsontree.Node, added []setting) {
	if !version.HasDefaults {
		return object, nil
	}
	decoded, err := decode(version, object.Append(nil))
	if err != nil {
		return object, nil // validation reports it
	}
	added = addedSettings(make(fieldpath.Path, 0, 16), decoded, version.Read(decoded).Object)
	slices.SortFunc(added, func(a, b setting) int { return strings.Compare(a.path.String(), b.path.String()) })
	defaulted = object.Clone()
	for _, s := range added {
		set(defaulted, s.path, s.value.Clone())
	}
	return defaulted, added
}

// addedSettings lists what only the second of two decoded values has. It writes behind the end of the path.
func addedSettings(path fieldpath.Path, given, read any) (added []setting) {
	object, _ := read.(validator.Object)
	list, _ := read.([]any)
	switch {
	case read == nil, len(path) == 1 && !isSetting(path):
	case len(object) > 0:
		before, _ := given.(validator.Object)
		for name, member := range object {
			added = append(added, addedSettings(append(path, fieldpath.Segment{Name: name}), before[name], member)...)
		}
	case given == nil:
		value, _ := jsontree.Marshal(read) // it came from JSON
		return []setting{{slices.Clone(path), value}}
	default:
		before, _ := given.([]any)
		for i := range min(len(list), len(before)) {
			item := fieldpath.Segment{Kind: fieldpath.Index, Index: i}
			added = append(added, addedSettings(append(path, item), before[i], list[i])...)
		}
	}
	return added
}

// differences lists the settings that two objects do not share. A null counts
// as unset, and so does an empty block of initProvider, since upjet merges nothing from it.
func differences(path fieldpath.Path, a, b *jsontree.Node) (paths []fieldpath.Path) {
	isBlock := func(n *jsontree.Node) bool { return n == nil || n.Kind() == jsontree.Object }
	switch {
	case a == b, len(path) > 0 && !isSetting(path), a.String() == b.String(), jsontree.Equal(a, b):
	case isBlock(a) && isBlock(b) && (a.Len()+b.Len() > 0 || path.StartsWith(observed.InitProvider)):
		for name := range a.Members() {
			paths = append(paths, differences(path.Child(name), a.Get(name), b.Get(name))...)
		}
		for name := range b.Members() {
			if a.Member(name) == nil {
				paths = append(paths, differences(path.Child(name), nil, b.Get(name))...)
			}
		}
	case a.Kind() == jsontree.Array && b.Kind() == jsontree.Array && a.Len() == b.Len(),
		path.StartsWith(observed.InitProvider) && cmp.Or(a, b).Item(0).Kind() == jsontree.Object:
		for i := range max(a.Len(), b.Len()) {
			paths = append(paths, differences(path.Item(i), a.Item(i), b.Item(i))...)
		}
	default:
		return []fieldpath.Path{path}
	}
	return paths
}
