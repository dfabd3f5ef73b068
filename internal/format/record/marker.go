package record

import (
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

const (
	markerPrefix = "apply.convgen.dev/"
	// HiddenKey is the annotation that says that an object has markers. It lists the object's
	// resourceVersion, and then the paths whose values only the records hold.
	HiddenKey = markerPrefix + "hidden"
	// MarkerLimit is the size of all annotations above which an object gets no markers.
	MarkerLimit = compressAbove
	// LongestBlockPath bounds the blocks whose members get markers, since each path repeats its block's.
	LongestBlockPath = 512
)

// Marker names the empty annotation that stands for a path while the API server prunes an object.
func Marker(path string) string {
	digest := fnv.New64a()
	digest.Write([]byte(path))
	return markerPrefix + strconv.FormatUint(digest.Sum64(), 36)
}

// IsMarker reports whether an annotation's name is a marker or [HiddenKey].
func IsMarker(name string) bool { return strings.HasPrefix(name, markerPrefix) }

// holdsValue is true of the entries that put a value back where the other version shows none.
func (e *Entry) holdsValue() bool { return e.Via == "" && (e.Mark == Saved || e.Mark == Lost) }

// Hidden returns those of the paths that are at or under a value that a record holds.
func (a *Annotation) Hidden(paths []string) (hidden []string) {
	held := map[string]bool{}
	for _, s := range a.records {
		var r Record
		r.read(s.text)
		for _, e := range r.entries {
			held[e.Path] = held[e.Path] || e.holdsValue()
		}
	}
	for _, path := range paths {
		for end := len(path); end > 0; end = strings.LastIndexAny(path[:end], ".[") {
			if held[path[:end]] {
				hidden = append(hidden, path)
				break
			}
		}
	}
	return hidden
}

// Forget takes the values at some paths out of the records.
func (a *Annotation) Forget(paths map[string]bool) {
	for i, s := range a.records {
		var r Record
		r.read(s.text)
		r.entries = slices.DeleteFunc(r.entries, func(e Entry) bool { return e.holdsValue() && paths[e.Path] })
		for j, e := range r.entries {
			if value, err := jsontree.Parse(e.Value); err == nil && e.holdsValue() {
				Remove(value, e.Path, paths)
				r.entries[j].Value = value.Canonical()
			}
		}
		a.records[i].text = string(r.append(nil))
	}
}

// Remove deletes the members at some paths from a value that is at a path itself. It does not enter lists.
func Remove(value *jsontree.Node, at string, paths map[string]bool) {
	if len(at) > LongestBlockPath {
		return
	}
	for name, member := range value.Members() {
		if path := fieldpath.Join(at, name); paths[path] {
			value.Set(name, nil)
		} else {
			Remove(member, path, paths)
		}
	}
}
