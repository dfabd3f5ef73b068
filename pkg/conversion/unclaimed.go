package conversion

import (
	"slices"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// unclaimed is a value that an earlier plan saved and no step of this one asks
// for, as when a release has added the field to the other version too.
type unclaimed struct {
	parent   *jsontree.Node
	name     string
	value    *jsontree.Node
	nullable bool
	// merges says that the source version has no such field. So the value is no edit, but a part that a rule has brought.
	merges bool
}

// findUnclaimed runs before the moves go back, so that a block which they make
// again does not revive what was deleted with it.
func (p *pass) findUnclaimed(root *jsontree.Node) {
	for _, entry := range p.incoming.Remaining() {
		isReshaped := p.arriving && (entry.Mark == record.Was || entry.Mark == record.Surplus)
		if entry.Mark != record.Saved && !isReshaped || entry.Via != "" {
			continue
		}
		path, err := fieldpath.Parse(entry.Path)
		if err != nil || !isRestorable(path) || path[len(path)-1].Kind != fieldpath.Field {
			continue
		}
		parent, value, types := root, root, typeAt(p.targetTypes, path)
		for _, segment := range path {
			parent, value = soleItem(value), descend(value, segment)
		}
		if types == nil || parent.Kind() != jsontree.Object && p.passing {
			continue
		}
		p.path = append(p.path[:0], entry.Path...)
		saved := p.restore(entry.Mark, types)
		merges := p.ruledTypes != nil && typeAt(p.ruledTypes, path) == nil
		switch {
		case saved == nil || parent.Kind() != jsontree.Object:
		case entry.Mark == record.Surplus && saved.Len() > 0:
			if value.Kind() == jsontree.Array && value.Len() == 1 {
				for _, item := range saved.Items() {
					value.Push(item)
				}
			}
		case entry.Mark != record.Was || isOnlyText(saved):
			p.unclaimed = append(p.unclaimed, unclaimed{parent, path[len(path)-1].Name, saved, types.Nullable, merges})
		}
	}
}

// typeAt follows a recorded path, which has no index for a list of one.
func typeAt(types *shape.Shape, path fieldpath.Path) *shape.Shape {
	for _, segment := range path {
		if segment.Kind == fieldpath.Field && types != nil && types.Type == shape.List {
			types = types.Items
		}
		types = types.Child(segment)
	}
	return types
}

// isOnlyText is true for a value that no cast carries. If any other has left its field unset, it was deleted.
func isOnlyText(value *jsontree.Node) bool {
	number, boolean := shape.Shape{Type: shape.Number}, shape.Shape{Type: shape.Bool}
	return value.Kind() == jsontree.String && number.Cast(value) == nil && boolean.Cast(value) == nil
}

// restoreUnclaimed runs last: whatever the steps have put in a field wins.
func (p *pass) restoreUnclaimed() {
	for _, s := range p.unclaimed {
		if value := s.parent.Member(s.name); value == nil || value.Kind() == jsontree.Null && !s.nullable {
			s.parent.Set(s.name, s.value)
		} else if s.merges {
			complete(value, s.value)
		}
	}
	p.unclaimed = nil
}

// complete gives a value the saved members that it lacks, and a list of one the saved items after the first.
func complete(value, saved *jsontree.Node) {
	if value.Kind() != saved.Kind() {
		return
	}
	for name, member := range saved.Members() {
		if value.Member(name) == nil {
			value.Set(name, member)
		} else {
			complete(value.Member(name), member)
		}
	}
	if value.Kind() == jsontree.Array && value.Len() == 1 && saved.Item(0).Kind() == jsontree.Object {
		complete(value.Item(0), saved.Item(0))
		for _, item := range saved.Slice()[1:] {
			value.Push(item)
		}
	}
}

// isRestorable keeps a forged record from metadata, and from Crossplane's own
// fields: its policies, credentials and conditions.
func isRestorable(path fieldpath.Path) bool {
	return len(path) > 1 && (path[0].Name == "spec" || path[0].Name == "status") &&
		!slices.Contains(crossplaneFields, path[1].Name)
}

var crossplaneFields = []string{
	"conditions", deletionField, setField, singleField,
	"providerConfigRef", "providerRef", "publishConnectionDetailsTo", "writeConnectionSecretToRef",
	// A composite's. Crossplane keeps a claim's author from setting some, but copies the claim's annotations.
	"claimRef", "compositionRef", "compositionRevisionRef", "crossplane", "resourceRefs",
}
