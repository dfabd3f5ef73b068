package shape

import "github.com/convgen/convgen/internal/tree/jsontree"

// IsNullable reports whether null is a value here.
func (s *Shape) IsNullable() bool { return s != nil && s.Nullable }

// KeepsNull reports whether a value is a null that the API server would keep here.
func (s *Shape) KeepsNull(value *jsontree.Node) bool {
	return value.Kind() == jsontree.Null && s.IsNullable()
}

// HasNullable reports whether anything in the shape is nullable.
func (s *Shape) HasNullable() bool {
	if s == nil {
		return false
	}
	for _, field := range s.Fields {
		if field.HasNullable() {
			return true
		}
	}
	return s.Nullable || s.Items.HasNullable() || s.Others.HasNullable()
}
