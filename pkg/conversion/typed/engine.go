package typed

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "sigs.k8s.io/json"

	"github.com/convgen/convgen/internal/tree/gojson"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/conversion"
)

// Object is a pointer to a kind's Go type, which embeds metav1.ObjectMeta.
type Object[T any] interface {
	*T
	metav1.ObjectMetaAccessor
}

// ByEngine converts through JSON. After an error the result is the zero value.
func ByEngine[S, R any, Source Object[S], Result Object[R]](
	converter *conversion.Converter, route Route, source Source, result Result, options []conversion.Option,
) error {
	var zero R
	*result = zero
	root, err := gojson.Encode(source)
	if err != nil {
		return fmt.Errorf("cannot encode %s.%s %q: %w", route.Kind, route.Group, source.GetObjectMeta().GetName(), err)
	}
	// Clients leave these two out of typed objects.
	root.Set("apiVersion", jsontree.NewString(route.Group+"/"+route.From))
	root.Set("kind", jsontree.NewString(route.Kind))
	converted, err := converter.Convert(root.Append(nil), route.To, options...)
	if err != nil {
		return err
	}
	if err := kjson.UnmarshalCaseSensitivePreserveInts(converted, result); err != nil {
		*result = zero
		return fmt.Errorf("the Go type of %s cannot hold %s.%s %q: %w",
			route.To, route.Kind, route.Group, source.GetObjectMeta().GetName(), err)
	}
	// JSON rounds times to seconds, so the metadata is copied.
	from, isMeta := source.GetObjectMeta().(*metav1.ObjectMeta)
	if to, ok := result.GetObjectMeta().(*metav1.ObjectMeta); ok && isMeta {
		annotations := to.Annotations
		from.DeepCopyInto(to)
		to.Annotations = annotations
	}
	return nil
}
