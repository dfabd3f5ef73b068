package typed

import (
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/convgen/convgen/pkg/conversion"
)

// Function is a generated function for callers that pick it at run time.
type Function struct {
	From, To schema.GroupVersionKind
	// NewSource and NewResult return pointers to empty objects.
	NewSource, NewResult func() any
	// Convert takes such pointers, and overwrites the result.
	Convert func(source, result any, options ...conversion.Option) error
}

// NewFunction describes a generated function.
func NewFunction[S, R any](group, kind, from, to string, convert func(*S, *R, ...conversion.Option) error) Function {
	return Function{
		From:      schema.GroupVersionKind{Group: group, Version: from, Kind: kind},
		To:        schema.GroupVersionKind{Group: group, Version: to, Kind: kind},
		NewSource: func() any { return new(S) },
		NewResult: func() any { return new(R) },
		Convert: func(source, result any, options ...conversion.Option) error {
			typedSource, _ := source.(*S)
			typedResult, _ := result.(*R)
			if typedSource == nil || typedResult == nil {
				return fmt.Errorf("this function converts %T to %T, not %T to %T",
					typedSource, typedResult, source, result)
			}
			return convert(typedSource, typedResult, options...)
		},
	}
}

// Link returns a converter that knows the functions, so that upjet's ConvertTo and ConvertFrom run them.
func Link(converter *conversion.Converter, functions ...[]Function) *conversion.Converter {
	byTypes := map[[2]reflect.Type]conversion.Function{}
	for _, f := range slices.Concat(functions...) {
		byTypes[typesOf(f.NewSource(), f.NewResult())] = f.Convert
	}
	return converter.WithFunctions(func(source, result any) conversion.Function {
		return byTypes[typesOf(source, result)]
	})
}

func typesOf(source, result any) [2]reflect.Type {
	return [2]reflect.Type{reflect.TypeOf(source), reflect.TypeOf(result)}
}
