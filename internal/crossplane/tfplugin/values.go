package tfplugin

import (
	"fmt"

	"github.com/hashicorp/go-cty/cty"
)

// wrap puts items in the lists, sets and maps of a type. If it has none, the first item is the value.
func wrap(ty cty.Type, items ...cty.Value) cty.Value {
	if !ty.IsCollectionType() {
		return items[0]
	}
	if element := ty.ElementType(); element.IsCollectionType() {
		items = []cty.Value{wrap(element, items...)}
	}
	return collect(ty, items)
}

// collect gives the items of a map the same keys each time.
func collect(ty cty.Type, items []cty.Value) cty.Value {
	switch {
	case len(items) == 0:
		return empty(ty)
	case ty.IsListType():
		return cty.ListVal(items)
	case ty.IsSetType():
		return cty.SetVal(items)
	}
	byKey := map[string]cty.Value{}
	for i, item := range items {
		byKey[fmt.Sprint("key", i)] = item
	}
	return cty.MapVal(byKey)
}

// empty is null for a type that is no collection.
func empty(ty cty.Type) cty.Value {
	switch {
	case ty.IsListType():
		return cty.ListValEmpty(ty.ElementType())
	case ty.IsSetType():
		return cty.SetValEmpty(ty.ElementType())
	case ty.IsMapType():
		return cty.MapValEmpty(ty.ElementType())
	default:
		return cty.NullVal(ty)
	}
}

// unset is what Terraform sends for a field that the configuration leaves out.
func (f *field) unset() cty.Value {
	if f.isBlock {
		return empty(f.ty)
	}
	return cty.NullVal(f.ty)
}

func isPresent(value cty.Value) bool { return value.IsKnown() && !value.IsNull() }

// valueAt follows the first item of each collection on the way to a field.
func (f *field) valueAt(value cty.Value, path string) cty.Value {
	for f.path != path && isPresent(value) {
		switch {
		case value.Type().IsObjectType():
			f = f.towards(path)
			value = value.GetAttr(f.name)
		case value.LengthInt() == 0:
			return cty.NullVal(cty.DynamicPseudoType)
		default:
			value = value.AsValueSlice()[0]
		}
	}
	return value
}

// follow returns null where a value has no such path.
func (p attributePath) follow(value cty.Value) cty.Value {
	for _, s := range p.Steps {
		var next cty.PathStep = cty.IndexStep{Key: cty.NumberIntVal(s.ElementKeyInt)}
		if s.AttributeName != "" {
			next = cty.GetAttrStep{Name: s.AttributeName}
		} else if s.ElementKeyString != nil {
			next = cty.IndexStep{Key: cty.StringVal(*s.ElementKeyString)}
		}
		if !isPresent(value) || value.Type().IsSetType() {
			break
		}
		var err error
		if value, err = next.Apply(value); err != nil {
			return cty.NullVal(cty.DynamicPseudoType)
		}
	}
	return value
}

// same takes an unknown value for a change, as Terraform does.
func same(a, b cty.Value) bool {
	if a.IsNull() || b.IsNull() {
		return a.IsNull() && b.IsNull()
	}
	return a.IsWhollyKnown() && b.IsWhollyKnown() && a.Equals(b).True()
}

// propose is Terraform's proposed new state: the configuration, with the prior values of what it leaves to compute.
func (f *field) propose(prior, config cty.Value) cty.Value {
	if !f.hasObjects() || prior.IsNull() || config.IsNull() {
		return config
	}
	if config.Type().IsObjectType() {
		proposed := map[string]cty.Value{}
		for _, inner := range f.fields {
			before, now := prior.GetAttr(inner.name), config.GetAttr(inner.name)
			if proposed[inner.name] = inner.propose(before, now); inner.computed && now.IsNull() {
				proposed[inner.name] = before
			}
		}
		return cty.ObjectVal(proposed)
	}
	items := config.AsValueSlice()
	for i, item := range items {
		for j, before := range prior.AsValueSlice() {
			// A set's item has no place: only its values say which one it was.
			proposed, isSet := f.propose(before, item), config.Type().IsSetType()
			if isSet && same(proposed, before) || !isSet && i == j {
				items[i] = proposed
			}
		}
	}
	return collect(config.Type(), items)
}

// applied stands in for the cloud: it gives a value to what is unknown, and to what is computed and null.
// If sparse, it leaves out what only the cloud can set, but for the ID.
func (f *field) applied(value cty.Value, sparse bool) cty.Value {
	switch ty := value.Type(); {
	case !value.IsKnown() || value.IsNull() && f.computed:
		if sparse && !f.settable && f.path != "id" {
			return cty.NullVal(ty)
		}
		return placeholder(ty)
	case value.IsNull():
		return value
	case ty.IsObjectType() && f.hasObjects():
		attributes := map[string]cty.Value{}
		for _, inner := range f.fields {
			attributes[inner.name] = inner.applied(value.GetAttr(inner.name), sparse)
		}
		return cty.ObjectVal(attributes)
	case ty.IsCollectionType() && f.hasObjects():
		items := value.AsValueSlice()
		for i, item := range items {
			items[i] = f.applied(item, sparse)
		}
		return collect(ty, items)
	default:
		return cty.UnknownAsNull(value)
	}
}

func placeholder(ty cty.Type) cty.Value {
	switch {
	case ty.Equals(cty.String):
		return cty.StringVal("12345") // some IDs are parsed as numbers
	case ty.Equals(cty.Number):
		return cty.Zero
	case ty.Equals(cty.Bool):
		return cty.False
	case ty.IsObjectType():
		attributes := map[string]cty.Value{}
		for name, inner := range ty.AttributeTypes() {
			attributes[name] = placeholder(inner)
		}
		return cty.ObjectVal(attributes)
	default:
		return empty(ty)
	}
}
