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

// targetOf looks ahead from the current schema.
func (s *sequence) targetOf(path fieldpath.Path) target {
	return (&lookahead{s.next, s.later, map[lookup]target{}}).from(path.Names(), 0)
}

type lookahead struct {
	next  *schema.Node
	edits []edit
	known map[lookup]target
}

type lookup struct {
	path string
	edit int
}

// from follows a field through the edits from one on.
func (l *lookahead) from(path fieldpath.Path, first int) target {
	for at := first; at < len(l.edits); at++ {
		if e := l.edits[at]; anyOverlap(slices.Concat(e.from, e.to), []fieldpath.Path{path}) {
			key := lookup{path.String(), at}
			if _, isKnown := l.known[key]; !isKnown {
				l.known[key] = l.through(path, at)
			}
			return l.known[key]
		}
	}
	t := target{path: path, node: schemaAt(l.next, path)}
	t.inInit = t.node != nil && isWithin(path, initPath)
	if t.node == nil && isWithin(path, initPath) {
		t.node = schemaAt(l.next, inForProvider(path))
	}
	t.arrives = t.node != nil
	return t
}

func (l *lookahead) through(path fieldpath.Path, at int) (t target) {
	e := l.edits[at]
	holds := func(from fieldpath.Path) bool { return path.StartsWith(from.Names()) }
	isInside := func(other fieldpath.Path) bool { return isWithin(other.Names(), path) }
	takes := !e.is("copy") && !e.is("default")
	switch {
	case e.moves && holds(e.from[0]) && l.from(e.to[0].Names(), at+1).arrives:
		return l.from(e.to[0].Names().With(path[len(e.from[0].Names()):]...), at+1)
	case !e.moves && takes && slices.ContainsFunc(e.from, holds):
		t.path = path
	default: // also for a move whose target is nowhere, which does not apply in this block
		t = l.from(path, at+1)
	}
	if takes && slices.ContainsFunc(e.from, isInside) || slices.ContainsFunc(e.to, isInside) {
		t.node = nil
	}
	if anyOverlap(e.from, []fieldpath.Path{path}) {
		for _, to := range e.to {
			made := l.from(to.Names(), at+1)
			t.arrives, t.inInit = t.arrives || made.arrives, t.inInit || made.inInit
		}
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
