package generate

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/convgen/convgen/internal/file/goapi"
)

// structFunction is a written function, or one that is being written.
type structFunction struct{ name string }

// structCall returns a call of the function for two structs, which it writes if it must:
//
//	func convertDiskV1beta1ToV1beta2(hop *typed.Hop, src *v1beta1.Disk, dst *v1beta2.Disk)
func (e *emitter) structCall(dst, src value, steps *stepTree) (jen.Code, bool) {
	sourceFields, sourcePlain := goapi.Fields(src.t)
	targetFields, targetPlain := goapi.Fields(dst.t)
	named, isNamed := src.t.(*types.Named)
	if !sourcePlain || !targetPlain || !isNamed || !isNameable(src.t) || !isNameable(dst.t) {
		return nil, false
	}
	key := [2]types.Type{src.t, dst.t}
	function := e.shared[key]
	if function == nil || steps != nil {
		function = &structFunction{e.names.claim("convert" + named.Obj().Name() + e.suffix)}
		if steps == nil {
			e.shared[key] = function
		}
		slot, depth := len(e.pending), e.depth
		e.pending, e.depth = append(e.pending, nil), 0
		body := e.fields(sourceFields, targetFields, steps)
		e.pending[slot], e.depth = jen.Func().Id(function.name).Params(
			jen.Id("hop").Op("*").Qual(typedPackage, "Hop"),
			jen.Id("src").Op("*").Add(typeCode(src.t)),
			jen.Id("dst").Op("*").Add(typeCode(dst.t)),
		).Block(body...), depth
	}
	return jen.Id(function.name).Call(jen.Id("hop"), src.address(), dst.address()), true
}

// fields returns the statements that fill dst from src.
func (e *emitter) fields(sourceFields, targetFields []goapi.Field, steps *stepTree) (code []jen.Code) {
	src, dst := jen.Id("src"), jen.Id("dst")
	copied := map[*types.Var]bool{}
	for _, source := range sourceFields {
		target, inBoth := goapi.FieldNamed(targetFields, source.Name)
		if embedded := e.sharedEmbedding(source, target, sourceFields, steps); embedded != nil {
			if !copied[embedded] {
				copied[embedded] = true
				code = append(code, src.Clone().Dot(embedded.Name()).Dot("DeepCopyInto").Call(jen.Op("&").Add(dst).Dot(embedded.Name())))
			}
			continue
		}
		switch step := steps.child(source.Name); {
		case step != nil && step.leaves && !e.down: // the move has it
		case step != nil && step.stash != nil:
			code = append(code, e.save(fieldOf(src, source), step))
		case inBoth:
			code = append(code, e.field(fieldOf(dst, target), fieldOf(src, source), step)...)
		default:
			code = append(code, engineIfSet(fieldOf(src, source)))
		}
	}
	for _, target := range targetFields {
		step := steps.child(target.Name)
		if step != nil && step.stash != nil && !step.repeated && (e.down && step.stash.Old || !e.down && step.stash.New) {
			code = append(code, jen.Qual(typedPackage, "Restore").Call(jen.Id("hop"), jen.Lit(step.path), fieldOf(dst, target).address()))
		}
	}
	if steps != nil && steps.move != nil {
		code = append(code, e.move(sourceFields, targetFields, steps)...)
	}
	return code
}

// sharedEmbedding returns the library struct that both versions embed a field
// from, if it can be copied whole.
func (e *emitter) sharedEmbedding(source, target goapi.Field, all []goapi.Field, steps *stepTree) *types.Var {
	if len(source.Embedded) == 0 || len(target.Embedded) == 0 {
		return nil
	}
	embedded := source.Embedded[0]
	hasStep := slices.ContainsFunc(all, func(f goapi.Field) bool {
		return len(f.Embedded) > 0 && f.Embedded[0] == embedded && steps.child(f.Name) != nil
	})
	if hasStep || embedded.Name() != target.Embedded[0].Name() || !types.Identical(embedded.Type(), target.Embedded[0].Type()) || !e.copiesItself(embedded.Type()) {
		return nil
	}
	return embedded
}

// save returns:
//
//	if src.Legacy != nil { typed.Save(hop, "spec.forProvider.legacy", src.Legacy) }
func (e *emitter) save(src value, step *stepTree) jen.Code {
	if step.repeated || src.omitZero {
		return engineIfSet(src)
	}
	return src.ifSet(jen.Qual(typedPackage, "Save").Call(jen.Id("hop"), jen.Lit(step.path), src.code))
}

func (e *emitter) field(dst, src value, step *stepTree) []jen.Code {
	var code []jen.Code
	ok := false
	switch {
	case step != nil && (step.translated || src.omitZero && src.is(structKind) || step.unwrap != nil && len(step.unwrap.Keys) > 0):
	case step != nil && step.unwrap != nil && src.is(sliceKind):
		code, ok = e.listToItem(dst, src, step)
	case step != nil && step.unwrap != nil:
		code, ok = e.itemToList(dst, src, step)
	default:
		if code, ok = e.assign(dst, src, step); ok && src.omitEmpty && !dst.omitEmpty && (src.is(sliceKind) || src.is(mapKind)) {
			code = []jen.Code{src.ifSet(code...)}
		}
	}
	if !ok {
		return []jen.Code{engineIfSet(src)}
	}
	return code
}

// listToItem returns:
//
//	if item := typed.Only(hop, src.Disk); item != nil { <assign *item> }
func (e *emitter) listToItem(dst, src value, step *stepTree) ([]jen.Code, bool) {
	name := e.local("item")
	defer e.endLocal()
	item := value{code: jen.Id(name), t: types.NewPointer(src.element())}.pointee()
	code, ok := e.assign(dst, item, step.inside())
	return []jen.Code{jen.If(jen.Id(name).Op(":=").Qual(typedPackage, "Only").Call(jen.Id("hop"), src.code), jen.Id(name).Op("!=").Nil()).Block(code...)}, ok
}

// itemToList returns:
//
//	if src.Disk != nil { dst.Disk = make([]v1beta1.Disk, 1); <assign dst.Disk[0]> }
func (e *emitter) itemToList(dst, src value, step *stepTree) ([]jen.Code, bool) {
	if !dst.is(sliceKind) || !isNameable(dst.t) {
		return nil, false
	}
	item := value{code: src.code, t: src.t}
	if src.is(pointerKind) {
		item = src.pointee()
	}
	code, ok := e.assign(dst.index(jen.Lit(0)), item, step.inside())
	return []jen.Code{src.ifSet(append([]jen.Code{dst.set(jen.Make(typeCode(dst.t), jen.Lit(1)))}, code...)...)}, ok
}

// inside returns the steps under an unwrap, or nil if there are none.
func (t *stepTree) inside() *stepTree {
	if len(t.children) == 0 {
		return nil
	}
	return t
}

func engineIfSet(src value) jen.Code {
	return src.ifSet(useEngine())
}

func useEngine() jen.Code {
	return jen.Id("hop").Dot("UseEngine").Call()
}

// local names a variable that hides none of the enclosing ones.
func (e *emitter) local(name string) string {
	if e.depth++; e.depth > 1 {
		return fmt.Sprint(name, e.depth)
	}
	return name
}

func (e *emitter) endLocal() { e.depth-- }
