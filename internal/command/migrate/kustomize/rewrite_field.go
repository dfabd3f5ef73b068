package kustomize

import (
	"slices"
	"strconv"
	"strings"

	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// fieldVariant rewrites the paths of a replacement or of a transformer's field. It returns nil if one has no successor.
func (s step) fieldVariant(p *Patch) *variant {
	paths := slices.Clone(p.spelled)
	for i, text := range paths {
		if text == "" || s.converter == nil {
			continue
		}
		var spellings []string
		if p.form == aFieldSpec {
			spellings = s.fieldSpecs(text, p.Fields[i])
		} else {
			spellings = s.fieldPaths(text)
		}
		if spellings = xslices.Unique(spellings); len(spellings) > 1 || slices.Contains(spellings, "") {
			return nil
		} else if len(spellings) == 1 {
			paths[i] = spellings[0]
		}
	}
	return &variant{content: jsontree.NewStrings(paths)}
}

// fieldPaths returns a replacement's new path for each value that it stands for, or "" where there is none.
func (s step) fieldPaths(text string) (spellings []string) {
	segments := fieldSegment.FindAllString(text, -1)
	for _, path := range resolve(nil, segments, s.old) {
		to := s.follow(path, s.old)
		switch {
		case to == nil || path.In(s.old) != nil && to.In(s.from) == nil:
			spellings = append(spellings, "")
		case slices.Equal(to, path):
			spellings = append(spellings, text)
		default:
			spellings = append(spellings, spell(to, path, segments))
		}
	}
	return spellings
}

// resolve returns the paths that segments select in a value. An item that is missing may be made.
func resolve(at fieldpath.Path, segments []string, value *jsontree.Node) (paths []fieldpath.Path) {
	if len(segments) == 0 {
		return []fieldpath.Path{at}
	}
	segment := segmentOf(segments[0])
	if segment != fieldpath.EveryItem {
		return resolve(at.With(segment), segments[1:], fieldpath.Path{segment}.In(value))
	}
	key, want, hasKey := strings.Cut(strings.Trim(segments[0], "[]"), "=")
	for i, item := range value.Items() {
		got := item
		if key != "" {
			got = item.Get(key)
		}
		if !hasKey || got.String() == want || Matches(want, got.Text()) {
			paths = append(paths, resolve(at.Item(i), segments[1:], item)...)
		}
	}
	if paths == nil {
		return resolve(at.Item(value.Len()), segments[1:], nil)
	}
	return paths
}

// spell writes a path with the old one's segments where it has the same, so that an item is still selected by its key.
func spell(to, old fieldpath.Path, segments []string) string {
	var parts []string
	next := 0 // the old segments before this one are used
	for i, segment := range to {
		at := next
		for at < len(old) && (old[at] != segment || segment.IsItem() && at > next && old[at-1] != to[i-1]) {
			at++
		}
		switch {
		case at < len(old):
			parts, next = append(parts, segments[at]), at+1
		case segment.IsItem():
			parts = append(parts, strconv.Itoa(segment.Index))
		case strings.Contains(segment.Name, "."):
			parts = append(parts, "["+segment.Name+"]")
		default:
			parts = append(parts, segment.Name)
		}
	}
	return strings.Join(parts, ".")
}

// fieldSpecs is fieldPaths for a transformer's field, which passes through lists without naming their items.
func (s step) fieldSpecs(text string, names fieldpath.Path) (spellings []string) {
	for _, path := range throughLists(nil, names, s.old) {
		switch to := s.follow(path, s.old).Names(); {
		case len(to) == 0:
			spellings = append(spellings, "")
		case slices.Equal(to, names):
			spellings = append(spellings, text)
		default:
			spellings = append(spellings, pointerTo(to)[1:])
		}
	}
	return spellings
}
