package cel

import (
	"cmp"
	"slices"
	"time"

	celgo "github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
)

// built is a function that no expression can spell. It makes a new value the same in every run
// and on every machine, and it costs by the value's size.
const built = "@built"

func builtFunction() celgo.EnvOption {
	same := celgo.TypeParamType("T")
	return celgo.Function(built, celgo.Overload(built, []*celgo.Type{same}, same, celgo.UnaryBinding(settle)))
}

func settle(value ref.Val) ref.Val {
	switch v := value.(type) {
	case types.Timestamp:
		// Go parses into the machine's zone where the offset is the same, and then follows its summer time.
		_, offset := v.Zone()
		return types.Timestamp{Time: v.In(time.FixedZone("", offset))}
	case traits.Mapper:
		return sortKeys(v)
	}
	return value
}

// foldConstant builds a constant once, as CEL does where no call stands around it.
func foldConstant(part interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
	if call, ok := part.(interpreter.InterpretableCall); ok && call.Function() == built {
		if constant, ok := call.Args()[0].(interpreter.InterpretableConst); ok {
			value := settle(constant.Value())
			if err, failed := value.(*types.Err); failed {
				return nil, err
			}
			return interpreter.NewConstValue(call.ID(), value), nil
		}
	}
	return part, nil
}

// sortedMap has its keys in order. CEL's own maps have Go's, which is random.
type sortedMap struct {
	traits.Mapper
	keys []ref.Val
}

func sortKeys(entries traits.Mapper) ref.Val {
	keys := make([]ref.Val, 0, lengthOf(entries))
	for it := entries.Iterator(); it.HasNext() == types.True; {
		keys = append(keys, it.Next())
		if key := keys[len(keys)-1]; !isKey(key) || key.Type() != keys[0].Type() {
			return types.NewErr("a map's keys must be all strings, all ints, all uints or all bools")
		}
	}
	slices.SortFunc(keys, compareKeys)
	return &sortedMap{entries, keys}
}

func compareKeys(a, b ref.Val) int {
	if text, ok := a.(types.String); ok {
		return cmp.Compare(text, b.(types.String)) // CEL's own comparison allocates
	}
	return int(a.(traits.Comparer).Compare(b).(types.Int))
}

func isKey(value ref.Val) bool {
	switch value.(type) {
	case types.String, types.Int, types.Uint, types.Bool:
		return true
	}
	return false
}

func (m *sortedMap) Iterator() traits.Iterator { return iterate(m.keys) }

func (m *sortedMap) IsZeroValue() bool { return len(m.keys) == 0 }

// keysOf returns the keys of a map that the expression built. Only an empty one has not been sorted.
func keysOf(entries traits.Mapper) []ref.Val {
	if sorted, ok := entries.(*sortedMap); ok {
		return sorted.keys
	}
	if lengthOf(entries) > 0 {
		panic("a map's keys are not sorted")
	}
	return nil
}

func iterate(values []ref.Val) traits.Iterator {
	return types.NewRefValList(types.DefaultTypeAdapter, values).Iterator()
}
