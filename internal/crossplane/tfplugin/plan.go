package tfplugin

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
)

// resource is one resource type that is being asked about.
type resource struct {
	provider *Provider
	name     string
	root     *field
	settings []setting
	// isSDK says that its plans come from the Plugin SDK.
	isSDK bool
	// cannotCreate says that a plan for a new resource has failed. Those run more of a provider's code.
	cannotCreate bool

	sampled map[*field][][]cty.Value
	// unvalidated are the fields whose validation crashed or hung.
	unvalidated map[*field]bool
}

// setting says what the other fields are while one changes.
type setting struct {
	// bare leaves out even the required ones.
	bare bool
	// optional are the top-level fields that are set with all that is in them.
	optional []*field
	// sample is 0 or 1, and picks their values.
	sample int
	// sparse is for a provider that parses what the cloud returned: see [field.applied].
	sparse bool
}

// mostDepth bounds the optional fields, since some schemas nest thousands of blocks.
const mostDepth = 3

func (s setting) sets(f *field) bool {
	isChosen := slices.ContainsFunc(s.optional, func(top *field) bool { return within(f.path, top.path) })
	return !s.bare && f.settable && (f.required || isChosen && strings.Count(f.path, ".") < mostDepth)
}

// config returns an item of a block in which the target, unless nil, has the value.
func (r *resource) config(ctx context.Context, block *field, s setting, target *field, value cty.Value) cty.Value {
	attributes := map[string]cty.Value{}
	for _, f := range block.fields {
		switch {
		case f == target:
			attributes[f.name] = value
		case target != nil && within(target.path, f.path), f.hasObjects() && s.sets(f):
			attributes[f.name] = wrap(f.ty, r.config(ctx, f, s, target, value))
		case s.sets(f) && r.samples(ctx, f) != nil:
			attributes[f.name] = wrap(f.ty, r.samples(ctx, f)[0][s.sample])
		default:
			attributes[f.name] = f.unset()
		}
	}
	return cty.ObjectVal(attributes)
}

// findSettings takes only the required fields, and then as many as the provider plans with, with two sets of
// values. It returns why a setting had to be left out.
func (r *resource) findSettings(ctx context.Context) (doubt error) {
	try := func(s setting) error {
		_, err := r.state(ctx, s, r.config(ctx, r.root, s, nil, cty.NilVal))
		return err
	}
	var least setting
	if doubt = try(least); doubt != nil && try(setting{sparse: true}) == nil {
		doubt, least.sparse = nil, true
	}
	if doubt == nil {
		r.settings = append(r.settings, least)
	}
	// The SDK has an optional id and timeouts in its schemas, which upjet does not offer.
	optional := slices.DeleteFunc(slices.Clone(r.root.fields), func(f *field) bool {
		return !f.settable || f.path == "id" || f.path == "timeouts"
	})
	for sample := range 2 {
		most := setting{optional: optional, sample: sample, sparse: least.sparse}
		err := try(most)
		if most.optional = nil; err == nil {
			most.optional = optional
		} else if err = try(most); err == nil {
			for _, f := range optional {
				if most.optional = append(most.optional, f); try(most) != nil {
					most.optional = most.optional[:len(most.optional)-1]
				}
			}
		}
		if err == nil {
			r.settings = append(r.settings, most)
		} else if doubt == nil {
			doubt = err
		}
	}
	return doubt
}

// state returns one that a configuration would leave behind. The provider's own plans bring in its defaults.
func (r *resource) state(ctx context.Context, s setting, config cty.Value) (cty.Value, error) {
	state := r.root.applied(config, s.sparse)
	if !r.cannotCreate { // the SDK's other plans hide a default of false or 0
		created, err := r.plan(ctx, cty.NullVal(r.root.ty), config)
		if r.cannotCreate = err != nil; err == nil {
			state = r.root.applied(created.planned, s.sparse)
		}
	}
	for round := 0; ; round++ {
		p, err := r.plan(ctx, state, config)
		if err != nil {
			return state, err
		}
		switch next := r.root.applied(p.planned, s.sparse); {
		case !same(next, state) && round < 3:
			state = next
		case len(p.replacing) > 0:
			return state, errors.New("it replaces the resource when nothing changes")
		default:
			return state, nil
		}
	}
}

type plan struct {
	planned cty.Value
	// replacing are the paths for which Terraform would replace the resource.
	replacing []string
}

func (r *resource) plan(ctx context.Context, prior, config cty.Value) (p plan, err error) {
	question := request{TypeName: r.name}
	var errs [3]error
	question.Prior, errs[0] = r.encode(prior)
	question.Config, errs[1] = r.encode(config)
	question.Proposed, errs[2] = r.encode(r.root.propose(prior, config))
	if err := errors.Join(errs[:]...); err != nil {
		return p, err
	}
	answer, err := r.provider.call(ctx, planChange, question)
	if err == nil {
		err = answer.Diagnostics.err()
	}
	if err != nil {
		return p, err
	}
	if p.planned, err = msgpack.Unmarshal(answer.PlannedState.Msgpack, r.root.ty); err != nil || !isPresent(p.planned) {
		return p, errors.New("its plan does not fit its schema")
	}
	r.isSDK = r.isSDK || answer.LegacyTypeSystem
	for _, path := range answer.RequiresReplace {
		// Terraform ignores a path whose value stays.
		if !same(path.follow(prior), path.follow(p.planned)) {
			p.replacing = append(p.replacing, path.String())
		}
	}
	return p, nil
}

// blames reports whether the plan replaces for a field or a block around it.
func (p plan) blames(f *field) bool {
	return slices.ContainsFunc(p.replacing, func(path string) bool { return within(f.path, path) })
}

func (r *resource) encode(value cty.Value) (dynamicValue, error) {
	packed, err := msgpack.Marshal(value, r.root.ty)
	return dynamicValue{packed}, err
}
