package schema

import (
	"cmp"
	"maps"

	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/shape"
)

// Resolve finds a path by its names alone, so a block may be a list or an
// object. It returns the path with [*] for each list on the way, and the node.
// Where a name is missing it returns the path so far, and nil.
func (n *Node) Resolve(path fieldpath.Path) (fieldpath.Path, *Node) {
	var resolved fieldpath.Path
	for _, segment := range path.Names() {
		resolved, n = n.Enter(resolved)
		if segment.Kind == fieldpath.AnyKey {
			n = n.Others
		} else {
			n = n.Field(segment.Name)
		}
		if n == nil {
			return resolved, nil
		}
		resolved = append(resolved, segment)
	}
	return resolved, n
}

// Enter goes from a list at a path to its items, and stays at anything else.
func (n *Node) Enter(path fieldpath.Path) (fieldpath.Path, *Node) {
	for n.IsList() {
		path, n = path.With(fieldpath.EveryItem), n.Items
	}
	return path, n
}

// EnterAll is Enter, and also goes from a map to its values.
func (n *Node) EnterAll(path fieldpath.Path) (fieldpath.Path, *Node) {
	path, n = n.Enter(path)
	if n.IsMap() {
		return n.Others.EnterAll(path.With(fieldpath.EveryKey))
	}
	return path, n
}

// At returns the node at a path, as Resolve finds it.
func (n *Node) At(path fieldpath.Path) *Node {
	if n != nil {
		_, n = n.Resolve(path)
	}
	return n
}

// Exactly returns the node at a path whose lists are as it spells them, or nil. As in
// Crossplane, either wildcard stands for a list's items or a map's values.
func (n *Node) Exactly(path fieldpath.Path) *Node {
	for _, segment := range path {
		switch {
		case n == nil || n.Type == shape.Any:
			return n
		case segment.Kind == fieldpath.Field:
			n = n.Member(segment.Name)
		case segment.Kind == fieldpath.Index:
			n = n.Items
		default:
			n = cmp.Or(n.Items, n.Others)
		}
	}
	return n
}

// With returns a schema that has field at a path, or lacks the path for nil.
// The path's parent must exist.
func (n *Node) With(path fieldpath.Path, field *Node) *Node {
	path = path.Names()
	if len(path) == 0 {
		return field
	}
	changed := *n
	switch name := path[0].Name; {
	case n.IsList():
		changed.Items = n.Items.With(path, field)
	case path[0].Kind == fieldpath.AnyKey:
		changed.Others = n.Others.With(path[1:], field)
	default:
		changed.Fields = maps.Clone(n.Fields)
		changed.Fields[name] = n.Field(name).With(path[1:], field)
		if changed.Fields[name] == nil {
			delete(changed.Fields, name)
		}
	}
	return &changed
}

// Paths lists the path of every field, with [*] for lists.
func (n *Node) Paths() []fieldpath.Path {
	var paths []fieldpath.Path
	n.Walk(nil, func(path fieldpath.Path, _ *Node) { paths = append(paths, path) })
	return paths
}

// Walk visits every field under n, which is at the path, in order.
func (n *Node) Walk(path fieldpath.Path, visit func(fieldpath.Path, *Node)) {
	path, n = n.Enter(path)
	if n == nil {
		return
	}
	for _, name := range n.Names() {
		visit(path.Child(name), n.Fields[name])
		n.Fields[name].Walk(path.Child(name), visit)
	}
	if n.Others != nil {
		n.Others.Walk(path.With(fieldpath.EveryKey), visit)
	}
}
