package constraint

import (
	"encoding/json"
	"maps"
	"math"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// keywords says that a value passes all but the rules, the list type, and the schemas of what is inside it.
func (p *problem) keywords(r reference, k *Props) *formula {
	at := p.valueOf(r)
	typed := p.is(at, typesOf(k))
	if p.Sources != nil && r.next {
		typed = always // a step sees to the type
	}
	all := []*formula{
		typed, p.numberKeywords(at, k), p.format(at, k.Format), p.logic(r, k),
		implies(p.is(at, text), p.within(at, k.MinLength, k.MaxLength)),
		implies(p.is(at, list), p.within(at, k.MinItems, k.MaxItems)),
		implies(p.holdsObject(r), p.objectKeywords(r, k)),
	}
	if k.Pattern != "" {
		all = append(all, implies(p.is(at, text), p.matches(at, k.Pattern)))
	}
	listed := always
	if len(k.Enum) > 0 {
		equals := func(value apiextensionsv1.JSON) *formula { return p.equals(at, decode(value.Raw)) }
		listed = or(xslices.Map(k.Enum, equals)...)
	}
	return and(listed, or(p.is(at, null), and(all...)))
}

func (p *problem) numberKeywords(at *place, k *Props) *formula {
	all := []*formula{
		p.bound(at, k.Minimum, k.ExclusiveMinimum, isAbove, isBelow),
		p.bound(at, k.Maximum, k.ExclusiveMaximum, isBelow, isAbove),
	}
	if k.MultipleOf != nil {
		all = append(all, p.multiple(at, *k.MultipleOf))
	}
	return implies(p.is(at, number), and(all...))
}

// multiple follows the API server, which drops a factor's fraction when it judges a whole number.
func (p *problem) multiple(at *place, factor float64) *formula {
	ofWhole := never
	if factor >= 1 {
		ofWhole = p.compare(at, isMultiple, math.Trunc(factor))
	}
	if factor == math.Trunc(factor) {
		return ofWhole
	}
	ofFraction := p.opaque(at.name, "is a multiple of", factor)
	if at.kinds&fraction == 0 {
		return ofFraction
	}
	if old := at.node.Props.MultipleOf; old != nil && math.Abs(math.Remainder(*old/factor, 1)) < 1e-12 {
		ofFraction = or(ofFraction, p.opaque(at.name, "is a multiple of", *old))
	}
	return and(implies(p.is(at, whole), ofWhole), implies(p.is(at, fraction), ofFraction))
}

// bound follows the API server, which drops a bound's fraction when it judges a whole number.
func (p *problem) bound(at *place, limit *float64, exclusive bool, inside, outside test) *formula {
	if limit == nil {
		return always
	}
	holds := func(limit float64) *formula {
		if exclusive {
			return p.compare(at, inside, limit)
		}
		return not(p.compare(at, outside, limit))
	}
	if math.Abs(*limit) >= 1<<63 && *limit != math.MinInt64 { // for a whole number, it overflows
		return and(holds(*limit), implies(p.is(at, whole), p.opaque(at.name, inside, *limit, exclusive)))
	}
	if *limit == math.Trunc(*limit) {
		return holds(*limit)
	}
	if at.kinds&fraction == 0 {
		return p.opaque(at.name, inside, *limit, exclusive)
	}
	return and(implies(p.is(at, whole), holds(math.Trunc(*limit))), implies(p.is(at, fraction), holds(*limit)))
}

func (p *problem) within(at *place, least, most *int64) *formula {
	return between(least, most, func(size float64) *formula { return p.hasSize(at, size) })
}

func between(least, most *int64, hasSize func(float64) *formula) *formula {
	holds := always
	if least != nil {
		holds = hasSize(float64(*least))
	}
	if most != nil {
		holds = and(holds, not(hasSize(float64(*most)+1)))
	}
	return holds
}

func (p *problem) objectKeywords(r reference, k *Props) *formula {
	at, n := p.valueOf(r), p.nodeOf(r)
	all := xslices.Map(k.Required, func(name string) *formula { return p.present(r.child(name)) })
	if k.XEmbeddedResource {
		all = append(all, p.opaque(at.name, "is a resource"))
	}
	if k.MinProperties == nil && k.MaxProperties == nil {
		return and(all...)
	}
	fields := xslices.Map(n.Names(), func(name string) *formula { return p.present(r.child(name)) })
	hasSize := func(size float64) *formula { return atLeast(int(min(size, math.MaxInt32)), fields...) }
	if !isClosed(at.node) {
		declared := hasSize
		hasSize = func(size float64) *formula { return or(declared(size), p.hasSize(at, size)) }
	}
	return and(append(all, between(k.MinProperties, k.MaxProperties, hasSize))...)
}

func (p *problem) logic(r reference, k *Props) *formula {
	branch := func(k Props) *formula { return p.branch(r, &k) }
	all := xslices.Map(k.AllOf, branch)
	if k.AnyOf != nil {
		all = append(all, or(xslices.Map(k.AnyOf, branch)...))
	}
	if k.OneOf != nil {
		branches := xslices.Map(k.OneOf, branch)
		all = append(all, or(branches...), not(atLeast(2, branches...)))
	}
	if k.Not != nil {
		all = append(all, not(branch(*k.Not)))
	}
	return and(all...)
}

// branch is a schema under a logical keyword, which also speaks of what is inside the value.
func (p *problem) branch(r reference, k *Props) *formula {
	at, all := p.valueOf(r), []*formula{p.keywords(r, k)}
	for _, name := range slices.Sorted(maps.Keys(k.Properties)) {
		all = append(all, implies(p.present(r.child(name)), p.branch(r.child(name), new(k.Properties[name]))))
	}
	if k.Items != nil && k.Items.Schema != nil && at.node.IsList() {
		name, _ := json.Marshal(k.Items) // it was read from JSON
		every := p.forAll(at, string(name), func() verdict {
			passes := p.branch(r.with(fieldpath.EveryItem), k.Items.Schema)
			return verdict{passes, not(passes)}
		})
		all = append(all, implies(p.is(at, list), every.isTrue))
	} else if k.Items != nil || k.AdditionalProperties != nil {
		name, _ := json.Marshal(k)
		all = append(all, p.opaque(at.name, string(name)))
	}
	for _, rule := range k.XValidations {
		all = append(all, p.rule(r, rule))
	}
	return and(all...)
}

func enumOf(values []any) []apiextensionsv1.JSON {
	return xslices.Map(values, func(value any) apiextensionsv1.JSON {
		raw, _ := json.Marshal(value) // it holds only JSON's own types
		return apiextensionsv1.JSON{Raw: raw}
	})
}
