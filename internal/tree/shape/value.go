package shape

import (
	"encoding/base64"
	"time"

	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Admits reports whether a value has this outermost type. It does not look inside.
func (s *Shape) Admits(value *jsontree.Node) bool {
	kind := value.Kind()
	switch s.Type {
	case String:
		return kind == jsontree.String
	case Time:
		_, err := time.Parse(time.RFC3339, value.Text())
		return err == nil
	case Bytes:
		_, err := base64.StdEncoding.DecodeString(value.Text())
		return kind == jsontree.String && err == nil
	case Number:
		_, ok := value.Stored()
		return ok
	case Int:
		_, ok := value.Int(64)
		return ok
	case Int32, IntOrString:
		_, ok := value.Int(32)
		return ok || s.Type == IntOrString && kind == jsontree.String
	case Bool:
		return kind == jsontree.Bool
	case List:
		return kind == jsontree.Array
	case Object:
		return kind == jsontree.Object
	default:
		return kind != jsontree.Absent
	}
}

// Holds reports whether the whole value fits, with nothing to prune.
func (s *Shape) Holds(value *jsontree.Node) bool {
	if value.Kind() == jsontree.Null {
		return true
	}
	if s == nil || !s.Admits(value) {
		return false
	}
	items := s.Items
	if s.Type == Any {
		// The API server cannot read back a number beyond float64.
		if _, ok := value.Stored(); !ok && value.Kind() == jsontree.Number {
			return false
		}
		items = s
	}
	for _, item := range value.Items() {
		if !items.Holds(item) {
			return false
		}
	}
	for name, member := range value.Members() {
		if !s.Member(name).Holds(member) {
			return false
		}
	}
	return true
}

// Keeps reports whether [Shape.Trim] would take nothing from a value but nulls that count as absent.
func (s *Shape) Keeps(value *jsontree.Node) bool { return s.Holds(value) && !s.refusesNullItem(value) }

func (s *Shape) refusesNullItem(value *jsontree.Node) bool {
	if s == nil || s.Type == Any {
		return false
	}
	for _, item := range value.Items() {
		if item.Kind() == jsontree.Null && !s.Items.Nullable && s.Items.Type != Any || s.Items.refusesNullItem(item) {
			return true
		}
	}
	for name, member := range value.Members() {
		if s.Member(name).refusesNullItem(member) {
			return true
		}
	}
	return false
}

// Trim removes from a value the members that do not fit, and returns it. It
// returns nil if the value itself does not fit, or an item of it.
func (s *Shape) Trim(value *jsontree.Node) *jsontree.Node {
	if s.KeepsNull(value) {
		return value
	}
	if s == nil || value.Kind() == jsontree.Null || !s.Admits(value) || s.Type == Any && !s.Holds(value) {
		return nil
	}
	switch s.Type {
	case Int, Int32, IntOrString:
		if digits, ok := value.Stored(); ok && digits != value.String() {
			return jsontree.NewNumber(digits) // Go cannot decode 1.0 into an integer
		}
	case List:
		for i, item := range value.Items() {
			if item.Kind() == jsontree.Null && s.Items.Type == Any {
				continue
			}
			item = s.Items.Trim(item)
			if item == nil {
				return nil
			}
			value.SetItem(i, item)
		}
	case Object:
		for name, member := range value.Members() {
			if field := s.Member(name); field == nil || field.Type != Any || member.Kind() != jsontree.Null {
				value.Set(name, field.Trim(member))
			}
		}
	}
	return value
}

// KeepsNull reports whether a value is a null that the API server would keep here.
func (s *Shape) KeepsNull(value *jsontree.Node) bool {
	return value.Kind() == jsontree.Null && s.IsNullable()
}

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
