package generate

import (
	"fmt"
	"go/types"
	"slices"
	"strconv"

	"github.com/convgen/convgen/internal/file/goapi"
)

const useEngine = "hop.UseEngine()"

// structCall returns a call of the function for two structs, which it writes if it must.
func (e *emitter) structCall(dst, src value, steps *stepTree) (string, bool) {
	sourceFields, sourcePlain := goapi.Fields(src.t)
	targetFields, targetPlain := goapi.Fields(dst.t)
	named, isNamed := src.t.(*types.Named)
	if !sourcePlain || !targetPlain || !isNamed || !isNameable(src.t) || !isNameable(dst.t) {
		return "", false
	}
	key := [2]types.Type{src.t, dst.t}
	name := e.shared[key]
	if name == "" || steps != nil {
		name = e.names.claim("convert" + named.Obj().Name() + e.suffix)
		if steps == nil {
			e.shared[key] = name
		}
		slot, depth := len(e.pending), e.depth
		e.pending, e.depth = append(e.pending, ""), 0
		body := e.fields(sourceFields, targetFields, steps)
		head := fmt.Sprintf("func %s(hop *%s, src *%s, dst *%s)",
			name, qualified(typedPackage, "Hop"), typeCode(src.t), typeCode(dst.t))
		e.pending[slot], e.depth = block(head, body), depth
	}
	return call(name, "hop", src.address(), dst.address()), true
}

// fields returns the statements that fill dst from src.
func (e *emitter) fields(sourceFields, targetFields []goapi.Field, steps *stepTree) string {
	var code []string
	copied := map[*types.Var]bool{}
	for _, source := range sourceFields {
		name, step := steps.renamed(source.Name)
		target, inBoth := goapi.FieldNamed(targetFields, name)
		if embedded := e.sharedEmbedding(source, target, sourceFields, steps); embedded != nil {
			if !copied[embedded] {
				copied[embedded] = true
				code = append(code, fmt.Sprintf("src.%s.DeepCopyInto(&dst.%[1]s)", embedded.Name()))
			}
			continue
		}
		src := fieldOf("src", source)
		isStashed := step != nil && step.stash != nil
		switch {
		case step != nil && step.leaves && !e.down: // the move has it
		case isStashed && !step.repeated && !src.omitZero:
			code = append(code, src.ifSet(callTyped("Save", "hop", strconv.Quote(step.path), src.code)))
		case isStashed || !inBoth:
			code = append(code, src.ifSet(useEngine))
		default:
			code = append(code, e.field(fieldOf("dst", target), src, step))
		}
	}
	for _, target := range targetFields {
		step := steps.child(target.Name)
		if step != nil && step.stash != nil && !step.repeated &&
			(e.down && step.stash.Old || !e.down && step.stash.New) {
			code = append(code, callTyped("Restore", "hop", strconv.Quote(step.path), fieldOf("dst", target).address()))
		}
	}
	if steps != nil && steps.move != nil {
		code = append(code, e.move(sourceFields, targetFields, steps))
	}
	return lines(code...)
}

// sharedEmbedding returns the library struct that both versions embed a field
// from, if it can be copied whole.
func (e *emitter) sharedEmbedding(source, target goapi.Field, all []goapi.Field, steps *stepTree) *types.Var {
	if len(source.Embedded) == 0 || len(target.Embedded) == 0 {
		return nil
	}
	embedded, other := source.Embedded[0], target.Embedded[0]
	hasStep := slices.ContainsFunc(all, func(f goapi.Field) bool {
		return len(f.Embedded) > 0 && f.Embedded[0] == embedded && steps.child(f.Name) != nil
	})
	if hasStep || embedded.Name() != other.Name() || !types.Identical(embedded.Type(), other.Type()) ||
		!e.copiesItself(embedded.Type()) {
		return nil
	}
	return embedded
}

func (e *emitter) field(dst, src value, step *stepTree) string {
	code, ok := "", false
	unwraps := step != nil && step.unwrap != nil
	switch {
	case step != nil && step.translated && !unwraps:
		code, ok = e.cast(dst, src, step.cast)
	case step != nil && (step.translated || src.omitZero && src.is(structKind)), unwraps && len(step.unwrap.Keys) > 0:
	case unwraps && src.is(sliceKind):
		code, ok = e.listToItem(dst, src, step)
	case unwraps:
		code, ok = e.itemToList(dst, src, step)
	default:
		code, ok = e.assign(dst, src, step.inside())
		if src.omitEmpty && !dst.omitEmpty && src.isCollection() {
			code = src.ifSet(code)
		}
	}
	if !ok {
		return src.ifSet(useEngine)
	}
	return code
}

func (e *emitter) listToItem(dst, src value, step *stepTree) (string, bool) {
	name := e.local("item")
	defer e.endLocal()
	code, ok := e.assign(dst, value{code: "*" + name, t: src.element()}, step.inside())
	return ifNotNil(name, callTyped("Only", "hop", src.code), code), ok
}

func (e *emitter) itemToList(dst, src value, step *stepTree) (string, bool) {
	if !dst.is(sliceKind) || !isNameable(dst.t) {
		return "", false
	}
	item := value{code: src.code, t: src.t}
	if src.is(pointerKind) {
		item = src.pointee()
	}
	code, ok := e.assign(dst.index("0"), item, step.inside())
	return src.ifSet(dst.set(call("make", typeCode(dst.t), "1")), code), ok
}

// inside returns the steps under a field, or nil if there are none.
func (t *stepTree) inside() *stepTree {
	if t == nil || len(t.children) == 0 {
		return nil
	}
	return t
}

// local names a variable that hides none of the enclosing ones.
func (e *emitter) local(name string) string {
	e.depth++
	if e.depth > 1 {
		return fmt.Sprint(name, e.depth)
	}
	return name
}

func (e *emitter) endLocal() { e.depth-- }
