package conversion

import (
	"fmt"

	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// field is a node of the tree that holds a hop's steps at single fields and
// blocks. It has only the paths that lead to a step, so one walk runs them all.
type field struct {
	name  string
	types [2]*shape.Shape // of the item, where the field is unwrapped

	// outer are the field's own types, which an unwrap does not change.
	outer [2]*shape.Shape

	stash     *stash
	unwrap    *unwrap
	translate *translation
	compute   *computation

	members []*field
	values  *field
	items   *field
	keys    [2][]string
}

// atField adds a step to the walk.
func (h *hopCompiler) atField(path string, attach func(*field) error) error {
	h.fields = append(h.fields, func(root *field) error { return root.at(path, attach) })
	return nil
}

func (h *hopCompiler) compileReshape(lists []KeyedList) (*field, error) {
	root := &field{types: h.types}
	for _, attach := range h.fields {
		if err := attach(root); err != nil {
			return nil, err
		}
	}
	for _, list := range lists {
		err := root.at(list.Path, func(f *field) error {
			f.keys = [2][]string{list.OldKeys, list.NewKeys}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	if h.types[older].HasNullable() || h.types[newer].HasNullable() {
		root.addNullable()
	}
	return root, nil
}

// at grows the tree to a path, and hands its node to attach.
func (f *field) at(text string, attach func(*field) error) error {
	path, err := fieldpath.Parse(text)
	if err != nil {
		return err
	}
	if len(path) == 0 || path[len(path)-1].Kind != fieldpath.Field {
		return fmt.Errorf("%q does not end in a field", text)
	}
	if err := attach(f.grow(path)); err != nil {
		return fmt.Errorf("%s: %w", text, err)
	}
	return nil
}

func (f *field) grow(path fieldpath.Path) *field {
	for _, segment := range path {
		f = f.child(segment)
	}
	return f
}

func (f *field) child(segment fieldpath.Segment) *field {
	child := f.find(segment)
	if child != nil {
		return child
	}
	types := [2]*shape.Shape{f.types[older].Child(segment), f.types[newer].Child(segment)}
	child = &field{name: segment.Name, types: types, outer: types}
	switch segment.Kind {
	case fieldpath.Field:
		f.members = append(f.members, child)
	case fieldpath.AnyKey:
		f.values = child
	default:
		f.items = child
	}
	return child
}

func (f *field) find(segment fieldpath.Segment) *field {
	switch segment.Kind {
	case fieldpath.Field:
		for _, member := range f.members {
			if member.name == segment.Name {
				return member
			}
		}
		return nil
	case fieldpath.AnyKey:
		return f.values
	default:
		return f.items
	}
}

func (f *field) run(p *pass, root *jsontree.Node) {
	p.followItems(root)
	if p.upjet != "" {
		p.adoptUpjetFields(f)
	}
	f.convertInside(p, root)
	if p.incoming.Via == "" {
		p.findUnclaimed(root)
	}
}

// convert returns a field's value in the target version. Nil is absent.
func (f *field) convert(p *pass, value *jsontree.Node) *jsontree.Node {
	switch {
	case f.unwrap == nil:
		return f.convertItem(p, value)
	case p.source == f.unwrap.listSide:
		return f.unwrap.toItem(p, f, value)
	}
	return f.unwrap.toList(p, f, value)
}

// convertItem is convert without the unwrap.
func (f *field) convertItem(p *pass, value *jsontree.Node) *jsontree.Node {
	if f.translate != nil {
		return f.translate.convert(p, value)
	}
	f.convertInside(p, value)
	return value
}

func (f *field) convertInside(p *pass, value *jsontree.Node) {
	switch {
	case value.Kind() == jsontree.Object && f.compute != nil:
		f.compute.run(p, value)
	case value.Kind() == jsontree.Object:
		f.convertMembers(p, value)
	case value.Kind() == jsontree.Array && f.items != nil:
		entries := p.outgoing.Len()
		for i, item := range value.Items() {
			outer := p.enterItem(i)
			f.items.convertInside(p, item)
			p.leave(outer)
		}
		if p.outgoing.Len() > entries {
			p.identifyItems(value, f.keys[p.target])
		}
	}
}

func (f *field) convertMembers(p *pass, object *jsontree.Node) {
	for _, member := range f.members {
		value := object.Member(member.name)
		if value == nil && p.incoming.Len() == 0 {
			continue
		}
		outer := p.enter(member.name)
		result := member.convertMember(p, value)
		if result != value {
			object.Set(member.name, result)
		}
		p.leave(outer)
	}
	if f.values != nil {
		for name, value := range object.Members() {
			outer := p.enter(name)
			f.values.convertInside(p, value)
			p.leave(outer)
		}
	}
}
