package compat

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	kjson "sigs.k8s.io/json"

	"github.com/convgen/convgen/internal/crd/constraint"
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crd/validator"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/shape"
)

const mostValues = 64

// passesEveryValue proves keywords safe for a field with few values, by asking the validator about each,
// and about each update. So it needs no model of a rule or a format.
func (e experiment) passesEveryValue(s constraint.Schemas) bool {
	old, next := s.Old.Kept(e.at), s.Next.Kept(e.at)
	if e.keywords == nil || e.edit != keep || s.Sources != nil && len(e.at) > 0 || !old.IsScalar() || next == nil {
		return false
	}
	objects := xslices.Map(fewValues(old), func(value any) validator.Object { return validator.Object{"value": value} })
	if objects == nil {
		return false
	}
	before, oldErr := validator.New(holding(old.Props))
	after, nextErr := validator.New(e.isolate(holding(next.Props), fieldpath.Of("value")))
	if oldErr != nil || nextErr != nil {
		return false
	}
	for _, object := range objects {
		for _, stored := range append(objects[:len(objects):len(objects)], nil) {
			if r := (request{stored, object}); r.sendTo(after).Errors != nil && r.sendTo(before).Errors == nil {
				return false
			}
		}
	}
	return true
}

// holding returns the schema of an object whose one field is value.
func holding(p *props) *props {
	return &props{Type: "object", Properties: map[string]props{"value": *p}}
}

func fewValues(n *schema.Node) (values []any) {
	switch low, high := n.Props.Minimum, n.Props.Maximum; {
	case n.IsNullable() && n.Props.Enum == nil, n.Type == shape.Any, len(n.Props.Enum) > mostValues:
	case n.Props.Enum != nil:
		return xslices.Map(n.Props.Enum, decode)
	case n.Type == shape.Bool:
		return []any{false, true}
	case n.Props.Type != "integer" || low == nil || high == nil:
	case *high-*low <= mostValues && max(-*low, *high) < 1<<53:
		for value := int64(*low); value <= int64(*high); value++ {
			values = append(values, value)
		}
	}
	return values
}

func decode(listed apiextensionsv1.JSON) (value any) {
	_ = kjson.UnmarshalCaseSensitivePreserveInts(listed.Raw, &value) // null has no bytes
	return value
}
