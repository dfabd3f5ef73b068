package generate

import (
	"go/types"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/file/goapi"
	"github.com/convgen/convgen/internal/support/xslices"
)

// value is a Go expression with its type.
type value struct {
	code                string
	t                   types.Type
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

func fieldOf(parent string, field goapi.Field) value {
	for _, embedded := range field.Embedded {
		parent += "." + embedded.Name()
	}
	code := parent + "." + field.Var.Name()
	return value{code: code, t: field.Type(), omitEmpty: field.OmitEmpty, omitZero: field.OmitZero}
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

func (v value) key() types.Type { return v.t.Underlying().(*types.Map).Key() }

func (v value) isCollection() bool { return v.is(sliceKind) || v.is(mapKind) }

func (v value) pointee() value { return value{code: "*" + v.code, t: v.element()} }

func (v value) index(at string) value {
	return value{code: v.operand() + "[" + at + "]", t: v.element()}
}

func (v value) address() string {
	if pointer, ok := strings.CutPrefix(v.code, "*"); ok {
		return pointer
	}
	return "&" + v.code
}

// operand returns the expression to index, or to select a field or method from.
func (v value) operand() string {
	if strings.HasPrefix(v.code, "*") {
		return "(" + v.code + ")"
	}
	return v.code
}

func (v value) set(to string) string { return v.code + " = " + to }

// condition is true when JSON would have the value. It is "" if JSON always has.
func (v value) condition() string {
	switch {
	case v.omitEmpty && v.isCollection():
		return call("len", v.code) + " > 0"
	case v.is(pointerKind) || v.isCollection():
		return v.code + " != nil"
	case !v.is(scalarKind) || !v.omitEmpty && !v.omitZero:
		return ""
	}
	switch info := v.t.Underlying().(*types.Basic).Info(); {
	case info&types.IsString != 0:
		return v.code + ` != ""`
	case info&types.IsBoolean != 0:
		return v.code
	}
	return v.code + " != 0"
}

func (v value) ifSet(statements ...string) string { return ifAnySet([]value{v}, statements...) }

func ifAnySet(values []value, statements ...string) string {
	conditions := xslices.Map(values, value.condition)
	if conditions == nil || slices.Contains(conditions, "") {
		return lines(statements...)
	}
	return block("if "+strings.Join(conditions, " || "), statements...)
}
