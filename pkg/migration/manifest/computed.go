package manifest

import (
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/mention"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/route"
	"github.com/convgen/convgen/internal/model/validation"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/conversion"
)

// computed takes the values that rules compute fields from through a hop. Their results are tracked in their place.
type computed struct {
	*upgrade
	hop    conversion.Hop
	next   *jsontree.Node
	losses map[string]route.Loss
	inputs []*input
}

// input is a whole field that a rule reads.
type input struct {
	tracked
	trip step.Trip
	lost bool
	// parts are its values at any depth, by their paths before the hop.
	parts map[string]*tracked
}

func (u *upgrade) newComputed(hop conversion.Hop, next *jsontree.Node) *computed {
	c := &computed{upgrade: u, hop: hop, next: next, losses: map[string]route.Loss{}}
	if route.HasVia(hop) {
		for _, loss := range route.Losses(hop, u.result, next) {
			c.losses[loss.Path.String()] = loss
		}
	}
	return c
}

// replaces takes each value, a block before its content. It reports whether results take the value's place.
func (c *computed) replaces(t *tracked, trip step.Trip) bool {
	if !trip.IsInput() {
		return false
	}
	at := len(c.inputs) - 1
	for at >= 0 && (!t.to.StartsWith(c.inputs[at].to) || trip.Computed != c.inputs[at].trip.Computed) {
		at--
	}
	if at < 0 {
		at, c.inputs = len(c.inputs), append(c.inputs, c.newInput(t, trip))
	}
	in := c.inputs[at]
	in.parts[t.to.String()] = t
	if trip.Interpreted && !in.lost && validation.HasPlaceholder(t.to.In(c.result).Text()) {
		c.refuse(finding.NotValidated, t.from, "it has a placeholder, and a rule computes %s from its value in %s; "+
			"migrate this by hand, or add %s if the text is meant", listed(in.results()), c.hop.To, mention.IgnoreMark)
	}
	if last := len(t.to) - 1; trip.Computed && !in.lost && t.value.Kind() == jsontree.Null && last >= len(in.to) &&
		c.schemaAt(c.hop.From, t.to[:last]).IsMap() && !c.schemaAt(c.hop.From, t.to).IsNullable() {
		c.refuse(finding.InvalidValue, t.from, "the API server prunes this null, but a rule would compute %s with "+
			"its key; remove it", listed(in.results()))
	}
	return trip.Computed
}

func (c *computed) newInput(t *tracked, trip step.Trip) *input {
	in := &input{tracked: *t, trip: trip, parts: map[string]*tracked{}}
	value, had := t.to.In(c.result), c.schemaAt(c.hop.From, t.to)
	loss := c.losses[t.to.String()]
	f := loss.Finding(c.hop.To)
	switch {
	case !trip.Computed || value.Kind() <= jsontree.Null:
	case had != nil && !had.Shape().Holds(value): // the rule has left it alone
		in.lost = true
		if !jsontree.Equal(value, trip.To.In(c.next)) || !c.schemaAt(c.hop.To, trip.To).Shape().Holds(value) {
			c.refuse(finding.InvalidValue, t.from, misfit, c.hop.To, had.Describe(), c.hop.From)
		}
	case had != nil && !loss.ByRule || had == nil && trip.To.In(c.next) != nil:
	case t.from[0].Name == "status":
		c.warn(finding.StatusDropped, t.from, "%s", f.Problem)
	case loss.Inexact:
		f.Remedy = "check " + listed(in.results()) + " as convgen convert shows it, and then give --allow-loss"
		c.problems = append(c.problems, problem{f, t.from})
	default:
		in.lost = true
		c.lose(t.from, f.Problem, "convgen convert shows what remains in "+listed(in.results()))
	}
	return in
}

// results returns the fields that are computed from it.
func (in *input) results() []fieldpath.Path {
	if in.trip.Computed {
		return in.trip.Places()
	}
	return in.trip.Also
}

// isResult reports whether a rule sets a field of the target.
func (u *upgrade) isResult(path fieldpath.Path) bool {
	back := u.Trip(path, u.target, u.from)
	return back.Computed || back.Filled
}

func listed(paths []fieldpath.Path) string {
	return strings.Join(xslices.Unique(xslices.Map(paths, fieldpath.Path.String)), " and ")
}

// results returns all that the rules have made. Each has the text of the value that it stands for, if one does.
func (c *computed) results() (values []*tracked) {
	slices.SortStableFunc(c.inputs, func(a, b *input) int { return a.rank() - b.rank() })
	byPath := map[string]*tracked{}
	for _, in := range c.inputs {
		for _, field := range in.results() {
			add := func(path fieldpath.Path, value *jsontree.Node) bool {
				if byPath[path.String()] == nil && value != nil {
					unplaced := in.unplaced || !in.trip.Computed || len(path) > len(field)
					t := &tracked{origin: origin{in.from, path}, value: value, computed: true, unplaced: unplaced}
					values, byPath[path.String()] = append(values, t), t
				}
				return true
			}
			add(field, field.In(c.next))
			field.Walk(field.In(c.next), add)
			for _, match := range matchParts(in.to.In(c.result), field.In(c.next)) {
				part, result := in.parts[in.to.With(match.from...).String()], byPath[field.With(match.to...).String()]
				if in.trip.Computed && part != nil && !part.unplaced && result.unplaced {
					result.from, result.unplaced = part.from, false
				}
			}
		}
	}
	return values
}

// rank says whose text a result takes first: that of the field in its place, and last that of a union's loser.
func (in *input) rank() int {
	switch {
	case !in.trip.Computed:
		return 3
	case slices.Equal(in.to, in.trip.To):
		return 0
	case !in.lost:
		return 1
	}
	return 2
}
