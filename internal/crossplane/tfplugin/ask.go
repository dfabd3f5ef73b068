package tfplugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
)

// Effect is what changing a field does.
type Effect int

// Only a field whose every answer came is said to update or to replace.
const (
	Updates Effect = iota
	MayReplace
	Replaces
)

// Answer is what the plans for one field showed.
type Answer struct {
	Effect Effect
	// Normalized says that the provider took two values for the same.
	Normalized bool
	// Failure, unless nil, is why there is no telling. The effect is then MayReplace.
	Failure error
}

// Count ends the path of the number of a block's items.
const Count = ".#"

// Has returns an error for the first resource type that the provider lacks.
func (p *Provider) Has(names []string) error {
	for _, name := range names {
		if _, ok := p.schemas[name]; !ok {
			return fmt.Errorf("%s has no resource %s: use the release that upjet's schema was made from", p.path, name)
		}
	}
	return nil
}

// Ask answers for each path of a resource type. Paths have Terraform's names and no indexes, as in boot_disk.image.
// The doubt, unless nil, is why a configuration of the resource as a whole could not be tried.
func (p *Provider) Ask(ctx context.Context, name string, paths []string) (answers map[string]Answer, doubt, err error) {
	if err := cmp.Or(ctx.Err(), p.Has([]string{name})); err != nil {
		return nil, nil, err
	}
	r := &resource{
		provider: p, name: name, root: &field{}, sampled: map[*field][][]cty.Value{}, unvalidated: map[*field]bool{},
	}
	if err := r.root.read(p.schemas[name].Block, ""); err != nil {
		return nil, nil, err
	}
	doubt, answers = r.findSettings(ctx), map[string]Answer{}
	for _, path := range paths {
		switch f, _ := r.root.at(strings.TrimSuffix(path, Count)); {
		case f == nil:
			answers[path] = cannotTell(errors.New("it has no such field"))
		case r.settings == nil:
			answers[path] = cannotTell(doubt)
		case f.path != path:
			answers[path] = r.askCount(ctx, f)
		default:
			answers[path] = r.ask(ctx, f)
		}
	}
	return answers, doubt, ctx.Err()
}

func cannotTell(why error) Answer { return Answer{Effect: MayReplace, Failure: why} }

func (r *resource) ask(ctx context.Context, f *field) Answer {
	switch {
	case !f.settable:
		return Answer{}
	case f.hasObjects():
		return r.askWhole(ctx, f)
	case r.samples(ctx, f) == nil:
		return cannotTell(errors.New("convgen has no values of its type"))
	}
	seen := &trial{resource: r, field: f}
	for i, s := range r.settings {
		for j, group := range r.samples(ctx, f) {
			if i > 0 && j > 0 {
				break
			}
			values := f.valuesFrom(group, i == 0)
			if !f.required && j == 0 {
				values = append(values, f.unset())
			}
			if err := seen.changeAmong(ctx, s, values); err != nil {
				return cannotTell(err)
			}
		}
	}
	switch {
	case seen.updated && !seen.replaced && !seen.replacedForAnother:
		return Answer{}
	case seen.replaced && !seen.updated && !seen.replacedForAnother && seen.confirm(ctx):
		return Answer{Effect: Replaces, Normalized: seen.normalized}
	default: // also if the provider saw none of the changes
		return Answer{Effect: MayReplace}
	}
}

// valuesFrom makes values of a field from scalars: from all if thorough, and otherwise from two.
func (f *field) valuesFrom(scalars []cty.Value, thorough bool) (values []cty.Value) {
	if !thorough {
		scalars = scalars[:2]
	}
	for _, scalar := range scalars {
		values = append(values, wrap(f.ty, scalar))
	}
	if f.ty.IsCollectionType() {
		values = append(values, wrap(f.ty, scalars[:2]...))
	}
	return values
}

// askWhole is for a block that upjet keeps in one secret: it replaces if all in it does.
func (r *resource) askWhole(ctx context.Context, block *field) Answer {
	whole := r.askCount(ctx, block)
	var effects []Effect
	for _, f := range block.fields {
		if f.settable {
			part := r.ask(ctx, f)
			effects = append(effects, part.Effect)
			whole.Normalized, whole.Failure = whole.Normalized || part.Normalized, cmp.Or(whole.Failure, part.Failure)
		}
	}
	if len(effects) > 0 && slices.Max(effects) != Updates {
		whole.Effect = MayReplace
		if slices.Min(effects) == Replaces && whole.Failure == nil {
			whole.Effect = Replaces
		}
	}
	return whole
}

// askCount adds and removes an item. A replacement for a field in the item is that field's answer.
func (r *resource) askCount(ctx context.Context, block *field) Answer {
	if !block.hasObjects() {
		return r.ask(ctx, block)
	}
	item := func(sample int) cty.Value {
		return r.config(ctx, block, setting{optional: []*field{block}, sample: sample}, nil, cty.NilVal)
	}
	values := []cty.Value{wrap(block.ty, item(0))}
	if block.ty.IsCollectionType() && !block.hasOneItem {
		values = append(values, wrap(block.ty, item(0), item(1)))
	}
	if !block.required {
		values = append(values, block.unset())
	}
	seen := &trial{resource: r, field: block}
	for _, s := range r.settings {
		if err := seen.changeAmong(ctx, s, values); err != nil {
			return cannotTell(err)
		}
	}
	if seen.replaced || seen.replacedForAnother {
		return Answer{Effect: MayReplace}
	}
	return Answer{}
}
