package conversion

import (
	"github.com/convgen/convgen/internal/fieldpath"
	"github.com/convgen/convgen/internal/jsontree"
	"github.com/convgen/convgen/internal/record"
	"github.com/convgen/convgen/internal/shape"
)

// stray is a value that an earlier plan saved and no step of this one asks
// for, as when a release has added the field to the other version too.
type stray struct {
	parent *jsontree.Node
	name   string
	value  *jsontree.Node
}

// findStrays runs before the moves go back, so that a block which they make
// again does not revive what was deleted with it.
func (p *pass) findStrays(root *jsontree.Node) {
	for _, entry := range p.incoming.Remaining() {
		if entry.Mark != record.Saved || !inProviderBlock(entry.Path) {
			continue
		}
		path, err := fieldpath.Parse(entry.Path)
		if err != nil || path[len(path)-1].Kind != fieldpath.Field {
			continue
		}
		parent, value, types := root, root, p.targetTypes
		for _, segment := range path {
			if segment.Kind == fieldpath.Field && types != nil && types.Type == shape.List {
				types = types.Items
			}
			parent, value, types = soleItem(value), descend(value, segment), types.Child(segment)
		}
		saved, _ := jsontree.Parse(entry.Value) // records hold only valid JSON
		if saved = types.Trim(saved); saved != nil && parent.Kind() == jsontree.Object {
			p.strays = append(p.strays, stray{parent, path[len(path)-1].Name, saved})
		}
	}
}

// restoreStrays runs last: whatever the steps have put in a field wins.
func (p *pass) restoreStrays() {
	for _, s := range p.strays {
		if s.parent.Get(s.name) == nil {
			s.parent.Set(s.name, s.value)
		}
	}
}

// inProviderBlock keeps a forged record from metadata, policies and credentials.
func inProviderBlock(path string) bool {
	return fieldpath.Within(path, "spec.forProvider") || fieldpath.Within(path, "spec.initProvider") || fieldpath.Within(path, "status.atProvider")
}
