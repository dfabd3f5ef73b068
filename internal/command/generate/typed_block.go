package generate

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/convgen/convgen/internal/file/goapi"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/pkg/conversion"
)

// openedBlock is a struct, a pointer to one, or a list of one.
type openedBlock struct {
	value
	// pointer is an expression for a block that can be absent, and name is what its members' code calls it.
	pointer, name string
	fields        []goapi.Field
}

// blockMove is the move of a block's members.
type blockMove struct {
	from, dest openedBlock
	path       string // quoted
	members    string // their statements
	made       string // a variable's name
	isList     bool   // in the older version
}

// moveBlock returns "" unless the block is in no repeated one.
func (e *emitter) moveBlock(at moveSite, field conversion.MovedField, from, dest value, steps *stepTree) string {
	path, members := fieldpath.Join(at.path, field.From), field.Fields
	m := blockMove{path: strconv.Quote(path), isList: field.Items != nil}
	if m.isList {
		if !field.Single || field.Items.Fields == nil {
			return ""
		}
		path, members = path+"[0]", field.Items.Fields
	}
	suffix := ""
	if !from.is(structKind) || !dest.is(structKind) {
		suffix = e.local("")
		defer e.endLocal()
	}
	var fromPlain, destPlain bool
	m.from, fromPlain = openBlock(from, "from"+suffix)
	m.dest, destPlain = openBlock(dest, "to"+suffix)
	m.made = "made" + suffix
	newerFields := at.newerBlock(cmp.Or(field.To, field.From))
	hasKeys := len(field.Keys) > 0 || steps != nil && steps.unwrap != nil && len(steps.unwrap.Keys) > 0
	// Without omitempty a nil is a null, and the engine removes no block that has one.
	canMake := m.canMake() && !hasKeys && (!e.down || canBeEmpty(m.dest.fields) && canBeEmpty(newerFields))
	if !fromPlain || !destPlain || steps != nil && (steps.stash != nil || steps.translated) ||
		field.Whole && (!canMake || !canBeEmpty(m.from.fields) || !leavesNothing(m.from.fields, members)) {
		return ""
	}
	inner := moveSite{path, m.from.name, m.dest.name, m.from.fields, m.dest.fields, newerFields, steps}
	for _, member := range members {
		m.members = lines(m.members, e.moveField(inner, member, member.From))
	}
	switch {
	case m.members == "":
		return ""
	case !canMake && e.down:
		return m.from.ifPresent(m.dest.ifPresent(m.members))
	case !canMake && m.dest.pointer != "":
		return m.from.ifPresent(m.dest.ifPresent(m.members) + block(" else", useEngine))
	case !canMake:
		return m.from.ifPresent(m.members)
	case e.down && field.Whole:
		return m.wholeDown()
	case e.down:
		return m.from.ifPresent(m.dest.ifPresent(m.wasMade(), m.members, m.unmake()))
	case field.Whole:
		return m.wholeUp()
	}
	return m.from.ifPresent(m.up())
}

// newerBlock returns the fields of a block in the newer forProvider, or nil.
func (at moveSite) newerBlock(name string) []goapi.Field {
	field, ok := goapi.FieldNamed(at.newerFields, name)
	if !ok {
		return nil
	}
	opened, _ := openBlock(fieldOf("", field), "")
	return opened.fields
}

func canBeEmpty(fields []goapi.Field) bool {
	return len(fields) > 0 && !slices.ContainsFunc(fields, func(f goapi.Field) bool {
		v := fieldOf("", f)
		return !f.OmitEmpty || len(f.Embedded) > 0 || !v.is(pointerKind) && !v.isCollection()
	})
}

// canMake is true if both blocks can be absent, and so can all that the destination has.
func (m blockMove) canMake() bool {
	return m.from.pointer != "" && m.dest.pointer != "" && isNameable(m.from.t) && isNameable(m.dest.t) &&
		!slices.ContainsFunc(m.dest.members(), func(v value) bool { return !v.is(pointerKind) && !v.isCollection() })
}

// leavesNothing is true if the members are all of a block's fields, and the blocks among them leave whole.
func leavesNothing(fields []goapi.Field, members []conversion.MovedField) bool {
	count := 0
	for _, member := range members {
		if !member.Whole && (member.Fields != nil || member.Items != nil || member.Values != nil) {
			return false
		}
		count += 1 + len(member.With)
	}
	return count == len(fields)
}

func (m blockMove) up() string {
	return lines(
		m.dest.name+", "+m.made+" := "+callTyped("OrNew", m.dest.pointer),
		m.members,
		block("if "+m.made+" && "+callTyped("Filled", m.dest.name), m.dest.attach(), call("hop.Made", m.path)))
}

// wholeUp leaves it to the engine to record a block with nothing in it.
func (m blockMove) wholeUp() string {
	code := m.up()
	if m.isList {
		code = lines(code, call("hop.Emptied", m.path))
	}
	return m.from.ifPresent(block("if "+callTyped("IsEmpty", m.from.name), useEngine), code)
}

func (m blockMove) wholeDown() string {
	code := lines(
		m.wasMade(),
		m.from.name+" := "+call("new", typeCode(m.from.element())),
		m.members,
		block("if "+callTyped("Filled", m.from.name), m.from.attach(), m.unmake()))
	if m.isList {
		code = block(call("if hop.WasEmptied", m.path), code)
	}
	return m.dest.ifPresent(code)
}

func (m blockMove) wasMade() string {
	return m.made + " := " + callTyped("WasMade", "hop", m.path, m.dest.name)
}

func (m blockMove) unmake() string {
	return block("if "+m.made+" && "+callTyped("IsEmpty", m.dest.name), m.dest.set("nil"))
}

func openBlock(v value, name string) (b openedBlock, plain bool) {
	b = openedBlock{value: v, name: name}
	switch v.kind() {
	case structKind:
		b.name = v.code
		b.fields, plain = goapi.Fields(v.t)
		return b, plain && !v.omitZero
	case pointerKind:
		b.pointer = v.code
	case sliceKind:
		b.pointer = callTyped("Only", "hop", v.code)
	default:
		return b, false
	}
	b.fields, plain = goapi.Fields(v.element())
	return b, plain
}

func (b openedBlock) members() []value {
	return xslices.Map(b.fields, func(f goapi.Field) value { return fieldOf(b.name, f) })
}

func (b openedBlock) ifPresent(statements ...string) string {
	if b.pointer == "" {
		return lines(statements...)
	}
	return ifNotNil(b.name, b.pointer, statements...)
}

// attach puts a new block in its place.
func (b openedBlock) attach() string {
	if b.is(sliceKind) {
		return b.set(typeCode(b.t) + "{*" + b.name + "}")
	}
	return b.set(b.name)
}
