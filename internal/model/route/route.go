// Package route follows paths through a hop, as the engine takes the values at them.
package route

import (
	"cmp"
	"slices"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/conversion"
)

// Route is one hop. It is not safe for concurrent use.
type Route struct {
	steps   []conversion.Step
	unwraps []*conversion.Unwrap
	// marks are what the engine recorded on an object's way up. Without an object they are nil.
	marks  map[record.Mark]map[string]bool
	parsed map[string]fieldpath.Path
}

// New returns the route on which every value that can move does. A block that
// only some values leave stays.
func New(hop conversion.Hop) *Route {
	r := &Route{parsed: map[string]fieldpath.Path{}}
	for _, step := range hop.Steps {
		// The unwraps run as one pass, so the first stands for them all.
		if step.Move != nil || step.Rename != nil || step.Unwrap != nil && r.unwraps == nil {
			r.steps = append(r.steps, step)
		}
		if step.Unwrap != nil {
			r.unwraps = append(r.unwraps, step.Unwrap)
		}
	}
	return r
}

// Recorded returns the route of one object, from convgen's annotation on its newer version.
func Recorded(hop conversion.Hop, annotation string) *Route {
	r := New(hop)
	r.marks = map[record.Mark]map[string]bool{record.Moved: {}, record.Lost: {}, record.Displaced: {}}
	var left record.Record
	parsed := record.Parse(annotation)
	parsed.Consume(hop.To, hop.From, &left)
	for _, entry := range left.Remaining() {
		if paths := r.marks[entry.Mark]; paths != nil {
			paths[entry.Path] = true
		}
	}
	return r
}

// Trip is what becomes of the value at a path.
type Trip struct {
	// To need not exist: a stashed field keeps its path. For a value that is
	// lost or surplus, it is where the value would have gone.
	To fieldpath.Path
	// Lost says that a move's destination wins, and Surplus that a list's first item does.
	Lost, Surplus bool
	// Displaces says that the value replaces an empty one.
	Displaces bool
}

// Up follows a path to the newer version.
func (r *Route) Up(path fieldpath.Path) Trip { return r.follow(path, true, false) }

// Down follows a path to the older version.
func (r *Route) Down(path fieldpath.Path) Trip { return r.follow(path, false, false) }

// Counterpart returns where the values that leave a block go.
func (r *Route) Counterpart(block fieldpath.Path) fieldpath.Path {
	return r.follow(block, true, true).To
}

// IsDefaultKey reports whether a member is a list's key with the value that the way back fills in.
func (r *Route) IsDefaultKey(path fieldpath.Path, value *jsontree.Node) bool {
	names := r.Up(path).To.Names()
	return slices.ContainsFunc(r.unwraps, func(u *conversion.Unwrap) bool {
		list := r.parse(u.Path).Names()
		standard, _ := jsontree.Parse(string(u.Keys[path[len(path)-1].Name])) // nil if it is no key
		return len(names) == len(list)+1 && names.StartsWith(list) && jsontree.Equal(standard, value)
	})
}

func (r *Route) follow(path fieldpath.Path, up, blocksToo bool) Trip {
	trip := Trip{To: path}
	for i := range r.steps {
		if !up {
			i = len(r.steps) - 1 - i
		}
		switch step := r.steps[i]; {
		case step.Move != nil:
			r.move(step.Move, &trip, up, blocksToo)
		case step.Rename != nil:
			trip.To = r.rename(step.Rename, trip.To, up)
		default:
			r.unwrap(&trip, up)
		}
	}
	return trip
}

func (r *Route) parse(text string) fieldpath.Path {
	path, known := r.parsed[text]
	if !known {
		path, _ = fieldpath.Parse(text) // the engine has run this plan, so its paths parse
		r.parsed[text] = path
	}
	return path
}

func (r *Route) rename(step *conversion.Rename, path fieldpath.Path, up bool) fieldpath.Path {
	in, from, to := r.parse(step.In), r.parse(step.From), r.parse(step.To)
	if !up {
		from, to = to, from
	}
	if !path.StartsWith(in) || !path[len(in):].StartsWith(from) {
		return path
	}
	return slices.Concat(path[:len(in)], to, path[len(in)+len(from):])
}

func (r *Route) unwrap(trip *Trip, up bool) {
	path := trip.To
	var spelled fieldpath.Path // as the steps spell it: no index for a list that is one item in the other version
	trip.To = nil
	for i := 0; i < len(path); i++ {
		spelled, trip.To = append(spelled, path[i]), append(trip.To, path[i])
		at := slices.IndexFunc(r.unwraps, func(u *conversion.Unwrap) bool {
			pattern := r.parse(u.Path)
			return len(pattern) == len(spelled) && spelled.StartsWith(pattern)
		})
		switch {
		case at < 0:
		case r.unwraps[at].Reverse == up:
			trip.To = append(trip.To, fieldpath.Segment{Kind: fieldpath.Index})
		case i+1 < len(path) && path[i+1].IsItem():
			i++
			trip.Surplus = trip.Surplus || path[i].Index > 0
		}
	}
}

func (r *Route) move(step *conversion.Move, trip *Trip, up, blocksToo bool) {
	path, in := trip.To, r.parse(step.In)
	if len(path) <= len(in) || !path.StartsWith(in) {
		return
	}
	// The record marks a unit that moved at its first member.
	source, dest, unit := slices.Clone(path), slices.Clone(path), slices.Clone(path)
	block, leaves := &conversion.MovedField{Fields: []conversion.MovedField{step.MovedField}}, false
	for i := len(in); i < len(path) && block != nil; i++ {
		head, member := findMember(block.Fields, path[i], up)
		switch {
		case member != nil:
			source[i].Name, dest[i].Name, unit[i].Name = member.From, cmp.Or(member.To, member.From), head.From
			block = member
		case i == len(in):
			return
		default:
			block = cmp.Or(block.Items, block.Values)
		}
		leaves = leaves || block != nil && (block.Whole || block.Fields == nil && block.Items == nil && block.Values == nil)
	}
	if r.marks != nil {
		leaves = r.marked(record.Moved, unit, len(in))
	}
	switch {
	case up && r.marked(record.Lost, source, len(in)):
		trip.To, trip.Lost = dest, true
	case !leaves && (!blocksToo || block == nil):
	case up:
		trip.To, trip.Displaces = dest, trip.Displaces || r.marks[record.Displaced][source.String()]
	default:
		trip.To = source
	}
}

func findMember(fields []conversion.MovedField, segment fieldpath.Segment, up bool) (head, member *conversion.MovedField) {
	named := func(f conversion.MovedField) bool {
		return segment.Kind == fieldpath.Field && (up && f.From == segment.Name || !up && cmp.Or(f.To, f.From) == segment.Name)
	}
	for i := range fields {
		if head = &fields[i]; named(*head) {
			return head, head
		}
		if at := slices.IndexFunc(head.With, named); at >= 0 {
			return head, &head.With[at]
		}
	}
	return nil, nil
}

// marked reports whether a path has a mark, or a block of it below the given depth.
func (r *Route) marked(mark record.Mark, path fieldpath.Path, depth int) bool {
	for end := depth + 1; end <= len(path) && len(r.marks[mark]) > 0; end++ {
		if r.marks[mark][path[:end].String()] {
			return true
		}
	}
	return false
}
