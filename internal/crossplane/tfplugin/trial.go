package tfplugin

import (
	"context"
	"slices"

	"github.com/hashicorp/go-cty/cty"
)

// trial gathers what the changes to one field did.
type trial struct {
	*resource
	field *field

	updated, replaced, replacedForAnother, normalized bool
}

// changeAmong plans the change from each value to each other.
func (t *trial) changeAmong(ctx context.Context, s setting, values []cty.Value) error {
	for i, from := range values {
		prior, err := t.state(ctx, s, t.config(ctx, t.root, s, t.field, from))
		if err != nil {
			return err
		}
		if !from.IsNull() && !same(from, t.root.valueAt(prior, t.field.path)) {
			t.normalized = true
		}
		for _, to := range slices.Concat(values[:i], values[i+1:]) {
			p, err := t.plan(ctx, prior, t.config(ctx, t.root, s, t.field, to))
			if err != nil {
				return err
			}
			isInside := func(path string) bool { return within(path, t.field.path) }
			switch {
			case p.blames(t.field):
				t.replaced = true
			case slices.ContainsFunc(p.replacing, isInside):
			case len(p.replacing) > 0:
				t.replacedForAnother = true
			case !same(t.root.valueAt(prior, t.field.path), t.root.valueAt(p.planned, t.field.path)):
				t.updated = true
			case !from.IsNull() && !to.IsNull():
				t.normalized = true
			}
		}
	}
	return nil
}

// confirm looks for a sign that a field which has always replaced does so only by chance. It uses values and
// configurations that a provider may well refuse, so only the plans that come count.
func (t *trial) confirm(ctx context.Context) bool {
	f, s := t.field, t.settings[0]
	scalars := t.samples(ctx, f)[0]
	if innermost(f.ty).Equals(cty.String) {
		for _, pair := range respellings(scalars[0].AsString()) {
			values := []cty.Value{wrap(f.ty, cty.StringVal(pair[0])), wrap(f.ty, cty.StringVal(pair[1]))}
			if pair[0] != pair[1] && t.changeAmong(ctx, s, values) != nil {
				t.normalized = true // it reads the text
				break
			}
		}
	}
	if !t.isSDK { // which takes "" for unset
		if f.ty.Equals(cty.String) && !f.required { // upjet never sends an empty list or map
			_ = t.changeAmong(ctx, s, []cty.Value{cty.StringVal(""), scalars[0], f.unset()})
		}
		return !t.updated
	}
	// In a set, a changed item is a new item, and its other fields may be what replaces.
	if _, inSet := t.root.at(f.path); inSet {
		values := []cty.Value{wrap(f.ty, scalars[0]), wrap(f.ty, scalars[1])}
		_ = t.changeAmong(ctx, setting{bare: true, sparse: s.sparse}, values)
	}
	// The SDK reports ForceNew for a new resource too, where a CustomizeDiff mostly has nothing to compare.
	created, err := t.plan(ctx, cty.NullVal(t.root.ty), t.config(ctx, t.root, s, f, wrap(f.ty, scalars[0])))
	return !t.updated && (err != nil || created.blames(f))
}
