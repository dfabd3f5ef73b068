package kustomize

import (
	"slices"
	"strconv"
	"strings"

	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// operation is one of a rewritten JSON patch.
type operation struct {
	*jsontree.Node
	// path is where it writes, if its value is the migrated object's.
	path fieldpath.Path
}

// jsonVariant rewrites a JSON patch, each operation for its own step.
func jsonVariant(body *jsontree.Node, steps []step) *variant {
	v := &variant{content: jsontree.NewArray(), origins: rewrite.Origins{}}
	for i, old := range body.Items() {
		s, from := steps[i], fieldpath.Path{}.Item(i)
		path := s.pathOf(old.Get("path").Text())
		moves := append(s.movesIn(path), move{path, s.follow(path, s.patched)})
		for _, next := range s.operationsFor(old, moves) {
			to := fieldpath.Path{}.Item(v.content.Len())
			v.origins[to.String()] = from
			v.content.Push(next.Node)
			for _, m := range moves {
				if next.path == nil || old.Get("value") == nil || m.to == nil || !m.to.StartsWith(next.path) {
					continue
				}
				inner := move{m.from[len(path):], m.to[len(next.path):]}
				if inner.isRenamed() && len(inner.from) > 0 {
					v.origins[to.Child("value").With(inner.to...).String()] = from.Child("value").With(inner.from...)
				}
			}
		}
	}
	if v.content.Len() == body.Len() && jsontree.Equal(v.content, body) {
		v.origins = nil
	}
	return v
}

// pathOf reads a pointer. Only the object tells a list's index from a map's key, and which item is the last.
func (s step) pathOf(pointer string) (path fieldpath.Path) {
	for _, segment := range strings.Split(pointer, "/")[1:] {
		list := path.In(s.old)
		switch index, err := strconv.Atoi(segment); {
		case list.Kind() != jsontree.Array:
			path = path.Child(unescape(segment))
		case err != nil:
			path = path.Item(list.Len())
		case index < 0:
			path = path.Item(max(list.Len()+index, 0))
		default:
			path = path.Item(index)
		}
	}
	return path
}

var escape = strings.NewReplacer("~", "~0", "/", "~1").Replace

func pointerTo(path fieldpath.Path) (pointer string) {
	for _, segment := range path {
		if segment.IsItem() {
			pointer += "/" + strconv.Itoa(segment.Index)
		} else {
			pointer += "/" + escape(segment.Name)
		}
	}
	return pointer
}

// respell keeps the end of a pointer to an item, which may count from the end of its list.
func respell(pointer string, path, to fieldpath.Path) *jsontree.Node {
	switch last := len(to) - 1; {
	case slices.Equal(path, to):
	case last >= 0 && to[last].IsItem() && to[last] == path[len(path)-1]:
		pointer = pointerTo(to[:last]) + pointer[strings.LastIndex(pointer, "/"):]
	default:
		pointer = pointerTo(to)
	}
	return jsontree.NewString(pointer)
}

// operationsFor returns the operation with its new paths and value, if it has
// any, and then those that make the rest of the object what it must be.
func (s step) operationsFor(old *jsontree.Node, moves []move) (operations []operation) {
	got := s.from
	add := func(o operation) {
		if next, err := apply(jsontree.NewArray(o.Node), got); o.Node != nil && err == nil {
			got, operations = next, append(operations, o)
		}
	}
	add(s.translated(old))
	if old.Get("op").Text() == "test" {
		return operations
	}
	if old.Get("value") == nil && len(differences(nil, got, s.to)) >= max(len(differences(nil, s.from, s.to)), 1) {
		got, operations = s.from, nil // it is no step towards the result
	}
	for _, m := range moves { // each value that leaves its block is still set, even if the base has the same
		covers := func(o operation) bool { return o.path != nil && m.to.StartsWith(o.path) }
		if old.Get("value") != nil && m.to != nil && m.isRenamed() && m.to.In(s.to) != nil && !s.loses(m.from, m.to) &&
			m.to.In(s.to).Kind() != jsontree.Object && !slices.ContainsFunc(operations, covers) {
			add(s.setting(m.to, got))
		}
	}
	for _, path := range differences(nil, got, s.to) {
		add(s.setting(path, got))
	}
	return operations
}

// reachable returns a path, or the block around it that an object lacks.
func reachable(path fieldpath.Path, object *jsontree.Node) fieldpath.Path {
	for len(path) > 1 && path[:len(path)-1].In(object) == nil {
		path = path[:len(path)-1]
	}
	return path
}

// setting returns the operation that makes a path of an object what the migrated one has.
func (s step) setting(path fieldpath.Path, object *jsontree.Node) operation {
	path = reachable(path, object)
	o, op := operation{jsontree.NewObject(), path}, "add"
	if path.In(s.to) == nil {
		op = "remove"
	} else if len(path) == 0 || path[len(path)-1].IsItem() && path.In(object) != nil {
		op = "replace"
	}
	o.Set("op", jsontree.NewString(op))
	o.Set("path", jsontree.NewString(pointerTo(path)))
	o.Set("value", path.In(s.to))
	return o
}

// translated returns an operation for the migrated object, or none.
func (s step) translated(old *jsontree.Node) operation {
	o, op, pointer := operation{Node: old.Clone()}, old.Get("op").Text(), old.Get("path").Text()
	path, in := s.pathOf(pointer), s.patched
	if op == "remove" {
		in = s.old
	}
	to := s.follow(path, in)
	if len(path) == 0 {
		return s.setting(nil, s.from)
	}
	if to == nil {
		return operation{}
	}
	isNull := old.Get("value") == nil
	switch op {
	case "test":
		if !isNull && to.In(s.from) == nil {
			return operation{}
		} else if !isNull {
			o.path = to
			o.Set("value", to.In(s.from))
		}
	case "copy", "move":
		source := s.pathOf(old.Get("from").Text())
		from := s.follow(source, s.old)
		if from == nil || slices.Equal(from, to) {
			return operation{}
		}
		o.Set("from", respell(old.Get("from").Text(), source, from))
	case "add", "replace":
		if !isNull && (to.In(s.to) == nil || s.loses(path, to)) {
			return operation{}
		} else if !isNull {
			o.path = reachable(to, s.from)
			to = o.path
			o.Set("value", to.In(s.to))
		}
		if to.In(s.from) == nil && (path.In(s.old) != nil || !slices.Equal(path, to)) {
			o.Set("op", jsontree.NewString("add"))
		}
	}
	o.Set("path", respell(pointer, path, to))
	return o
}
