package typed

import (
	"encoding/json"

	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Castable is a Go type that holds just what its type in a schema does.
type Castable interface {
	string | bool | int32 | int64 | float64
}

// Cast gives an optional scalar another type, if it is spelled the same in both. Any other is the engine's to save.
func Cast[S, R Castable](h *Hop, value *S, result **R) {
	if value == nil {
		return
	}
	text, exact := spelling(*value)
	*result = new(R)
	if target, isString := any(*result).(*string); isString {
		*target = text
	} else if json.Unmarshal([]byte(text), *result) != nil {
		exact = false
	}
	if back, ok := spelling(**result); !exact || !ok || back != text {
		h.UseEngine()
	}
}

// spelling reports false for a number that the API server would store otherwise, such as -0.
func spelling[T Castable](value T) (text string, exact bool) {
	if text, isString := any(value).(string); isString {
		return text, true
	}
	tree, err := jsontree.Marshal(value)
	if err != nil {
		return "", false
	}
	return tree.String(), tree.String() == tree.Content()
}
