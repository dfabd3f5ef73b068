package storage

import (
	"cmp"
	"slices"

	"github.com/convgen/convgen/internal/fieldpath"
	"github.com/convgen/convgen/internal/record"
	"github.com/convgen/convgen/pkg/conversion"
)

// route follows paths through a hop, as the engine takes one object's values.
type route struct {
	steps   []conversion.Step
	unwraps []*conversion.Unwrap
	// moved and lost are what the engine recorded on the object's way up.
	moved, lost map[string]bool
	parsed      map[string]fieldpath.Path
}

func newRoute(hop conversion.Hop, newer *object) *route {
	r := &route{moved: map[string]bool{}, lost: map[string]bool{}, parsed: map[string]fieldpath.Path{}}
	for _, step := range hop.Steps {
		// The unwraps run as one pass, so the first stands for them all.
		if step.Move != nil || step.Rename != nil || step.Unwrap != nil && r.unwraps == nil {
			r.steps = append(r.steps, step)
		}
		if step.Unwrap != nil {
			r.unwraps = append(r.unwraps, step.Unwrap)
		}
	}
	var left record.Record
	annotation := record.Parse(newer.GetAnnotations()[record.Key])
	annotation.Consume(hop.To, hop.From, &left)
	for _, entry := range left.Remaining() {
		r.moved[entry.Path] = r.moved[entry.Path] || entry.Mark == record.Moved
		r.lost[entry.Path] = r.lost[entry.Path] || entry.Mark == record.Lost
	}
	return r
}

// follow returns where the value at a path goes, which need not exist: a stashed
// field keeps its path. If it is displaced, by a move's winner or by a list's first
// item, the path is where it would have gone.
func (r *route) follow(path fieldpath.Path, up bool) (_ fieldpath.Path, displaced bool) {
	for i := range r.steps {
		if !up {
			i = len(r.steps) - 1 - i
		}
		gone := false
		switch step := r.steps[i]; {
		case step.Move != nil:
			path, gone = r.move(step.Move, path, up)
		case step.Rename != nil:
			path = r.rename(step.Rename, path, up)
		default:
			path, gone = r.unwrap(path, up)
		}
		displaced = displaced || gone
	}
	return path, displaced
}

func (r *route) parse(text string) fieldpath.Path {
	path, known := r.parsed[text]
	if !known {
		path, _ = fieldpath.Parse(text) // the engine has run this plan, so its paths parse
		r.parsed[text] = path
	}
	return path
}

func startsWith(path, pattern fieldpath.Path) bool {
	return len(path) >= len(pattern) && slices.EqualFunc(path[:len(pattern)], pattern, func(got, want fieldpath.Segment) bool {
		return got == want || want.Kind == fieldpath.AnyIndex && got.Kind == fieldpath.Index || want.Kind == fieldpath.AnyKey && got.Kind == fieldpath.Field
	})
}

func (r *route) rename(step *conversion.Rename, path fieldpath.Path, up bool) fieldpath.Path {
	in, from, to := r.parse(step.In), r.parse(step.From), r.parse(step.To)
	if !up {
		from, to = to, from
	}
	if !startsWith(path, in) || !startsWith(path[len(in):], from) {
		return path
	}
	return slices.Concat(path[:len(in)], to, path[len(in)+len(from):])
}

func (r *route) unwrap(path fieldpath.Path, up bool) (result fieldpath.Path, surplus bool) {
	var spelled fieldpath.Path // as the steps spell it: no index for a list that is one item in the other version
	for i := 0; i < len(path); i++ {
		spelled, result = append(spelled, path[i]), append(result, path[i])
		at := slices.IndexFunc(r.unwraps, func(u *conversion.Unwrap) bool {
			pattern := r.parse(u.Path)
			return len(pattern) == len(spelled) && startsWith(spelled, pattern)
		})
		switch {
		case at < 0:
		case r.unwraps[at].Reverse == up:
			result = append(result, fieldpath.Segment{Kind: fieldpath.Index})
		case i+1 < len(path) && path[i+1].Kind == fieldpath.Index:
			i++
			surplus = surplus || path[i].Index > 0
		}
	}
	return result, surplus
}

func (r *route) move(step *conversion.Move, path fieldpath.Path, up bool) (_ fieldpath.Path, lost bool) {
	in := r.parse(step.In)
	if len(path) <= len(in) || !startsWith(path, in) {
		return path, false
	}
	// The record marks a unit that moved at its first member.
	source, dest, unit := slices.Clone(path), slices.Clone(path), slices.Clone(path)
	block := &conversion.MovedField{Fields: []conversion.MovedField{step.MovedField}}
	for i := len(in); i < len(path) && block != nil; i++ {
		head, member := findMember(block.Fields, path[i], up)
		switch {
		case member != nil:
			source[i].Name, dest[i].Name, unit[i].Name = member.From, cmp.Or(member.To, member.From), head.From
			block = member
		case i == len(in):
			return path, false
		default:
			block = cmp.Or(block.Items, block.Values)
		}
	}
	switch {
	case up && marked(r.lost, source, len(in)):
		return dest, true
	case !marked(r.moved, unit, len(in)):
		return path, false
	case up:
		return dest, false
	default:
		return source, false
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
func marked(marks map[string]bool, path fieldpath.Path, depth int) bool {
	for end := depth + 1; end <= len(path); end++ {
		if marks[path[:end].String()] {
			return true
		}
	}
	return false
}
