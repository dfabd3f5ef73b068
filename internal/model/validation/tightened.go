package validation

import (
	"cmp"

	"github.com/convgen/convgen/internal/crd/compat"
	"github.com/convgen/convgen/internal/crd/schema"
)

var keywordNames = map[compat.Type]string{
	compat.Required: "required field", compat.Rule: "validation rule", compat.Logic: "logical keyword",
	compat.ListType: "list type",
}

// Tightened names a keyword by which a field, or one in it, may reject a value that it allowed. It is for
// a value that is not known, and so cannot be validated. It returns "" if it finds none.
func Tightened(old, next *schema.Node) string {
	if old == nil || next == nil {
		return ""
	}
	for _, change := range compat.TightenedValue(old, next) {
		return cmp.Or(keywordNames[change.Type], string(change.Type))
	}
	return ""
}
