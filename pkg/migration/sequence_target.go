package migration

import (
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// target is where the later rules take a field.
type target struct {
	// path is the field's after the later moves.
	path fieldpath.Path
	// arrives says that the newer version has a place for the value, or for something that is made of it.
	arrives bool
	// node is the newer version's schema for it, unless a later rule changes its type.
	node *schema.Node
	// inInit says that such a place is in initProvider.
	inInit bool
}

func (s *sequence) targetOf(path fieldpath.Path, later []edit) target {
	var made []target // by the rules that take the value, or a part of it
	path, isWhole := path.Names(), true
	for i, e := range later {
		switch takes := anyOverlap(e.from, []fieldpath.Path{path}); {
		case e.moves && path.StartsWith(e.from[0].Names()):
			// A move whose target is nowhere does not apply in this block.
			moved := e.to[0].Names().With(path[len(e.from[0].Names()):]...)
			if s.targetOf(e.to[0], later[i+1:]).arrives {
				path = moved
			}
		case takes:
			for _, to := range e.to {
				made = append(made, s.targetOf(to, later[i+1:]))
			}
			if e.is("copy") || e.is("default") {
				continue // the value stays
			}
			isWhole = false
			if !e.moves && slices.ContainsFunc(e.from, func(from fieldpath.Path) bool { return path.StartsWith(from.Names()) }) {
				return merged(target{path: path}, made)
			}
		case slices.ContainsFunc(e.to, func(to fieldpath.Path) bool { return isWithin(to.Names(), path) }):
			isWhole = false
		}
	}
	t := target{path: path}
	t.node = schemaAt(s.next, path)
	t.inInit = t.node != nil && isWithin(path, initPath)
	if t.node == nil && isWithin(path, initPath) {
		t.node = schemaAt(s.next, inForProvider(path))
	}
	t.arrives = t.node != nil
	if !isWhole {
		t.node = nil
	}
	return merged(t, made)
}

func merged(t target, made []target) target {
	for _, other := range made {
		t.arrives, t.inInit = t.arrives || other.arrives, t.inInit || other.inInit
	}
	return t
}

// schemaAt is At, and also finds what is in schemaless content.
func schemaAt(root *schema.Node, path fieldpath.Path) *schema.Node {
	if contentOf(root, path) != nil {
		return schema.Anything
	}
	return root.At(path)
}

// contentOf returns the schemaless field that a path leads into, or nil.
func contentOf(root *schema.Node, path fieldpath.Path) fieldpath.Path {
	path = path.Names()
	for end := len(path) - 1; end > 1; end-- {
		if n := root.At(path[:end]); n != nil {
			isOpen := n.IsObject() && n.Others != nil && n.Field(path[end].Name) == nil && path[end].Kind == fieldpath.Field
			if n.Type == schema.Anything.Type || isOpen && n.Others.Type == schema.Anything.Type {
				return path[:end]
			}
			return nil
		}
	}
	return nil
}
