package roundtrip

import (
	"maps"
	"reflect"
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crossplane/empty"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/shape"
)

// place is a value's path as each version spells it.
type place struct {
	old, next fieldpath.Path
	// merged says that the value is upjet's merge of forProvider and initProvider.
	merged bool
}

func (p place) child(name string) place {
	return place{p.old.Child(name), p.next.Child(name), p.merged}
}

func (p place) item(index int) place { return place{p.old.Item(index), p.next.Item(index), p.merged} }

func (p place) isUnset(value any) bool { return value == nil || p.merged && empty.Decoded(value) }

// sides is a block's schemas. Outside forProvider the last two are nil.
type sides struct{ old, next, oldInit, newInit *schema.Node }

func (s sides) each(step func(*schema.Node) *schema.Node) sides {
	return sides{step(s.old), step(s.next), step(s.oldInit), step(s.newInit)}
}

func (s sides) field(name string) sides {
	return s.each(func(n *schema.Node) *schema.Node { return n.Member(name) })
}

// comparable is false where a step other than the move, or an unwrapped block, has a say.
func (s sides) comparable() bool {
	if s.old == nil || s.next == nil || s.newInit != nil && s.oldInit == nil ||
		s.oldInit != nil && s.oldInit.Type != s.old.Type || s.newInit != nil && s.newInit.Type != s.next.Type {
		return false
	}
	if s.old.Item().IsObject() && s.next.Item().IsObject() && len(s.old.Item().Fields) > 0 {
		inner := s.each((*schema.Node).Item)
		return len(inner.next.Fields) > 0 && inner.old.Others == inner.next.Others &&
			(inner.oldInit == nil || inner.oldInit.IsObject()) && (inner.newInit == nil || inner.newInit.IsObject())
	}
	return s.identical()
}

func (s sides) identical() bool {
	same := func(n *schema.Node) bool { return n != nil && s.old.Covers(n) && n.Covers(s.old) }
	return s.old != nil && same(s.next) &&
		(s.oldInit == nil && s.newInit == nil || same(s.oldInit) && (s.newInit == nil || same(s.newInit)))
}

// checkCommon lists the values outside forProvider and initProvider that both
// versions have a field for, and show differently.
func (o *oracle) checkCommon(older, newer object) []string {
	if o.hooked {
		return nil
	}
	return o.compareBlock(place{}, sides{old: o.old, next: o.next}, older, newer)
}

func (o *oracle) compareBlock(at place, s sides, before, after object) (problems []string) {
	for _, name := range sortedKeys(before, after) {
		inner, field := at.child(name), s.field(name)
		_, inOld := before[name]
		_, inNew := after[name]
		switch {
		case s.old.Type == shape.Any && inOld != inNew && !o.isRuled(inner, true): // even a null is content
			problems = append(problems, mismatch(inner.old, before[name], after[name]))
		case reflect.DeepEqual(before[name], after[name]) || len(at.old) == 0 && s.old.Field(name) == nil:
		case s.old.Type == shape.Any:
			problems = append(problems, o.compare(inner, s, before[name], after[name])...)
		case !at.merged && o.isParameters(inner.old):
		case at.merged && len(at.old) == len(forProvider) && empty.Decoded(before[name]) && o.isFilled(name):
		case at.merged && o.isSealed(s, name):
			if o.sealsAlike(at, s, name) {
				problems = append(problems, differences(inner.old, before[name], after[name])...)
			}
		case field.comparable():
			problems = append(problems, o.compare(inner, field, before[name], after[name])...)
		}
	}
	return problems
}

// isParameters reports whether a path is one of the two blocks that upjet merges.
func (o *oracle) isParameters(path fieldpath.Path) bool {
	return (slices.Equal(path, forProvider) || slices.Equal(path, initProvider)) && o.old.At(forProvider) != nil
}

// compare goes down to the values that differ, so that a rule excuses only its own. A rule
// also makes and removes the blocks on its way, and then an absent one counts as empty.
func (o *oracle) compare(at place, s sides, before, after any) []string {
	if s.old.IsList() && !s.next.IsList() {
		at.old = at.old.Item(0)
		before, after = withoutKeys(firstItem(before), s.old), withoutKeys(after, s.old)
	} else if s.next.IsList() && !s.old.IsList() {
		at.next = at.next.Item(0)
		before, after = withoutKeys(before, s.next), withoutKeys(firstItem(after), s.next)
	}
	oldBlock, oldIsBlock := before.(object)
	newBlock, newIsBlock := after.(object)
	oldList, oldIsList := before.([]any)
	newList, newIsList := after.([]any)
	inner := s.each((*schema.Node).Item)
	isTop := !at.merged && len(at.old) == 1 && s.old.IsObject() && s.next.IsObject()
	switch {
	case reflect.DeepEqual(before, after):
		return nil
	case oldIsBlock && newIsBlock || isTop:
		return o.compareBlock(at, inner, oldBlock, newBlock)
	case oldIsList && newIsList && len(oldList) == len(newList):
		return o.compareItems(at, inner, oldList, newList)
	case !o.isRuled(at, at.isUnset(before) || at.isUnset(after)):
		return differences(at.old, before, after)
	case oldIsBlock && after == nil || before == nil && newIsBlock:
		return o.compareBlock(at, inner, oldBlock, newBlock)
	case (oldIsList || before == nil) && (newIsList || after == nil):
		return o.compareItems(at, inner, oldList, newList)
	}
	return nil
}

func (o *oracle) compareItems(at place, s sides, before, after []any) (problems []string) {
	length := max(len(before), len(after))
	if at.merged {
		// forProvider's length wins, so a list that a rule makes there hides initProvider's later items.
		length = min(len(before), len(after))
	}
	for i := range length {
		problems = append(problems, o.compare(at.item(i), s, itemAt(before, i), itemAt(after, i))...)
	}
	return problems
}

// withoutKeys leaves out what an unwrap may fill in.
func withoutKeys(item any, list *schema.Node) any {
	block, isBlock := item.(object)
	if !isBlock {
		return item
	}
	block = maps.Clone(block)
	for _, key := range list.Keys {
		delete(block, key)
	}
	return block
}

func firstItem(value any) any {
	list, _ := value.([]any)
	return itemAt(list, 0)
}

func itemAt(list []any, index int) any {
	if index < len(list) {
		return list[index]
	}
	return nil
}
