package record

import (
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// Paths are those of an annotation's entries, sorted. They have no indexes, since a block may be a
// list in one version only, and a list's items shift when the API server prunes it.
type Paths []string

// Paths returns those of all records.
func (a *Annotation) Paths() (paths Paths) {
	for _, s := range a.records {
		var r Record
		r.read(s.text)
		for _, e := range r.entries {
			path, _ := fieldpath.Parse(e.Path) // nil, if a user wrote something else
			paths = append(paths, joinNames(path))
		}
	}
	slices.Sort(paths)
	return paths
}

// HasInside reports whether an entry is inside a block.
func (p Paths) HasInside(block fieldpath.Path) bool {
	prefix := joinNames(block) + nameSeparator
	at, _ := slices.BinarySearch(p, prefix)
	return at < len(p) && strings.HasPrefix(p[at], prefix)
}

const nameSeparator = "\x00"

func joinNames(path fieldpath.Path) string {
	var text strings.Builder
	for _, segment := range path.Names() {
		text.WriteString(nameSeparator + segment.Name)
	}
	return text.String()
}
