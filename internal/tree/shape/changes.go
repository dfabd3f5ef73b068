package shape

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// Changes are the fields in which one shape differs from another, by their paths. A field that is gone has null.
type Changes map[string]*Shape

// MarshalJSON writes what Parse reads.
func (s *Shape) MarshalJSON() ([]byte, error) { return s.JSON(), nil }

// UnmarshalJSON is Parse.
func (s *Shape) UnmarshalJSON(text []byte) error {
	parsed, err := Parse(text)
	if err == nil {
		*s = *parsed
	}
	return err
}

// Equal reports whether two shapes hold the same values.
func (s *Shape) Equal(other *Shape) bool {
	return s == other || s != nil && other != nil && bytes.Equal(s.JSON(), other.JSON())
}

// ChangesTo returns what Apply needs to give the other shape.
func (s *Shape) ChangesTo(other *Shape) Changes {
	changes := Changes{}
	changes.add(nil, s, other)
	return changes
}

func (c Changes) add(path fieldpath.Path, old, next *Shape) {
	switch {
	case old == nil && next == nil:
	case old == nil || next == nil || old.Type != next.Type || old.Nullable != next.Nullable:
		c[path.String()] = next
	default:
		c.add(path.With(fieldpath.EveryItem), old.Items, next.Items)
		c.add(path.With(fieldpath.EveryKey), old.Others, next.Others)
		for name, field := range old.Fields {
			c.add(path.Child(name), field, next.Fields[name])
		}
		for name, field := range next.Fields {
			if old.Fields[name] == nil {
				c.add(path.Child(name), nil, field)
			}
		}
	}
}

// Apply returns the shape with the changes.
func (s *Shape) Apply(changes Changes) (*Shape, error) {
	for _, text := range slices.Sorted(maps.Keys(changes)) {
		path, err := fieldpath.Parse(text)
		if err != nil || len(path) == 0 || changes[text] == nil && path[len(path)-1].IsItem() {
			return nil, fmt.Errorf("%q is not the path of a field", text)
		}
		s = s.With(path, changes[text])
	}
	return s, nil
}
