package generate

import (
	"go/types"

	"github.com/dave/jennifer/jen"

	"github.com/convgen/convgen/internal/file/goapi"
)

// value is a Go expression with its type.
type value struct {
	code *jen.Statement
	t    types.Type
	// pointer is set if the expression is *pointer.
	pointer             *jen.Statement
	omitEmpty, omitZero bool
}

type valueKind int

const (
	otherKind valueKind = iota
	scalarKind
	pointerKind
	sliceKind
	mapKind
	structKind
)

func fieldOf(parent *jen.Statement, field goapi.Field) value {
	code := parent.Clone()
	for _, embedded := range field.Embedded {
		code = code.Dot(embedded.Name())
	}
	return value{code: code.Dot(field.Var.Name()), t: field.Type(), omitEmpty: field.OmitEmpty, omitZero: field.OmitZero}
}

func (v value) kind() valueKind {
	switch t := v.t.Underlying().(type) {
	case *types.Basic:
		if t.Info()&(types.IsString|types.IsBoolean|types.IsInteger|types.IsFloat) != 0 {
			return scalarKind
		}
	case *types.Pointer:
		return pointerKind
	case *types.Slice:
		return sliceKind
	case *types.Map:
		return mapKind
	case *types.Struct:
		return structKind
	}
	return otherKind
}

func (v value) is(kind valueKind) bool { return v.kind() == kind }

// element returns what a pointer, slice or map holds, and nil for anything else.
func (v value) element() types.Type {
	if container, ok := v.t.Underlying().(interface{ Elem() types.Type }); ok {
		return types.Unalias(container.Elem())
	}
	return nil
}

func (v value) pointee() value {
	return value{code: jen.Op("*").Add(v.code), t: v.element(), pointer: v.code}
}

func (v value) index(at jen.Code) value {
	code := v.code.Clone()
	if v.pointer != nil {
		code = jen.Parens(code)
	}
	return value{code: code.Index(at), t: v.element()}
}

func (v value) address() jen.Code {
	if v.pointer != nil {
		return v.pointer
	}
	return jen.Op("&").Add(v.code)
}

// receiver returns the expression to select a field or method from.
func (v value) receiver() *jen.Statement {
	if v.pointer != nil {
		return jen.Parens(v.code)
	}
	return v.code.Clone()
}

func (v value) set(to jen.Code) jen.Code {
	return v.code.Clone().Op("=").Add(to)
}

// condition is true when JSON would have the value. It is nil if JSON always has.
func (v value) condition() *jen.Statement {
	switch kind := v.kind(); {
	case v.omitEmpty && (kind == sliceKind || kind == mapKind):
		return jen.Len(v.code).Op(">").Lit(0)
	case kind == pointerKind || kind == sliceKind || kind == mapKind:
		return v.code.Clone().Op("!=").Nil()
	case kind != scalarKind || !v.omitEmpty && !v.omitZero:
		return nil
	}
	switch info := v.t.Underlying().(*types.Basic).Info(); {
	case info&types.IsString != 0:
		return v.code.Clone().Op("!=").Lit("")
	case info&types.IsBoolean != 0:
		return v.code.Clone()
	}
	return v.code.Clone().Op("!=").Lit(0)
}

func (v value) ifSet(code ...jen.Code) jen.Code {
	if condition := v.condition(); condition != nil {
		return jen.If(condition).Block(code...)
	}
	return jen.Custom(jen.Options{Separator: "\n"}, code...)
}

// isNameable reports whether another package can spell a type.
func isNameable(t types.Type) bool {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return t.Kind() != types.Invalid
	case *types.Named:
		return t.Obj().Exported() && t.TypeArgs().Len() == 0
	case *types.Pointer:
		return isNameable(t.Elem())
	case *types.Slice:
		return isNameable(t.Elem())
	case *types.Map:
		return isNameable(t.Key()) && isNameable(t.Elem())
	}
	return false
}

// typeCode spells a nameable type.
func typeCode(t types.Type) *jen.Statement {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return jen.Qual(t.Obj().Pkg().Path(), t.Obj().Name())
	case *types.Pointer:
		return jen.Op("*").Add(typeCode(t.Elem()))
	case *types.Slice:
		return jen.Index().Add(typeCode(t.Elem()))
	case *types.Map:
		return jen.Map(typeCode(t.Key())).Add(typeCode(t.Elem()))
	}
	return jen.Id(t.String())
}
