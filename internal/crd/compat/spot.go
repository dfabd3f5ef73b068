package compat

import (
	"maps"
	"slices"

	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// spot is a member or an item of a value that sigs.k8s.io/json would decode. It need not be set.
type spot struct {
	path   fieldpath.Path
	holder any
	// above is nil at the top.
	above *spot
}

func (s spot) last() fieldpath.Segment { return s.path[len(s.path)-1] }

func (s spot) get() (value any, isSet bool) {
	if items, isList := s.holder.([]any); isList {
		return items[s.last().Index], true
	}
	value, isSet = s.holder.(map[string]any)[s.last().Name]
	return value, isSet
}

func (s spot) set(value any) {
	if items, isList := s.holder.([]any); isList {
		items[s.last().Index] = value
	} else {
		s.holder.(map[string]any)[s.last().Name] = value
	}
}

func (s spot) remove() {
	if items, isList := s.holder.([]any); isList {
		s.above.set(slices.Delete(slices.Clone(items), s.last().Index, s.last().Index+1))
	} else {
		delete(s.holder.(map[string]any), s.last().Name)
	}
}

// inside returns the spots in a value that a segment selects. Either wildcard selects all.
func inside(value any, above *spot, segment fieldpath.Segment) (spots []spot) {
	var at fieldpath.Path
	if above != nil {
		at = above.path
	}
	switch holder := value.(type) {
	case map[string]any:
		if segment.Kind == fieldpath.Field {
			return []spot{{at.With(segment), holder, above}}
		}
		for _, name := range slices.Sorted(maps.Keys(holder)) {
			spots = append(spots, spot{at.Child(name), holder, above})
		}
	case []any:
		for i := range holder {
			if segment.Kind != fieldpath.Field && (segment.Kind != fieldpath.Index || segment.Index == i) {
				spots = append(spots, spot{at.Item(i), holder, above})
			}
		}
	}
	return spots
}

func (s *spot) inside(segment fieldpath.Segment) []spot {
	value, _ := s.get()
	return inside(value, s, segment)
}

func spotsAt(object any, path fieldpath.Path) []spot {
	if len(path) == 0 {
		return nil
	}
	spots := inside(object, nil, path[0])
	for _, segment := range path[1:] {
		var deeper []spot
		for i := range spots {
			deeper = append(deeper, spots[i].inside(segment)...)
		}
		spots = deeper
	}
	return spots
}

// allSpots lists what is set, the outermost first.
func allSpots(object any) []spot {
	spots := inside(object, nil, fieldpath.EveryKey)
	for i := 0; i < len(spots); i++ {
		spots = append(spots, new(spots[i]).inside(fieldpath.EveryKey)...)
	}
	return spots
}

func valueAt(object any, path fieldpath.Path) (value any, isSet bool) {
	for _, s := range spotsAt(object, path) {
		return s.get()
	}
	return nil, false
}

func (s spot) show() string {
	if value, isSet := s.get(); isSet {
		return asJSON(value)
	}
	return "unset"
}
