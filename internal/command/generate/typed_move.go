package generate

import (
	"go/types"

	"github.com/dave/jennifer/jen"

	"github.com/convgen/convgen/internal/file/goapi"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/pkg/conversion"
)

// moveSite is a block of the older initProvider, and its counterpart in the
// result's forProvider.
type moveSite struct {
	path                   string
	init, dest             *jen.Statement
	initFields, destFields []goapi.Field
	steps                  *stepTree // those in forProvider
}

// move returns the statements of the move, which follow spec's assignments.
// Going down, what they do not cover is left in the record, and so to the engine.
func (e *emitter) move(sourceFields, targetFields []goapi.Field, spec *stepTree) []jen.Code {
	at := moveSite{path: "spec", init: jen.Id("src"), dest: jen.Id("dst"), initFields: sourceFields, destFields: targetFields, steps: spec}
	if e.down {
		at.init, at.initFields = at.dest, targetFields
	}
	return e.moveField(at, *spec.move, spec.move.To)
}

func (e *emitter) moveField(at moveSite, field conversion.MovedField, to string) []jen.Code {
	members := append([]conversion.MovedField{field}, field.With...)
	var from, dest []value
	plain := len(field.Rivals) == 0 && !field.Whole && field.Values == nil
	for i, member := range members {
		if i > 0 {
			to = member.From
		}
		source, hasSource := goapi.FieldNamed(at.initFields, member.From)
		target, hasTarget := goapi.FieldNamed(at.destFields, to)
		if hasSource {
			from = append(from, fieldOf(at.init, source))
		}
		if plain = plain && hasSource && hasTarget; plain {
			dest = append(dest, fieldOf(at.dest, target))
		}
	}
	var code []jen.Code
	switch {
	case !plain:
	case field.Fields != nil || field.Items != nil:
		code = e.moveBlock(at, field, from[0], dest[0], at.steps.child(to))
	default:
		code = e.moveUnit(at, members, from, dest)
	}
	if code == nil && !e.down {
		return []jen.Code{ifAnySet(from, useEngine())}
	}
	return code
}

// moveBlock returns nil unless the block is in no repeated one, and else:
//
//	if from := typed.Only(hop, src.InitProvider.Disk); from != nil {
//		if to := dst.ForProvider.Disk; to != nil { <moves> } else { hop.UseEngine() }
//	}
func (e *emitter) moveBlock(at moveSite, field conversion.MovedField, from, dest value, steps *stepTree) []jen.Code {
	inner := moveSite{path: fieldpath.Join(at.path, field.From), steps: steps}
	if field.Items != nil {
		if !field.Single || field.Items.Fields == nil {
			return nil
		}
		inner.path, field = inner.path+"[0]", *field.Items
	}
	suffix := e.local("")
	defer e.endLocal()
	var fromPointer, destPointer jen.Code
	var plain [2]bool
	inner.init, fromPointer, inner.initFields, plain[0] = openBlock(from, "from"+suffix)
	inner.dest, destPointer, inner.destFields, plain[1] = openBlock(dest, "to"+suffix)
	if !plain[0] || !plain[1] || steps != nil && (steps.stash != nil || steps.translated) {
		return nil
	}
	if fromPointer == nil && destPointer == nil {
		e.endLocal() // no variable was needed
		defer e.local("")
	}
	var code []jen.Code
	for _, member := range field.Fields {
		code = append(code, e.moveField(inner, member, member.From)...)
	}
	if code == nil {
		return nil
	}
	if destPointer != nil {
		guarded := jen.If(inner.dest.Clone().Op(":=").Add(destPointer), inner.dest.Clone().Op("!=").Nil()).Block(code...)
		if code = []jen.Code{guarded}; !e.down {
			guarded.Else().Block(useEngine())
		}
	}
	if fromPointer != nil {
		code = []jen.Code{jen.If(inner.init.Clone().Op(":=").Add(fromPointer), inner.init.Clone().Op("!=").Nil()).Block(code...)}
	}
	return code
}

// openBlock returns the expression that selects a block's fields. If the block
// can be absent, that is a variable, and pointer is its value.
func openBlock(block value, variable string) (selector *jen.Statement, pointer jen.Code, fields []goapi.Field, plain bool) {
	switch {
	case block.is(structKind):
		fields, plain = goapi.Fields(block.t)
		return block.code, nil, fields, plain && !block.omitZero
	case block.is(pointerKind):
		pointer = block.code
	case block.is(sliceKind):
		pointer = jen.Qual(typedPackage, "Only").Call(jen.Id("hop"), block.code)
	default:
		return nil, nil, nil, false
	}
	fields, plain = goapi.Fields(block.element())
	return jen.Id(variable), pointer, fields, plain
}

// moveUnit returns nil for types that the helpers do not take. Else, going up:
//
//	if from.Zone != nil {
//		if hop.Moves(path, typed.Value(to.Zone)) { to.Zone = typed.Clone(from.Zone) } else { typed.Lose(hop, path, from.Zone) }
//	}
//
// and going down:
//
//	if hop.Returns(path, typed.Value(to.Zone)) { from.Zone, to.Zone = to.Zone, nil
//	} else if typed.InForce(typed.Value(to.Zone)) { typed.Regain(hop, path, &from.Zone) }
func (e *emitter) moveUnit(at moveSite, members []conversion.MovedField, from, dest []value) []jen.Code {
	var states, wins, loses []jen.Code
	for i, member := range members {
		state := stateOf(dest[i], member.Reference)
		if state == nil || stateOf(from[i], member.Reference) == nil || at.steps.child(member.From) != nil || !types.Identical(from[i].t, dest[i].t) {
			return nil
		}
		states = append(states, state)
		path := jen.Lit(fieldpath.Join(at.path, member.From))
		if e.down {
			wins = append(wins, jen.List(from[i].code, dest[i].code).Op("=").List(dest[i].code, jen.Nil()))
			loses = append(loses, jen.Qual(typedPackage, "Regain").Call(jen.Id("hop"), path, from[i].address()))
			continue
		}
		copied, ok := e.assign(dest[i], from[i], nil)
		if !ok {
			return nil
		}
		var lose jen.Code = jen.Qual(typedPackage, "Lose").Call(jen.Id("hop"), path, from[i].code)
		if len(members) > 1 {
			lose = from[i].ifSet(lose)
		}
		wins, loses = append(wins, copied...), append(loses, lose)
	}
	arguments := append([]jen.Code{jen.Lit(fieldpath.Join(at.path, members[0].From))}, states...)
	if e.down {
		return []jen.Code{jen.If(jen.Id("hop").Dot("Returns").Call(arguments...)).Block(wins...).
			Else().If(jen.Qual(typedPackage, "InForce").Call(states...)).Block(loses...)}
	}
	return []jen.Code{ifAnySet(from, jen.If(jen.Id("hop").Dot("Moves").Call(arguments...)).Block(wins...).Else().Block(loses...))}
}

func stateOf(field value, isReference bool) jen.Code {
	helper := ""
	switch {
	case field.is(sliceKind) && field.omitEmpty && !goapi.EncodesItself(field.t):
		helper = "List"
	case !field.is(pointerKind) || goapi.EncodesItself(field.element()):
		return nil
	case isReference && field.pointee().is(structKind):
		helper = "Reference"
	case types.Comparable(field.element()):
		helper = "Value"
	default:
		return nil
	}
	return jen.Qual(typedPackage, helper).Call(field.code)
}

func ifAnySet(values []value, code jen.Code) jen.Code {
	var condition *jen.Statement
	for _, v := range values {
		switch set := v.condition(); {
		case set == nil:
			return code
		case condition == nil:
			condition = set
		default:
			condition = condition.Op("||").Add(set)
		}
	}
	if condition == nil {
		return code
	}
	return jen.If(condition).Block(code)
}
