package conversion

import (
	"errors"
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// Fields are those that a step computes from each other. Whatever the way back would
// not give is saved, and comes back unless the fields that it became are edited.
type Fields struct {
	// In is the path of the blocks that hold them.
	In string `json:"in"`
	// From are their names before the step, and To after it.
	From []string `json:"from,omitempty"`
	To   []string `json:"to,omitempty"`
}

var anyText, anything = shape.Shape{Type: shape.String}, shape.Shape{Type: shape.Any}

// rule is a step with [Fields].
type rule interface {
	// gives is [step.Rule.Gives].
	gives(block *shape.Shape, newer []*shape.Shape) (*shape.Shape, error)
	// computation takes the block's types before and after the step.
	computation(types [2]*shape.Shape) (*computation, error)
}

// planned is a rule as the planner sees it.
type planned struct{ rule }

func (r planned) Gives(block *shape.Shape, newer []*shape.Shape) (*shape.Shape, error) {
	return r.gives(block, newer)
}

func (r planned) Up(types [2]*shape.Shape) (func(*jsontree.Node), error) {
	c, err := r.computation(types)
	return func(block *jsontree.Node) { c.run(&pass{source: older, target: newer}, block) }, err
}

// compute adds a rule to the walk.
func (h *hopCompiler) compute(in string, r rule) error {
	path, err := fieldpath.Parse(in)
	h.fields = append(h.fields, func(root *field) (err error) {
		block := root.grow(path)
		if block.types[older] == nil || block.types[newer] == nil {
			return fmt.Errorf("%s: %w", in, errNoSuchPath)
		}
		block.compute, err = r.computation(block.types)
		return err
	})
	return err
}

// computing returns the computation of these fields by a function. counts are how many
// it needs in each version, where that is fixed.
func (f *Fields) computing(types [2]*shape.Shape, counts [2]int, function function) (*computation, error) {
	c := &computation{names: [2][]string{f.From, f.To}, function: function}
	for version, names := range c.names {
		if len(names) < counts[version] {
			return nil, fmt.Errorf("the step in %s lacks a field", f.In)
		}
		for _, name := range names {
			field := types[version].Member(name)
			if field == nil {
				return nil, fmt.Errorf("%s: %w", fieldpath.Join(f.In, name), errNoSuchPath)
			}
			c.types[version] = append(c.types[version], field)
			if other := 1 - version; types[other].Others != nil && types[other].Fields[name] == nil &&
				!slices.Contains(c.names[other], name) {
				c.unknown[other] = append(c.unknown[other], name)
			}
		}
	}
	return c, nil
}

// replaced returns a block's type with results in place of the fields that they come from.
func (f *Fields) replaced(block *shape.Shape, results ...*shape.Shape) *shape.Shape {
	if len(f.From) == 1 && len(results) == 1 && block.Member(f.From[0]).Nullable != results[0].Nullable {
		result := *results[0]
		result.Nullable, results[0] = !result.Nullable, &result // a null goes along
	}
	for _, name := range f.From {
		block = block.With(fieldpath.Of(name), nil)
	}
	for i, name := range f.To {
		block = block.With(fieldpath.Of(name), results[i])
	}
	return block
}

// single returns the type of a rule's one source.
func (f *Fields) single(block *shape.Shape) (*shape.Shape, error) {
	if len(f.From) != 1 || len(f.To) != 1 {
		return nil, errNotSingle
	}
	return block.Member(f.From[0]), nil
}

var errNotSingle = errors.New("it takes one field, and gives one")

// follow is the effect of a step that replaces its fields. It returns the value's block and field, if it is in one.
func (f *Fields) follow(t *step.Trip) (block fieldpath.Path, name string) {
	from, to := f.From, f.To
	if t.Down {
		from, to = to, from
	}
	block, name = f.split(t)
	if !slices.Contains(from, name) {
		for _, other := range slices.Concat(from, to) {
			t.Rewrite(fieldpath.Join(f.In, other))
		}
		return nil, ""
	}
	t.Rewritten, t.Computed = true, true
	t.Failed = t.Failed || t.Marked(record.Failed, block, len(block)-1) && t.Marked(record.Was, t.To, len(block))
	for i, result := range to {
		if i == 0 {
			t.To = block.Child(result)
		} else {
			t.Also = append(t.Also, block.Child(result))
		}
	}
	return block, name
}

// interpret is follow for a step that looks into its values.
func (f *Fields) interpret(t *step.Trip) (block fieldpath.Path, name string) {
	block, name = f.follow(t)
	t.Interpreted = t.Interpreted || block != nil
	return block, name
}

// split returns the step's block that a value is in, and its field there; or nothing.
func (f *Fields) split(t *step.Trip) (block fieldpath.Path, name string) {
	in := t.Parse(f.In)
	if len(t.To) <= len(in) || !t.To.StartsWith(in) {
		return nil, ""
	}
	return t.To[:len(in)], t.To[len(in)].Name
}
