package kustomize

import (
	"slices"

	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

const directive = "$patch"

// mergeVariant rewrites a strategic merge patch: each value goes where its field has gone. Where a list replaced
// the object's, its block does so too if replaces is set; otherwise it merges, and nulls clear the rest.
func (s step) mergeVariant(body *jsontree.Node, replaces bool) *variant {
	v := &variant{content: body.Clone(), origins: rewrite.Origins{}}
	if version := s.from.Get("apiVersion"); jsontree.Equal(body.Get("apiVersion"), s.old.Get("apiVersion")) {
		v.content.Set("apiVersion", version)
	}
	if s.patched == nil {
		return v
	}
	var writes []write
	fieldpath.Path{}.Walk(body, func(path fieldpath.Path, value *jsontree.Node) bool {
		switch how := value.Get(directive).Text(); {
		case onlySelects(path):
			return false
		case value.Kind() == jsontree.Object && value.Len() > 0 && how != "replace" && how != "delete":
			return true
		}
		own, moves := s.writesFor(path, value, replaces)
		if len(own) != 1 || !slices.Equal(own[0].path, path) || !jsontree.Equal(own[0].value, value) {
			remove(v.content, path)
			writes = append(writes, own...)
		}
		for _, m := range moves {
			if m.isRenamed() && m.to.In(body) == nil {
				v.origins[m.to.String()] = m.from
			}
		}
		return false
	})
	for _, w := range writes {
		w.into(v.content)
	}
	s.repairMerge(v.content)
	return v
}

func onlySelects(path fieldpath.Path) bool {
	return slices.Contains([]string{"apiVersion", "kind", "metadata.name", "metadata.namespace"}, path.String()) ||
		path[len(path)-1].Name == directive
}

// write is a value of a strategic merge patch.
type write struct {
	path  fieldpath.Path
	value *jsontree.Node
}

func (w write) into(body *jsontree.Node) {
	for _, segment := range w.path[:len(w.path)-1] {
		body = body.Block(segment.Name)
	}
	body.Set(w.path[len(w.path)-1].Name, w.value.Clone())
}

// remove also takes out the blocks that this empties.
func remove(block *jsontree.Node, path fieldpath.Path) {
	inner := block.Get(path[0].Name)
	if len(path) > 1 {
		remove(inner, path[1:])
	}
	if len(path) == 1 || inner.Len() == 0 {
		block.Set(path[0].Name, nil)
	}
}

// wanted returns what sets a path as the migrated object has it. A list can only be set whole.
func (s step) wanted(path fieldpath.Path) write {
	if at := slices.IndexFunc(path, fieldpath.Segment.IsItem); at >= 0 {
		path = path[:at]
	}
	return write{path, path.In(s.to)}
}

// writesFor returns what takes the place of one of a patch's values, and where that value and its content go.
func (s step) writesFor(path fieldpath.Path, value *jsontree.Node, replaces bool) (writes []write, moves []move) {
	to := s.follow(path, s.patched)
	how := value.Get(directive).Text()
	clears := value.Kind() == jsontree.Null || how == "delete"
	if !clears && (value.Kind() == jsontree.Array || how == "replace") {
		moves = s.movesIn(path)
	}
	var whole fieldpath.Path
	if to != nil && !s.loses(path, to) {
		w := s.wanted(to)
		isBlock := w.value.Kind() == jsontree.Object
		switch {
		case clears && w.value == nil:
			writes = []write{{w.path, value}}
		case w.value == nil && value.Kind() == jsontree.Array && value.Len() == 0:
			writes = []write{{w.path, jsontree.NewNull()}}
		case w.value == nil || clears && len(w.path) == len(to):
		case isBlock && value.Kind() == jsontree.Object && value.Len() == 0:
			writes = []write{{w.path, value}}
		case isBlock && replaces:
			writes, whole = []write{{w.path, replacing(w.value)}}, w.path
		case !isBlock:
			writes, whole = []write{w}, w.path
		}
	}
	for _, m := range moves {
		w := s.wanted(m.to)
		if w.value.Kind() != jsontree.Object && (whole == nil || !m.to.StartsWith(whole)) {
			writes = append(writes, w)
		}
	}
	if to != nil {
		moves = append(moves, move{path, to})
	}
	return writes, moves
}

// replacing returns a block that does not merge with the object's.
func replacing(block *jsontree.Node) *jsontree.Node {
	out := jsontree.NewObject()
	out.Set(directive, jsontree.NewString("replace"))
	for name, member := range block.Members() {
		out.Set(name, member)
	}
	return out
}

// repairMerge adds to a patch whatever else it must set or clear.
func (s step) repairMerge(body *jsontree.Node) {
	for range 2 { // a block that takes the place of a null merges, and may then need nulls itself
		got, err := apply(body, s.from)
		if err != nil || got == nil || s.to == nil {
			return
		}
		for _, path := range differences(nil, got, s.to) {
			w := s.wanted(path)
			if w.value == nil {
				w.value = jsontree.NewNull()
			}
			w.into(body)
		}
	}
}
