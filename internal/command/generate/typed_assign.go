package generate

import (
	"go/types"

	"github.com/dave/jennifer/jen"

	"github.com/convgen/convgen/internal/file/goapi"
)

// assign returns the statements that give a zero dst what JSON would carry over
// from src. It reports false if no plain statements do.
func (e *emitter) assign(dst, src value, steps *stepTree) ([]jen.Code, bool) {
	if steps == nil && types.Identical(dst.t, src.t) {
		if code := e.copy(dst, src); code != nil {
			return []jen.Code{code}, true
		}
	}
	switch {
	case !isNameable(dst.t):
		return nil, false
	case src.is(pointerKind):
		code, ok := e.assign(dst, src.pointee(), steps)
		return []jen.Code{src.ifSet(code...)}, ok
	case dst.is(pointerKind):
		return e.assignToPointer(dst, src, steps)
	case goapi.EncodesItself(src.t) || goapi.EncodesItself(dst.t) || src.kind() != dst.kind():
		return nil, false
	case src.is(structKind):
		call, ok := e.structCall(dst, src, steps)
		return []jen.Code{call}, ok
	case src.is(sliceKind):
		return e.assignItems(dst, src, steps)
	case src.is(mapKind):
		return e.assignValues(dst, src, steps)
	}
	return []jen.Code{dst.set(typeCode(dst.t).Call(src.code))}, src.is(scalarKind) && types.Identical(src.t.Underlying(), dst.t.Underlying())
}

// copy returns one statement that deep-copies a value, or nil if there is none.
func (e *emitter) copy(dst, src value) jen.Code {
	call := func(pkg, name string) jen.Code { return dst.set(jen.Qual(pkg, name).Call(src.code)) }
	if src.is(scalarKind) {
		return dst.set(src.code)
	}
	if e.copiesItself(src.t) && src.is(structKind) {
		return src.receiver().Dot("DeepCopyInto").Call(dst.address())
	}
	inner := value{t: src.element()}
	if _, isNamed := src.t.(*types.Named); inner.t == nil || isNamed {
		return nil
	}
	optionalScalar := inner.is(pointerKind) && inner.pointee().is(scalarKind)
	switch {
	case src.is(pointerKind) && inner.is(scalarKind):
		return call(typedPackage, "Clone")
	case src.is(pointerKind) && inner.is(structKind) && e.copiesItself(inner.t) && copiesToPointer(inner.t):
		return dst.set(src.receiver().Dot("DeepCopy").Call())
	case src.is(sliceKind) && inner.is(scalarKind):
		return call("slices", "Clone")
	case src.is(sliceKind) && optionalScalar:
		return call(typedPackage, "CloneList")
	case src.is(mapKind) && inner.is(scalarKind):
		return call("maps", "Clone")
	case src.is(mapKind) && optionalScalar && types.Identical(src.t.Underlying().(*types.Map).Key(), types.Typ[types.String]):
		return call(typedPackage, "CloneMap")
	}
	return nil
}

// copiesItself is true for a library's type with DeepCopyInto. The provider's
// own are copied field by field, so the output is the same before and after
// controller-gen has run.
func (e *emitter) copiesItself(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && !e.apis.Owns(named) && goapi.HasMethod(named, "DeepCopyInto")
}

// copiesToPointer is false for a Quantity, whose DeepCopy returns a value.
func copiesToPointer(t types.Type) bool {
	method, _, _ := types.LookupFieldOrMethod(t, true, nil, "DeepCopy")
	if method == nil {
		return false
	}
	signature, ok := method.Type().(*types.Signature)
	return ok && signature.Results().Len() == 1 && types.Identical(signature.Results().At(0).Type(), types.NewPointer(t))
}

// assignToPointer returns:
//
//	dst.Disk = new(v1beta2.Disk); <assign *dst.Disk>
func (e *emitter) assignToPointer(dst, src value, steps *stepTree) ([]jen.Code, bool) {
	code, ok := e.assign(dst.pointee(), src, steps)
	code = append([]jen.Code{dst.set(jen.New(typeCode(dst.element())))}, code...)
	if src.condition() != nil {
		code = []jen.Code{src.ifSet(code...)}
	}
	return code, ok && !src.omitZero
}

// assignItems returns:
//
//	if src.Rules != nil {
//		dst.Rules = make([]v1beta2.Rule, len(src.Rules))
//		for i := range src.Rules { <assign dst.Rules[i]> }
//	}
func (e *emitter) assignItems(dst, src value, steps *stepTree) ([]jen.Code, bool) {
	i := jen.Id(e.local("i"))
	defer e.endLocal()
	code, ok := e.assign(dst.index(i), src.index(i), steps)
	return []jen.Code{jen.If(src.code.Clone().Op("!=").Nil()).Block(
		dst.set(jen.Make(typeCode(dst.t), jen.Len(src.code))),
		jen.For(i.Clone().Op(":=").Range().Add(src.code)).Block(code...),
	)}, ok
}

// assignValues is assignItems for a map, whose values have no address.
func (e *emitter) assignValues(dst, src value, steps *stepTree) ([]jen.Code, bool) {
	suffix := e.local("")
	defer e.endLocal()
	key, from, to := jen.Id("key"+suffix), jen.Id("value"+suffix), jen.Id("converted"+suffix)
	code, ok := e.assign(value{code: to, t: dst.element()}, value{code: from, t: src.element()}, steps)
	code = append([]jen.Code{jen.Var().Add(to).Add(typeCode(dst.element()))}, append(code, dst.index(key).set(to))...)
	return []jen.Code{jen.If(src.code.Clone().Op("!=").Nil()).Block(
		dst.set(jen.Make(typeCode(dst.t), jen.Len(src.code))),
		jen.For(jen.List(key, from).Op(":=").Range().Add(src.code)).Block(code...),
	)}, ok && types.Identical(src.t.Underlying().(*types.Map).Key(), dst.t.Underlying().(*types.Map).Key())
}
