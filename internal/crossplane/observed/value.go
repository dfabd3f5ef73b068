package observed

import (
	"cmp"
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crossplane/immutability"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// IsSetting is true for a member that is a scalar, or a list of scalars, which moves whole.
func IsSetting(path fieldpath.Path, value *jsontree.Node) bool {
	if value.Kind() == jsontree.Array {
		value = value.Item(0)
	}
	return !path[len(path)-1].IsItem() && value.Kind() > jsontree.Null && value.Kind() < jsontree.Array
}

// Compare holds a setting against another value of a field, whose schema may be nil.
// A scalar is the same as its cast, and a set has no order.
func Compare(field *schema.Node, setting, other *jsontree.Node) Reason {
	if other == nil {
		return Unreported
	}
	ours, theirs := spellings(setting), spellings(other)
	if slices.Equal(ours, theirs) {
		return 0
	}
	if slices.Equal(xslices.Sorted(ours), xslices.Sorted(theirs)) {
		if field.IsList() && field.Props.XListType != nil && *field.Props.XListType == "set" {
			return 0
		}
		return Reordered
	}
	a, b := immutability.Values{Items: ours}, immutability.Values{Items: theirs}
	if len(ours) != len(theirs) || a.Contradicts(theirs) || b.Contradicts(ours) {
		return OtherValue
	}
	return Respelled
}

func spellings(value *jsontree.Node) []string {
	if value.Kind() != jsontree.Array {
		value = jsontree.NewArray(value)
	}
	return xslices.Map(value.Slice(), func(item *jsontree.Node) string { return cmp.Or(item.Text(), item.Content()) })
}
