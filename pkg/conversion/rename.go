package conversion

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// Rename is a move to a field that only the newer version has, so a value
// always goes along, either way. Blocks are made for it, and go when it leaves
// them empty.
type Rename struct {
	// In is the path of the objects that hold both fields.
	In string `json:"in"`
	// From and To are paths in such an object. Their only index is [0].
	From string `json:"from"`
	To   string `json:"to"`
	// Late says that the paths are those of the newer version, so the step runs
	// after the unwrap, stash, cast and map steps.
	Late bool `json:"late,omitempty"`
}

type rename struct {
	in    fieldpath.Path
	paths [2]fieldpath.Path
	// block is the type of the objects that hold both fields.
	block       *shape.Shape
	carriesNull bool
	leavesList  bool
}

func (r *Rename) compile(h *hopCompiler) error {
	h.renames = true
	if r.Late {
		h.late = append(h.late, r)
		return nil
	}
	compiled, err := compileRename(r, older, &h.types[older])
	h.before = append(h.before, compiled)
	return err
}

func (r *Rename) effect(t *step.Trip) {
	in, from, to := t.Parse(r.In), t.Parse(r.From), t.Parse(r.To)
	if t.Down {
		from, to = to, from
	}
	if t.To.StartsWith(in) && t.To[len(in):].StartsWith(from) {
		t.To = slices.Concat(t.To[:len(in)], to, t.To[len(in)+len(from):])
	} else if _, around := t.Overlaps(in.With(from...)); around {
		t.Rewritten = true
	}
}

// compileRename also gives the types of one side the field's other name.
func compileRename(r *Rename, known side, types **shape.Shape) (*rename, error) {
	in, inErr := fieldpath.Parse(r.In)
	from, fromErr := fieldpath.Parse(r.From)
	to, toErr := fieldpath.Parse(r.To)
	if err := cmp.Or(inErr, fromErr, toErr); err != nil {
		return nil, err
	}
	compiled := &rename{in: in, paths: [2]fieldpath.Path{from, to}, leavesList: len(from.Names()) < len(from)}
	for _, path := range compiled.paths {
		if len(path) == 0 || path[0].Kind != fieldpath.Field || path[len(path)-1].Kind != fieldpath.Field {
			return nil, fmt.Errorf("the rename in %s from %q to %q does not join two fields", r.In, r.From, r.To)
		}
	}
	value := (*types).At(in.With(compiled.paths[known]...))
	if value == nil {
		return nil, fmt.Errorf("%s.%s: %w", r.In, compiled.paths[known], errNoSuchPath)
	}
	*types = (*types).With(in.With(compiled.paths[1-known]...), value)
	compiled.block, compiled.carriesNull = (*types).At(in), allowsNull(value)
	return compiled, nil
}

func (r *rename) run(p *pass, root *jsontree.Node) {
	p.each(root, r.in, func(object *jsontree.Node) {
		r.move(p, object)
		if p.target == newer && r.leavesList {
			r.restoreFirst(p, object)
		}
	})
}

func (r *rename) move(p *pass, object *jsontree.Node) {
	from, to := r.paths[p.source], r.paths[p.target]
	sources, targets := trail(object, from), trail(object, to)
	if len(sources) == len(from) && r.carriesNull {
		if null := sources[len(from)-1].Member(from[len(from)-1].Name); null != nil {
			sources = append(sources, null)
		}
	}
	// What an annotation has restored is older than the object's own value.
	isRestored := slices.ContainsFunc(targets, func(n *jsontree.Node) bool { return p.restored[n] })
	if len(targets) > len(to) && len(to.Names()) < len(to) {
		// A stash has restored this for another item, which is now the first; or the newer version has it too.
		if !isRestored && p.target == older {
			p.at(to, func() { p.save(record.Displaced, targets[len(to)]) })
		}
		targets = targets[:len(to)]
		targets[len(to)-1].Set(to[len(to)-1].Name, nil)
	}
	if len(targets) > len(to) && isRestored {
		targets = targets[:len(to)]
	}
	value := sources[len(sources)-1]
	if len(sources) <= len(from) || !canPlace(targets, to) {
		return
	}
	var kept int64
	p.at(from, func() { kept, _ = p.take(record.Kept).Int(32) })
	r.remove(sources, from, int(kept))
	if levels := r.keptLevels(targets, to); levels != 0 {
		p.at(to, func() { p.save(record.Kept, jsontree.NewInt(levels)) })
	}
	place(targets, to, value)
}

// restoreFirst gives a list's first item the value that it had in the newer version, beside the one that moves.
func (r *rename) restoreFirst(p *pass, object *jsontree.Node) {
	path := r.paths[older]
	p.at(path, func() {
		value, blocks := r.block.At(path).Trim(p.take(record.Displaced)), trail(object, path)
		if value != nil && len(blocks) == len(path) && canPlace(blocks, path) {
			place(blocks, path, value)
		}
	})
}

// keptLevels returns how much of a path must stay when the value leaves again, or 0 if the
// way back can tell. For a null block, which the value replaces, it is that level's negative.
func (r *rename) keptLevels(values []*jsontree.Node, path fieldpath.Path) int {
	last := len(values) - 1
	switch next := path[last]; {
	case next.Kind == fieldpath.Field && r.block.At(path[:last+1]).KeepsNull(values[last].Member(next.Name)):
		if last+1 < len(path) {
			return -(last + 1)
		}
	case values[last].Len() == 0:
		return last
	}
	return 0
}

// trail returns the object and the values along a path, as far as they exist.
func trail(object *jsontree.Node, path fieldpath.Path) []*jsontree.Node {
	values := append(make([]*jsontree.Node, 0, len(path)+1), object)
	for _, segment := range path {
		if segment.Kind == fieldpath.Index {
			object = object.Item(0)
		} else {
			object = object.Get(segment.Name)
		}
		if object == nil {
			break
		}
		values = append(values, object)
	}
	return values
}

// canPlace is false where the field is taken, or an odd value is in the way.
func canPlace(values []*jsontree.Node, path fieldpath.Path) bool {
	last := len(values) - 1
	if last == len(path) {
		return false
	}
	if path[last].Kind == fieldpath.Index {
		return values[last].Kind() == jsontree.Array
	}
	return values[last].Kind() == jsontree.Object
}

// remove deletes the value, and the blocks that it leaves empty below the kept levels.
func (r *rename) remove(values []*jsontree.Node, path fieldpath.Path, kept int) {
	for level := len(path) - 1; ; level-- {
		parent := values[level]
		wasNull := level+1 == -kept && level+1 < len(path) && r.block.At(path[:level+1]).IsNullable()
		switch {
		case path[level].Kind == fieldpath.Field && wasNull:
			parent.Set(path[level].Name, jsontree.NewNull())
		case path[level].Kind == fieldpath.Field:
			parent.Set(path[level].Name, nil)
		case parent.Len() == 1:
			parent.Truncate(0)
		}
		if level <= max(kept, 0) || parent.Len() > 0 {
			return
		}
	}
}

func place(values []*jsontree.Node, path fieldpath.Path, value *jsontree.Node) {
	for level := len(path) - 1; level >= len(values)-1; level-- {
		var parent *jsontree.Node
		switch {
		case level < len(values):
			parent = values[level]
		case path[level].Kind == fieldpath.Index:
			parent = jsontree.NewArray()
		default:
			parent = jsontree.NewObject()
		}
		if path[level].Kind == fieldpath.Index {
			parent.Push(value)
		} else {
			parent.Set(path[level].Name, value)
		}
		value = parent
	}
}
