package shape

import (
	"maps"

	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// Child returns the shape one level down, or nil if there is none.
func (s *Shape) Child(segment fieldpath.Segment) *Shape {
	switch {
	case s == nil || s.Type == Any:
		return s
	case segment.Kind == fieldpath.Field:
		return s.Member(segment.Name)
	case segment.Kind == fieldpath.AnyKey:
		return s.Others
	}
	return s.Items
}

// At returns the shape at a path, or nil if there is none.
func (s *Shape) At(path fieldpath.Path) *Shape {
	for _, segment := range path {
		s = s.Child(segment)
	}
	return s
}

// With returns a shape that has value at a path. It leaves s as it is.
func (s *Shape) With(path fieldpath.Path, value *Shape) *Shape {
	if len(path) == 0 {
		return value
	}
	changed := Shape{Type: Object}
	if s != nil {
		changed = *s
	}
	inner := s.Child(path[0]).With(path[1:], value)
	switch path[0].Kind {
	case fieldpath.Field:
		fields := make(map[string]*Shape, len(changed.Fields)+1)
		maps.Copy(fields, changed.Fields)
		fields[path[0].Name], changed.Fields = inner, fields
	case fieldpath.AnyKey:
		changed.Others = inner
	default:
		changed.Type, changed.Items = List, inner
	}
	return &changed
}

// MapValues returns the shape of a map's values, and nil for anything but a map.
func (s *Shape) MapValues() *Shape {
	if len(s.Fields) > 0 {
		return nil
	}
	return s.Others
}
