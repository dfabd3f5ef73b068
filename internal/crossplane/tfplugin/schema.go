package tfplugin

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/convgen/convgen/internal/support/xslices"
)

type wireSchema struct{ Block wireBlock }

type wireBlock struct {
	Attributes []wireAttribute
	BlockTypes []wireNested
}

type wireAttribute struct {
	Name, Description                       string
	Type                                    []byte
	NestedType                              *wireObject
	Required, Optional, Computed, WriteOnly bool
}

type wireObject struct {
	Attributes []wireAttribute
	Nesting    string
}

type wireNested struct {
	TypeName, Nesting  string
	Block              wireBlock
	MinItems, MaxItems int64 `json:",string"`
}

// field is an attribute, a block, or the resource itself, whose path is "".
type field struct {
	name, path, description string
	ty                      cty.Type
	// fields are those of its items, if these are objects.
	fields []*field

	required, settable, computed, isBlock, hasOneItem bool
}

func newField(parent, name string) *field {
	return &field{name: name, path: strings.TrimPrefix(parent+"."+name, "."), settable: true}
}

// read sets the fields and the type of a block, or of a nested attribute.
func (f *field) read(block wireBlock, nesting string) error {
	for _, attribute := range block.Attributes {
		inner := newField(f.path, attribute.Name)
		if err := inner.readAttribute(attribute); err != nil {
			return err
		}
		f.fields = append(f.fields, inner)
	}
	for _, nested := range block.BlockTypes {
		inner := newField(f.path, nested.TypeName)
		inner.required = nested.MinItems > 0 || nested.Nesting == "GROUP"
		inner.isBlock, inner.hasOneItem = true, nested.MaxItems == 1
		if err := inner.read(nested.Block, nested.Nesting); err != nil {
			return err
		}
		f.fields = append(f.fields, inner)
	}
	f.sortFields()
	types := map[string]cty.Type{}
	for _, inner := range f.fields {
		types[inner.name] = inner.ty
	}
	f.ty = cty.Object(types)
	if collection := collections[nesting]; collection != nil {
		f.ty = collection(f.ty)
	}
	return nil
}

var collections = map[string]func(cty.Type) cty.Type{"LIST": cty.List, "SET": cty.Set, "MAP": cty.Map}

func (f *field) readAttribute(a wireAttribute) error {
	// The Terraform releases that upjet runs cannot set a write-only attribute.
	f.settable = (a.Required || a.Optional) && !a.WriteOnly
	f.required, f.computed, f.description = a.Required, a.Computed, a.Description
	if a.NestedType != nil {
		return f.read(wireBlock{Attributes: a.NestedType.Attributes}, a.NestedType.Nesting)
	}
	if err := f.ty.UnmarshalJSON(a.Type); err != nil {
		return fmt.Errorf("the type of %s: %w", f.path, err)
	}
	f.readType()
	return nil
}

// readType makes fields of the attributes of an object type, as upjet does.
func (f *field) readType() {
	if item := innermost(f.ty); item.IsObjectType() {
		for name, ty := range item.AttributeTypes() {
			inner := newField(f.path, name)
			inner.ty = ty
			inner.readType()
			f.fields = append(f.fields, inner)
		}
		f.sortFields()
	}
}

func (f *field) sortFields() {
	slices.SortFunc(f.fields, func(a, b *field) int { return strings.Compare(a.name, b.name) })
}

func (f *field) hasObjects() bool { return innermost(f.ty).IsObjectType() }

// towards returns the field in this one that is at a path or around it, or nil.
func (f *field) towards(path string) *field {
	return xslices.Find(f.fields, func(inner *field) bool { return within(path, inner.path) })
}

// at returns the field at a path, or nil, and whether it is in a set's item.
func (f *field) at(path string) (found *field, inSet bool) {
	for f != nil && f.path != path {
		inSet, f = inSet || f.ty.IsSetType(), f.towards(path)
	}
	return f, inSet
}

func within(path, outer string) bool { return strings.HasPrefix(path+".", outer+".") }

func innermost(ty cty.Type) cty.Type {
	for ty.IsCollectionType() {
		ty = ty.ElementType()
	}
	return ty
}
