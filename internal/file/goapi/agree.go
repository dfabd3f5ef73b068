package goapi

import (
	"errors"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/shape"
)

const (
	regenerate = "run controller-gen before convgen generate, so that the CRDs come from these types"
	undeclared = "this field's Go type is not declared; fix it, or run go mod tidy if its package is missing"
)

// Agree reports where a kind's Go type differs from its CRD's version.
func (a *APIs) Agree(kind *types.Named, version *shape.Shape) error {
	fields, _ := Fields(kind)
	metadata, ok := FieldNamed(fields, "metadata")
	if !ok || metadata.Var.Name() != "ObjectMeta" || !metadata.Var.Embedded() {
		return a.errorAt(kind.Obj().Pos(), fieldpath.Of("metadata"),
			"%s must embed metav1.TypeMeta and metav1.ObjectMeta", kind.Obj().Name())
	}
	return errors.Join(a.agreeOnFields(kind, kind.Obj().Pos(), version, nil)...)
}

func (a *APIs) agreeOnFields(t types.Type, at token.Pos, block *shape.Shape, path fieldpath.Path) (errs []error) {
	fields, _ := Fields(t)
	for _, field := range fields {
		inner := path.Child(field.Name)
		switch {
		case isInvalid(field.Type()):
			return []error{a.errorAt(field.Var.Pos(), inner, undeclared)}
		case len(path) == 0 && slices.Contains(shape.MetaFields, field.Name):
		case block.Member(field.Name) != nil:
			errs = append(errs, a.agree(field.Type(), field.Var.Pos(), block.Member(field.Name), inner)...)
		case len(field.Embedded) == 0: // a library may have gained a field
			errs = append(errs, a.errorAt(field.Var.Pos(), inner,
				"the Go type has this field and the CRD does not; %s", regenerate))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(block.Fields)) {
		if _, ok := FieldNamed(fields, name); !ok {
			errs = append(errs, a.errorAt(at, path.Child(name),
				"the CRD has this field and the Go type does not; %s", regenerate))
		}
	}
	return errs
}

func (a *APIs) agree(t types.Type, at token.Pos, want *shape.Shape, path fieldpath.Path) []error {
	if isInvalid(t) {
		return []error{a.errorAt(at, path, undeclared)}
	}
	t = Pointee(t)
	named, isNamed := t.(*types.Named)
	if want.Type == shape.Any || EncodesItself(t) || isNamed && !a.Owns(named) {
		return nil
	}
	switch underlying := t.Underlying().(type) {
	case *types.Struct:
		if isNamed {
			at = named.Obj().Pos()
		}
		if want.Type == shape.Object {
			return a.agreeOnFields(t, at, want, path)
		}
	case *types.Slice:
		if want.Type == shape.List {
			return a.agree(underlying.Elem(), at, want.Items, path.With(fieldpath.EveryItem))
		}
		if want.Type == shape.Bytes {
			return nil
		}
	case *types.Map:
		if want.Others != nil {
			return a.agree(underlying.Elem(), at, want.Others, path.With(fieldpath.EveryKey))
		}
	case *types.Basic:
		if underlying.Info()&basicKinds[want.Type] != 0 {
			return nil
		}
	default:
		return nil
	}
	goType := types.TypeString(t, (*types.Package).Name)
	return []error{a.errorAt(at, path, "the Go type is %s and the CRD's is %s; %s", goType, want.Type, regenerate)}
}

var basicKinds = map[shape.Type]types.BasicInfo{
	shape.String: types.IsString, shape.Time: types.IsString, shape.Bytes: types.IsString,
	shape.Number: types.IsFloat, shape.Int: types.IsInteger, shape.Int32: types.IsInteger, shape.Bool: types.IsBoolean,
}
