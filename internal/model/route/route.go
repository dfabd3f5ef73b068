// Package route follows paths through a hop, by the effects of its steps.
package route

import (
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/pkg/conversion"
)

// Route is one hop, or several in a row. It is not safe for concurrent use.
type Route struct {
	effects []step.Effect
	marks   *record.Record
	parsed  map[string]fieldpath.Path
}

// New returns the route on which every value that can move does. A block that
// only some values leave stays.
func New(hops ...conversion.Hop) *Route {
	steps := xslices.FlatMap(hops, func(hop conversion.Hop) []conversion.Step { return hop.Steps })
	effects := xslices.Map(steps, func(s conversion.Step) step.Effect { return step.EffectOf(s) })
	return &Route{effects: effects, parsed: map[string]fieldpath.Path{}}
}

// Recorded returns the route of one object, from convgen's annotation on its newer version.
func Recorded(hop conversion.Hop, annotation string) *Route {
	r := New(hop)
	r.marks = new(record.Record)
	parsed := record.Parse(annotation)
	parsed.Consume(hop.To, hop.From, r.marks)
	return r
}

// HasVia reports whether a hop has rules that compute fields, or build on each other.
func HasVia(hop conversion.Hop) bool { return len(hop.Steps) > 0 && hop.Steps[0].Via != nil }

// Up follows a path to the newer version.
func (r *Route) Up(path fieldpath.Path) step.Trip { return r.follow(step.Trip{To: path}) }

// Down follows a path to the older version.
func (r *Route) Down(path fieldpath.Path) step.Trip { return r.follow(step.Trip{To: path, Down: true}) }

// Counterpart returns where the values that leave a block go.
func (r *Route) Counterpart(block fieldpath.Path) fieldpath.Path {
	return r.follow(step.Trip{To: block, Blocks: true}).To
}

func (r *Route) follow(trip step.Trip) step.Trip {
	trip.Marks, trip.Parsed = r.marks, r.parsed
	trip.Follow(r.effects)
	return trip
}
