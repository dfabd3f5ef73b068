package generate

import (
	"go/types"
	"strconv"
	"strings"

	"github.com/convgen/convgen/internal/file/goapi"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/pkg/conversion"
)

// moveSite is a block of the older initProvider, and its counterpart in the
// result's forProvider.
type moveSite struct {
	path, init, dest       string
	initFields, destFields []goapi.Field
	newerFields            []goapi.Field // of the counterpart in the newer version
	steps                  *stepTree     // those in forProvider
}

// move returns the statements of the move, which follow spec's assignments.
// Going down, what they do not cover is left in the record, and so to the engine.
func (e *emitter) move(sourceFields, targetFields []goapi.Field, spec *stepTree) string {
	at := moveSite{"spec", "src", "dst", sourceFields, targetFields, targetFields, spec}
	if e.down {
		at.init, at.initFields, at.newerFields = at.dest, targetFields, sourceFields
	}
	return e.moveField(at, *spec.move, spec.move.To)
}

func (e *emitter) moveField(at moveSite, field conversion.MovedField, to string) string {
	members := append([]conversion.MovedField{field}, field.With...)
	var from, dest []value
	plain := len(field.Rivals) == 0
	for i, member := range members {
		if i > 0 {
			to = member.From
		}
		source, hasSource := goapi.FieldNamed(at.initFields, member.From)
		target, hasTarget := goapi.FieldNamed(at.destFields, to)
		if hasSource {
			from = append(from, fieldOf(at.init, source))
		}
		plain = plain && hasSource && hasTarget
		if plain {
			dest = append(dest, fieldOf(at.dest, target))
		}
	}
	var code string
	switch {
	case !plain:
	case field.Values != nil:
		if field.Fields == nil {
			code = e.moveMap(at, field, from[0], dest[0])
		}
	case field.Fields != nil || field.Items != nil:
		code = e.moveBlock(at, field, from[0], dest[0], at.steps.child(to))
	default:
		code = e.moveUnit(at, members, from, dest)
	}
	if code == "" && !e.down {
		return ifAnySet(from, useEngine)
	}
	return code
}

// moveMap returns "" for all but a map of optional scalars that leaves whole.
func (e *emitter) moveMap(at moveSite, field conversion.MovedField, from, dest value) string {
	item := value{t: from.element()}
	if !field.Whole || field.With != nil || at.steps.child(field.From) != nil || !from.omitEmpty ||
		!from.is(mapKind) || !item.is(pointerKind) || !item.pointee().is(scalarKind) ||
		goapi.EncodesItself(item.element()) || !types.Identical(from.t, dest.t) ||
		!types.Identical(from.t, types.NewMap(types.Typ[types.String], types.NewPointer(item.element()))) {
		return ""
	}
	path := strconv.Quote(fieldpath.Join(at.path, field.From))
	if e.down {
		return callTyped("ReturnMap", "hop", path, from.address(), dest.address())
	}
	return callTyped("MoveMap", "hop", path, from.code, dest.address())
}

// moveUnit returns "" for types that the helpers do not take.
func (e *emitter) moveUnit(at moveSite, members []conversion.MovedField, from, dest []value) string {
	var states, wins, loses []string
	for i, member := range members {
		state := stateOf(dest[i], member.Reference)
		if state == "" || stateOf(from[i], member.Reference) == "" ||
			at.steps.child(member.From) != nil || !types.Identical(from[i].t, dest[i].t) {
			return ""
		}
		states = append(states, state)
		path := strconv.Quote(fieldpath.Join(at.path, member.From))
		if e.down {
			wins = append(wins, from[i].code+", "+dest[i].code+" = "+dest[i].code+", nil")
			loses = append(loses, callTyped("Regain", "hop", path, from[i].address()))
			continue
		}
		copied, ok := e.assign(dest[i], from[i], nil)
		if !ok {
			return ""
		}
		lose := callTyped("Lose", "hop", path, from[i].code)
		if len(members) > 1 {
			lose = from[i].ifSet(lose)
		}
		wins, loses = append(wins, copied), append(loses, lose)
	}
	path, state := strconv.Quote(fieldpath.Join(at.path, members[0].From)), strings.Join(states, ", ")
	if e.down {
		return block(call("if hop.Returns", path, state), wins...) +
			block(" else if "+callTyped("InForce", state), loses...)
	}
	return ifAnySet(from, block(call("if hop.Moves", path, state), wins...)+block(" else", loses...))
}

func stateOf(field value, isReference bool) string {
	switch {
	case field.is(sliceKind) && field.omitEmpty && !goapi.EncodesItself(field.t):
		return callTyped("List", field.code)
	case !field.is(pointerKind) || goapi.EncodesItself(field.element()):
	case isReference && field.pointee().is(structKind):
		return callTyped("Reference", field.code)
	case types.Comparable(field.element()):
		return callTyped("Value", field.code)
	}
	return ""
}
