package cel

import (
	"slices"

	celgo "github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// sorted is a function that no expression can spell.
const sorted = "@sorted"

func sortedFunction() celgo.EnvOption {
	same := celgo.TypeParamType("T")
	return celgo.Function(sorted, celgo.Overload(sorted, []*celgo.Type{same}, same, celgo.UnaryBinding(sortKeys)))
}

// sortedMap has its keys in order. CEL's own maps have Go's, which is random.
type sortedMap struct {
	traits.Mapper
	keys []ref.Val
}

func sortKeys(value ref.Val) ref.Val {
	entries, ok := value.(traits.Mapper)
	if _, isOfSelf := value.(*object); !ok || isOfSelf {
		return value
	}
	keys := make([]ref.Val, 0, entries.Size().(types.Int))
	for it := entries.Iterator(); it.HasNext() == types.True; {
		keys = append(keys, it.Next())
		if key := keys[len(keys)-1]; !isKey(key) || key.Type() != keys[0].Type() {
			return types.NewErr("a map's keys must be all strings, all ints, all uints or all bools")
		}
	}
	slices.SortFunc(keys, compareKeys)
	return &sortedMap{entries, keys}
}

func compareKeys(a, b ref.Val) int { return int(a.(traits.Comparer).Compare(b).(types.Int)) }

func isKey(value ref.Val) bool {
	switch value.(type) {
	case types.String, types.Int, types.Uint, types.Bool:
		return true
	}
	return false
}

func (m *sortedMap) Iterator() traits.Iterator { return iterate(m.keys) }

func (m *sortedMap) IsZeroValue() bool { return len(m.keys) == 0 }

func iterate(values []ref.Val) traits.Iterator {
	return types.NewRefValList(types.DefaultTypeAdapter, values).Iterator()
}
