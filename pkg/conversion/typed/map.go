package typed

import (
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// MoveMap merges a map that leaves initProvider into the result's forProvider, key by key.
func MoveMap[T Scalar](h *Hop, path string, from map[string]*T, to *map[string]*T) {
	switch {
	case len(from) == 0:
		return
	case *to == nil:
		*to = make(map[string]*T, len(from))
		h.Made(path)
	case len(*to) == 0 || hasNull(*to):
		h.UseEngine()
	}
	for key, value := range from {
		switch at := fieldpath.Join(path, key); {
		case value == nil:
			h.UseEngine()
		case h.Moves(at, Value((*to)[key])):
			(*to)[key] = Clone(value)
		default:
			Lose(h, at, value)
		}
	}
}

// ReturnMap undoes [MoveMap] within the result.
func ReturnMap[T Scalar](h *Hop, path string, from, to *map[string]*T) {
	if h.incoming.Len() == 0 || len(*to) == 0 {
		return
	}
	if hasNull(*to) {
		h.UseEngine()
	}
	returned := map[string]*T{}
	for key, value := range *to {
		at := fieldpath.Join(path, key)
		if h.Returns(at, Value(value)) {
			returned[key] = value
			delete(*to, key)
		} else if InForce(Value(value)) {
			var lost *T
			if Regain(h, at, &lost); lost != nil {
				returned[key] = lost
			}
		}
	}
	if len(returned) > 0 {
		*from = returned
	}
	if h.incoming.Take(record.Made, []byte(path)) != "" && len(*to) == 0 {
		*to = nil
	}
}

func hasNull[T any](values map[string]*T) bool {
	for _, value := range values {
		if value == nil {
			return true
		}
	}
	return false
}
