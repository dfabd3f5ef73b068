package typed

import (
	"fmt"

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
