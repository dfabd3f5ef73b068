package roundtrip

import (
	"slices"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/tree/shape"
)

// fitted takes from an object of the right types what laws 1 to 4 do not bind.
func (v *version) fitted(o object) object {
	if v.planned != v.structural {
		v.prune(o)
	}
	if v.hasNullable {
		withoutOddNulls(o, v.schema, false)
	}
	return o
}

// withoutOddNulls removes a null in a list, one in place of a block in a map, and one inside
// a reference. The engine leaves them where they are, whatever the other version allows.
func withoutOddNulls(value any, n *schema.Node, inReference bool) any {
	if n == nil || n.Type == shape.Any {
		return value
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			value[i] = withoutOddNulls(item, n.Items, inReference)
		}
		return slices.DeleteFunc(value, func(item any) bool { return item == nil && n.Items.Type != shape.Any })
	case object:
		for name, inner := range value {
			field := n.Member(name)
			if inner == nil && field.IsNullable() && (inReference || n.IsMap() && !field.Element().IsScalar()) {
				delete(value, name)
			} else {
				refers := inReference || schema.IsSecretReference(name) || n.ValueOf(name) != name
				value[name] = withoutOddNulls(inner, field, refers)
			}
		}
	}
	return value
}

// asPlanned returns the schema itself where there is no difference.
func asPlanned(s *structural.Structural) *structural.Structural {
	isOpen := func(s *structural.Structural) bool {
		return s.AdditionalProperties != nil && s.AdditionalProperties.Structural == nil
	}
	differs := false
	(&structural.Visitor{Structural: func(s *structural.Structural) bool {
		differs = differs || isOpen(s)
		return false
	}}).Visit(s)
	if !differs {
		return s
	}
	s = s.DeepCopy()
	(&structural.Visitor{Structural: func(s *structural.Structural) bool {
		if isOpen(s) {
			s.AdditionalProperties, s.XPreserveUnknownFields = nil, true
		}
		return true
	}}).Visit(s)
	return s
}
