package shape

import "github.com/convgen/convgen/internal/tree/jsontree"

// Cast returns the value in this type, or nil if it has no such form.
// Of free-form content it returns the part that fits.
func (s *Shape) Cast(value *jsontree.Node) *jsontree.Node {
	if s.Admits(value) {
		return s.Trim(value.Clone())
	}
	var result *jsontree.Node
	switch text := value.Text(); {
	case value.Kind() == jsontree.Number || value.Kind() == jsontree.Bool:
		// The API server stores 1.0 as 1, so the text must not depend on which of them it was given.
		result = jsontree.NewString(value.Content())
	case text == "true" || text == "false":
		result = jsontree.NewBool(text == "true")
	case value.Kind() == jsontree.String:
		result = jsontree.NewNumber(withoutPadding(text))
	}
	return s.Trim(result)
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
