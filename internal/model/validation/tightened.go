package validation

import (
	"bytes"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/crd/schema"
)

// Tightened names a keyword by which a field, or one in it, may reject a value that it allowed. It is for
// a value that is not known, and so cannot be validated. It returns "" if it finds none.
func Tightened(old, next *schema.Node) string {
	if old == nil || next == nil {
		return ""
	}
	keyword := tightenedKeyword(old.Props, next.Props)
	for _, name := range next.Names() {
		if keyword == "" {
			keyword = Tightened(old.Field(name), next.Field(name))
		}
	}
	if keyword == "" && next.Others != schema.Anything {
		keyword = Tightened(old.Others, next.Others)
	}
	if keyword == "" {
		keyword = Tightened(old.Items, next.Items)
	}
	return keyword
}

func tightenedKeyword(old, next *apiextensionsv1.JSONSchemaProps) string {
	sameValue := func(a, b apiextensionsv1.JSON) bool { return bytes.Equal(a.Raw, b.Raw) }
	sameRule := func(a, b apiextensionsv1.ValidationRule) bool { return a.Rule == b.Rule }
	switch {
	case next.Enum != nil && (old.Enum == nil || !isSubset(old.Enum, next.Enum, sameValue)):
		return "enum"
	case next.Pattern != "" && next.Pattern != old.Pattern:
		return "pattern"
	case next.Type == "string" && next.Format != "" && next.Format != old.Format:
		return "format"
	case narrows(old.Minimum, next.Minimum, 1), next.ExclusiveMinimum && !old.ExclusiveMinimum,
		narrows(old.Maximum, next.Maximum, -1), next.ExclusiveMaximum && !old.ExclusiveMaximum:
		return "bound"
	case narrows(old.MinLength, next.MinLength, 1), narrows(old.MaxLength, next.MaxLength, -1),
		narrows(old.MinItems, next.MinItems, 1), narrows(old.MaxItems, next.MaxItems, -1),
		narrows(old.MinProperties, next.MinProperties, 1), narrows(old.MaxProperties, next.MaxProperties, -1):
		return "length"
	case !isSubset(next.Required, old.Required, func(a, b string) bool { return a == b }):
		return "required field"
	case !isSubset(next.XValidations, old.XValidations, sameRule):
		return "validation rule"
	}
	return ""
}

// narrows takes 1 for a minimum, and -1 for a maximum.
func narrows[T int64 | float64](old, next *T, sign T) bool {
	return next != nil && (old == nil || sign**next > sign**old)
}

func isSubset[T any](part, whole []T, same func(a, b T) bool) bool {
	return !slices.ContainsFunc(part, func(a T) bool {
		return !slices.ContainsFunc(whole, func(b T) bool { return same(a, b) })
	})
}
