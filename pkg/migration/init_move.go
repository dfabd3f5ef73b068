package migration

import (
	"cmp"
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/pkg/conversion"
)

var (
	specPath = fieldpath.Of("spec")
	forPath  = specPath.Child("forProvider")
	initPath = specPath.Child("initProvider")
	atPath   = fieldpath.Of("status", "atProvider")
)

// inForProvider returns the counterpart of a path in initProvider.
func inForProvider(path fieldpath.Path) fieldpath.Path { return forPath.With(path[len(initPath):]...) }

// blocks is one block as initProvider and forProvider have it in both versions.
type blocks struct {
	path                             fieldpath.Path // in the old initProvider
	oldInit, newInit, oldFor, newFor *schema.Node
}

func (b blocks) field(name string) blocks {
	return blocks{b.path.Child(name),
		b.oldInit.Field(name), b.newInit.Member(name), b.oldFor.Field(name), b.newFor.Field(name)}
}

func (b blocks) canMove() bool {
	return b.oldInit.IsObject() && b.oldFor.IsObject() && b.newFor.IsObject()
}

func (p *planner) providerBlocks() blocks {
	return blocks{initPath, p.old.At(initPath), p.next.At(initPath), p.old.At(forPath), p.next.At(forPath)}
}

// moveInitFields plans the move of what leaves initProvider and is in forProvider.
func (p *planner) moveInitFields() {
	p.renameInitOnlyFields(p.providerBlocks())
	b := p.providerBlocks()
	if !b.canMove() {
		return
	}
	root := conversion.MovedField{From: "initProvider", To: "forProvider"}
	if b.newInit == nil {
		// Fields that forProvider loses too must be reported, so look at each.
		b.newInit = &schema.Node{Type: b.oldInit.Type}
		root.Fields = p.leavingFields(b)
		root.Whole = len(p.old.At(initPath).Fields) == 0 && root.Fields != nil
		if root.Whole {
			p.old = p.old.With(initPath, nil)
		}
	} else if b.newInit.IsObject() {
		root.Fields = p.leavingFields(b)
	}
	if root.Fields != nil {
		p.early = append(p.early, conversion.Step{Move: &conversion.Move{In: specPath.String(), MovedField: root}})
	}
}

// renameInitOnlyFields handles what reaches forProvider only in the newer
// version: nothing can be there to merge with.
func (p *planner) renameInitOnlyFields(b blocks) {
	if !b.canMove() {
		return
	}
	for _, name := range b.oldInit.Names() {
		if inner := b.field(name); inner.newInit == nil && inner.oldFor == nil && inner.newFor != nil {
			p.rename(inner.path, inForProvider(inner.path))
		} else {
			p.renameInitOnlyFields(inner)
		}
	}
}

// leavingFields returns what moves out of a block that stays.
func (p *planner) leavingFields(b blocks) []conversion.MovedField {
	return movedUnits(b.oldInit, b.oldFor, func(name string, isReference bool) (conversion.MovedField, bool) {
		inner := b.field(name)
		if inner.oldFor == nil || inner.newFor == nil {
			return conversion.MovedField{}, false
		}
		if inner.newInit != nil {
			if isReference || schema.IsSecretReference(name) {
				return conversion.MovedField{}, false
			}
			return p.partOfBlock(inner)
		}
		field, ok := wholeField(name, isReference, inner.oldInit, inner.oldFor)
		if ok {
			markSingles(&field, inner.newFor)
			p.leave(inner.path, field)
		}
		return field, ok
	})
}

// leave takes a moved field out of the old schema. What a block has that
// forProvider lacks stays behind, for a stash.
func (p *planner) leave(path fieldpath.Path, field conversion.MovedField) {
	if field.Whole || field.Fields == nil && field.Items == nil && field.Values == nil {
		resolved, _ := p.old.Resolve(path)
		p.old = p.old.With(path, nil)
		p.moves = append(p.moves, route{path, inForProvider(path)})
		p.noteMoved(spelled(resolved), Removed, "moves to forProvider")
		return
	}
	if field.Items != nil {
		field = *field.Items
	}
	for _, inner := range field.Fields {
		for _, member := range append([]conversion.MovedField{inner}, inner.With...) {
			p.leave(path.Child(member.From), member)
		}
	}
}

// partOfBlock looks inside a block, a list of blocks or a map of blocks that stays.
func (p *planner) partOfBlock(b blocks) (field conversion.MovedField, ok bool) {
	if b.oldInit.Type != b.oldFor.Type {
		return field, false
	}
	inner := blocks{b.path, b.oldInit.Item(), b.newInit.Item(), b.oldFor.Item(), b.newFor.Item()}
	switch {
	case !inner.canMove() || !inner.newInit.IsObject():
		return field, false
	case inner.oldInit.IsMap() && inner.newInit.IsMap() && inner.oldFor.IsMap() && inner.newFor.IsMap():
		values, ok := p.partOfBlock(blocks{b.path.With(fieldpath.EveryKey),
			inner.oldInit.Others, inner.newInit.Others, inner.oldFor.Others, inner.newFor.Others})
		if !ok {
			return field, false
		}
		field.Values = &values
	default:
		field.Fields = p.leavingFields(inner)
		if field.Fields == nil {
			return field, false
		}
	}
	if b.oldInit.IsList() {
		field = inList(field, b.oldInit, b.oldFor)
		field.Single = !b.newFor.IsList()
	}
	return field, true
}

// fieldMover plans the move of one field, or reports that it stays.
type fieldMover func(name string, isReference bool) (conversion.MovedField, bool)

// movedUnits groups a block's moving fields into units.
func movedUnits(source, dest *schema.Node, move fieldMover) (fields []conversion.MovedField) {
	for _, unit := range source.Units() {
		var members []conversion.MovedField
		for _, name := range unit.Members() {
			if source.Field(name) == nil {
				continue
			}
			member, ok := move(name, name != unit.Value)
			if ok {
				member.From = name
				members = append(members, member)
			}
		}
		if members != nil {
			fields = append(fields, asUnit(members, dest, unit.Value))
		}
	}
	return fields
}

// asUnit joins the fields that move to a value in dest. That value's other
// references compete with them. A unit is opaque, even where its value is a map.
func asUnit(members []conversion.MovedField, dest *schema.Node, value string) conversion.MovedField {
	var competing []conversion.MovedField
	for _, name := range dest.UnitOf(value).Members() {
		movesHere := func(m conversion.MovedField) bool { return cmp.Or(m.To, m.From) == name }
		if dest.Field(name) != nil && !slices.ContainsFunc(members, movesHere) {
			competing = append(competing, conversion.MovedField{From: name, Reference: name != value})
		}
	}
	first := members[0]
	if len(members) == 1 && competing == nil {
		return first
	}
	return conversion.MovedField{
		From: first.From, To: first.To, Reference: first.Reference, With: members[1:], Rivals: competing,
	}
}

// wholeField plans a field that leaves with all that is in it, as far as the
// destination can hold that.
func wholeField(name string, isReference bool, source, dest *schema.Node) (field conversion.MovedField, ok bool) {
	if dest == nil {
		return field, false
	}
	block, destBlock := source.Item(), dest.Item()
	opaque := isReference || schema.IsSecretReference(name) || !block.IsObject()
	switch {
	case opaque || source.Type != dest.Type || !destBlock.IsObject() || len(block.Fields) == 0 && block.Others == nil:
		return conversion.MovedField{Reference: isReference}, dest.Covers(source)
	case block.IsMap():
		values, ok := wholeField("", false, block.Others, destBlock.Others)
		if !ok || !dest.Covers(source) {
			return field, false
		}
		field.Values = &values
	default:
		destField := destBlock.Field
		if dest.Covers(source) && slices.ContainsFunc(block.Names(), func(n string) bool { return destField(n) != nil }) {
			destField = destBlock.Member // the block leaves whole, so a field that is unknown there goes too
		}
		field.Fields = movedUnits(block, destBlock, func(name string, isReference bool) (conversion.MovedField, bool) {
			return wholeField(name, isReference, block.Field(name), destField(name))
		})
		if field.Fields == nil {
			return field, false
		}
		if block.Others != nil && dest.Covers(source) {
			field.Values = &conversion.MovedField{} // the unknown fields that it preserves
		}
	}
	if source.IsList() {
		field = inList(field, source, dest)
	}
	field.Whole = dest.Covers(source)
	return field, true
}

// markSingles notes the lists that the newer version has as one item.
func markSingles(field *conversion.MovedField, next *schema.Node) {
	if field.Items != nil {
		field.Single, field = next.IsObject(), field.Items
	}
	for i := range field.Fields {
		markSingles(&field.Fields[i], next.Item().Field(field.Fields[i].From))
	}
}

// inList plans a list from its item, with the keys that the items of both lists can hold.
func inList(item conversion.MovedField, source, dest *schema.Node) conversion.MovedField {
	keys := xslices.Filter(xslices.Unique(slices.Concat(dest.Keys, source.Keys)), func(key string) bool {
		sourceKey, destKey := source.Items.Field(key), dest.Items.Field(key)
		return sourceKey != nil && destKey != nil && sourceKey.Type == destKey.Type
	})
	return conversion.MovedField{Items: &item, Keys: keys}
}
