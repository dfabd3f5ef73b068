package generate

import (
	"go/types"

	"github.com/convgen/convgen/internal/file/goapi"
)

// assign returns the statements that give a zero dst what JSON would carry over
// from src. It reports false if no plain statements do.
func (e *emitter) assign(dst, src value, steps *stepTree) (string, bool) {
	if steps == nil && types.Identical(dst.t, src.t) {
		if code := e.copy(dst, src); code != "" {
			return code, true
		}
	}
	switch {
	case !isNameable(dst.t):
		return "", false
	case src.is(pointerKind):
		code, ok := e.assign(dst, src.pointee(), steps)
		return src.ifSet(code), ok
	case dst.is(pointerKind):
		code, ok := e.assign(dst.pointee(), src, steps)
		return src.ifSet(dst.set(call("new", typeCode(dst.element()))), code), ok && !src.omitZero
	case goapi.EncodesItself(src.t) || goapi.EncodesItself(dst.t) || src.kind() != dst.kind():
		return "", false
	case src.is(structKind):
		return e.structCall(dst, src, steps)
	case src.isCollection():
		loop, ok := e.assignEach(dst, src, steps)
		return block("if "+src.code+" != nil", dst.set(call("make", typeCode(dst.t), call("len", src.code))), loop), ok
	}
	ok := src.is(scalarKind) && types.Identical(src.t.Underlying(), dst.t.Underlying())
	return dst.set(call(typeCode(dst.t), src.code)), ok
}

// assignEach returns the loop over a slice, or over a map, whose values have no address.
func (e *emitter) assignEach(dst, src value, steps *stepTree) (string, bool) {
	suffix := e.local("")
	defer e.endLocal()
	if src.is(sliceKind) {
		i := "i" + suffix
		code, ok := e.assign(dst.index(i), src.index(i), steps)
		return block("for "+i+" := range "+src.code, code), ok
	}
	key, from, to := "key"+suffix, "value"+suffix, "converted"+suffix
	code, ok := e.assign(value{code: to, t: dst.element()}, value{code: from, t: src.element()}, steps)
	loop := block("for "+key+", "+from+" := range "+src.code,
		"var "+to+" "+typeCode(dst.element()), code, dst.index(key).set(to))
	return loop, ok && types.Identical(src.key(), dst.key())
}

// copy returns one statement that deep-copies a value, or "" if there is none.
func (e *emitter) copy(dst, src value) string {
	if src.is(scalarKind) {
		return dst.set(src.code)
	}
	if e.copiesItself(src.t) && src.is(structKind) {
		return call(src.operand()+".DeepCopyInto", dst.address())
	}
	inner := value{t: src.element()}
	if _, isNamed := src.t.(*types.Named); inner.t == nil || isNamed {
		return ""
	}
	optionalScalar := inner.is(pointerKind) && inner.pointee().is(scalarKind)
	switch {
	case src.is(pointerKind) && inner.is(scalarKind):
		return dst.set(callTyped("Clone", src.code))
	case src.is(pointerKind) && inner.is(structKind) && e.copiesItself(inner.t) && copiesToPointer(inner.t):
		return dst.set(src.operand() + ".DeepCopy()")
	case src.is(sliceKind) && inner.is(scalarKind):
		return dst.set(call(qualified("slices", "Clone"), src.code))
	case src.is(sliceKind) && optionalScalar:
		return dst.set(callTyped("CloneList", src.code))
	case src.is(mapKind) && inner.is(scalarKind):
		return dst.set(call(qualified("maps", "Clone"), src.code))
	case src.is(mapKind) && optionalScalar && types.Identical(src.key(), types.Typ[types.String]):
		return dst.set(callTyped("CloneMap", src.code))
	}
	return ""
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
	return ok && signature.Results().Len() == 1 &&
		types.Identical(signature.Results().At(0).Type(), types.NewPointer(t))
}
