package record

import (
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// Index finds an annotation's entries by path, whichever record has them.
type Index struct {
	paths []string // sorted
	items map[string]string
}

// Index reads all records.
func (a *Annotation) Index() Index {
	index := Index{items: map[string]string{}}
	for _, s := range a.records {
		var r Record
		r.read(s.text)
		for _, e := range r.entries {
			path, _ := fieldpath.Parse(e.Path) // nil, if a user wrote something else
			index.paths = append(index.paths, indexKey(path))
			if e.Mark == Items {
				index.items[indexKey(path)] = e.Value
			}
		}
	}
	slices.Sort(index.paths)
	return index
}

// HasInside reports whether an entry is inside a block.
func (x Index) HasInside(block fieldpath.Path) bool {
	prefix := indexKey(block) + "."
	at, _ := slices.BinarySearch(x.paths, prefix)
	return at < len(x.paths) && strings.HasPrefix(x.paths[at], prefix)
}

// Items returns the value of a list's [Items] entry, or "".
func (x Index) Items(list fieldpath.Path) string { return x.items[indexKey(list)] }

// indexKey leaves out [0], since a block may be a list of one in one version only.
func indexKey(path fieldpath.Path) string {
	var key []byte
	for _, segment := range path {
		if segment.Kind != fieldpath.Index || segment.Index > 0 {
			key = segment.Append(append(key, '.'))
		}
	}
	return string(key)
}
