package conversion

import (
	"github.com/convgen/convgen/internal/jsontree"
	"github.com/convgen/convgen/internal/shape"
)

// Cast changes the type of a scalar, or of the scalars in a list or map. It
// saves a value or a spelling that would not come back.
type Cast struct {
	Path string `json:"path"`
}

func (c *Cast) attach(f *field) error {
	return attachTranslation(f, func(value *jsontree.Node, _ side, target *shape.Shape) *jsontree.Node {
		return cast(value, target)
	})
}

// cast returns the value in the target's type, or nil if it has no such form.
// Of free-form content it returns the part that fits.
func cast(value *jsontree.Node, target *shape.Shape) *jsontree.Node {
	if target.Admits(value) {
		return target.Trim(value.Clone())
	}
	var result *jsontree.Node
	switch text := value.Text(); {
	case value.Kind() == jsontree.Number || value.Kind() == jsontree.Bool:
		result = jsontree.NewString(value.String())
	case text == "true" || text == "false":
		result = jsontree.NewBool(text == "true")
	case value.Kind() == jsontree.String:
		result = jsontree.NewNumber(withoutPadding(text))
	}
	return target.Trim(result)
}

// withoutPadding removes the plus sign and leading zeros that JSON forbids.
func withoutPadding(digits string) string {
	sign := ""
	if len(digits) > 1 && (digits[0] == '-' || digits[0] == '+' && digits[1] != '-') {
		if digits[0] == '-' {
			sign = "-"
		}
		digits = digits[1:]
	}
	for len(digits) > 1 && digits[0] == '0' && digits[1]-'0' <= 9 {
		digits = digits[1:]
	}
	return sign + digits
}
