package goapi

import (
	"cmp"
	"go/types"
	"reflect"
	"slices"
	"strings"
)

// Field is a struct's field as encoding/json sees it.
type Field struct {
	// Name is the JSON name.
	Name string
	Var  *types.Var
	// Embedded are the inline structs that it is promoted from, the outermost first.
	Embedded []*types.Var
	// OmitEmpty and OmitZero are its tag's options.
	OmitEmpty, OmitZero bool
}

// Type returns the field's type.
func (f Field) Type() types.Type { return types.Unalias(f.Var.Type()) }

// Fields lists a struct's JSON fields in order. plain is false if assignments
// cannot stand in for JSON, as with an embedded pointer.
func Fields(t types.Type) (fields []Field, plain bool) {
	structure, plain := t.Underlying().(*types.Struct)
	for i := 0; structure != nil && i < structure.NumFields(); i++ {
		v := structure.Field(i)
		tag := reflect.StructTag(structure.Tag(i)).Get("json")
		name, rest, _ := strings.Cut(tag, ",")
		options := strings.Split(rest, ",")
		switch {
		case tag == "-" || !v.Exported() && !v.Embedded():
		case v.Embedded() && name == "" && (isStruct(Pointee(v.Type())) || isInvalid(v.Type())):
			inner, innerPlain := Fields(Pointee(v.Type()))
			plain = plain && innerPlain && v.Exported() && isStruct(v.Type())
			if isInvalid(v.Type()) {
				inner = []Field{{Name: v.Name(), Var: v}} // so that it is reported
			}
			for _, field := range inner {
				field.Embedded = append([]*types.Var{v}, field.Embedded...)
				fields = append(fields, field)
			}
		default:
			plain = plain && !slices.Contains(options, "string")
			fields = append(fields, Field{
				Name: cmp.Or(name, v.Name()), Var: v,
				OmitEmpty: slices.Contains(options, "omitempty"), OmitZero: slices.Contains(options, "omitzero"),
			})
		}
	}
	// Of two fields with one name, the less deeply embedded counts.
	all := slices.Clone(fields)
	return slices.DeleteFunc(fields, func(f Field) bool {
		return len(f.Embedded) > 0 && slices.ContainsFunc(all, func(other Field) bool {
			return other.Name == f.Name && len(other.Embedded) < len(f.Embedded)
		})
	}), plain
}

// FieldNamed finds a field by its JSON name.
func FieldNamed(fields []Field, name string) (Field, bool) {
	if at := slices.IndexFunc(fields, func(f Field) bool { return f.Name == name }); at >= 0 {
		return fields[at], true
	}
	return Field{}, false
}

// Pointee returns what a pointer points to, and any other type as it is.
func Pointee(t types.Type) types.Type {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	return types.Unalias(t)
}

// HasMethod reports whether a pointer to the type has a method of its own.
func HasMethod(t types.Type, name string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	isWanted := func(method *types.Func) bool { return method.Name() == name }
	return ok && slices.ContainsFunc(slices.Collect(named.Methods()), isWanted)
}

// EncodesItself reports whether a type's JSON is not that of its structure.
func EncodesItself(t types.Type) bool {
	return HasMethod(t, "MarshalJSON") || HasMethod(t, "UnmarshalJSON") || HasMethod(t, "MarshalText")
}

func isStruct(t types.Type) bool {
	_, ok := t.Underlying().(*types.Struct)
	return ok
}

func isInvalid(t types.Type) bool {
	basic, ok := Pointee(t).Underlying().(*types.Basic)
	return ok && basic.Kind() == types.Invalid
}
