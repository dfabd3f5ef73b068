package conversion

import (
	"errors"
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// program is a plan that is ready to run.
type program struct {
	kind     string // Kind.group
	versions []string
	types    []*shape.Shape // of each version
	hops     []*hop
}

type version struct {
	name       string
	apiVersion *jsontree.Node // a scalar is never changed, so all objects share it
	types      *shape.Shape
}

// side is one of a hop's two versions.
type side int

const (
	older side = iota
	newer
)

// A stage is one pass over the object, in either direction.
type stage interface {
	run(p *pass, root *jsontree.Node)
}

type hop struct {
	versions [2]version
	// ahead are, for each side, its version and those beyond it, the nearest first.
	ahead [2][]string
	// vias lead from the older version to the types in between, and stages from those to the newer.
	vias, stages []stage
	between      *shape.Shape
	policies     *policies
	hooks        []string
	// effects are those of the steps, with a via's in its place.
	effects []step.Effect
	// merges is set if a value moves into a field that the older version has too.
	merges  bool
	renames bool
}

func compile(plan *Plan) (*program, error) {
	if len(plan.Hops) != len(plan.Versions)-1 {
		return nil, fmt.Errorf("the plan has %d hops for %d versions", len(plan.Hops), len(plan.Versions))
	}
	compiled := &program{kind: plan.Name()}
	var versions []version
	for _, v := range plan.Versions {
		types, err := shape.Parse(v.Types)
		if err != nil {
			return nil, fmt.Errorf("the plan's version %s: %w", v.Name, err)
		}
		versions = append(versions, version{v.Name, jsontree.NewString(plan.Group + "/" + v.Name), types})
		compiled.versions, compiled.types = append(compiled.versions, v.Name), append(compiled.types, types)
	}
	for i, h := range plan.Hops {
		next, err := compileHop(h, [2]version(versions[i:]))
		if err != nil {
			return nil, fmt.Errorf("the plan from %s to %s: %w", h.From, h.To, err)
		}
		next.ahead = [2][]string{slices.Clone(compiled.versions[:i+1]), compiled.versions[i+1:]}
		slices.Reverse(next.ahead[older])
		compiled.hops = append(compiled.hops, next)
	}
	return compiled, nil
}

// hopCompiler collects a hop's passes. It follows the types from each version inwards,
// through the renames, so that the walk in the middle knows what either side of it holds.
type hopCompiler struct {
	*hop
	steps []Step
	types [2]*shape.Shape
	// before and last run on the older and the newer version's shapes.
	before, last []stage
	// late and fields wait until the types are known.
	late   []*Rename
	fields []func(root *field) error
}

func compileHop(h Hop, versions [2]version) (*hop, error) {
	c := &hopCompiler{hop: &hop{versions: versions}, steps: h.Steps}
	c.types = [2]*shape.Shape{versions[older].types, versions[newer].types}
	c.between = c.types[older]
	stages, err := c.compileStages(h.Lists)
	c.stages = stages
	return c.hop, err
}

func (c *hopCompiler) compileStages(lists []KeyedList) ([]stage, error) {
	for _, s := range c.steps {
		if err := s.action().compile(c); err != nil {
			return nil, err
		}
		if s.Via == nil {
			c.effects = append(c.effects, s.action().effect)
		}
	}
	for _, late := range slices.Backward(c.late) {
		rename, err := compileRename(late, newer, &c.types[newer])
		if err != nil {
			return nil, err
		}
		c.last = slices.Insert(c.last, 0, stage(rename))
	}
	reshape, err := c.compileReshape(lists)
	if err != nil {
		return nil, err
	}
	return slices.Concat(c.before, []stage{reshape}, c.last), nil
}

var errNoSuchPath = errors.New("the plan's types lack this path")
