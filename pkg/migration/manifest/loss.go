package manifest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/crossplane/observed"
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/route"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
	"github.com/convgen/convgen/pkg/conversion"
)

// lose reports a value that the target cannot hold. A hint is another way to keep it.
func (u *upgrade) lose(path fieldpath.Path, reason, hint string) {
	u.problems = append(u.problems, problem{finding.ValueLost.At(finding.Place{}, reason, hint), path})
}

// track takes each value through a hop. One that is nowhere in the next version is a loss.
func (u *upgrade) track(hop conversion.Hop, next *jsontree.Node) {
	taken := route.Recorded(hop, next.Get("metadata").Get("annotations").Get(record.Key).Text())
	possible := route.New(hop)
	rules := u.newComputed(hop, next)
	var gone fieldpath.Path
	u.values = slices.DeleteFunc(u.values, func(t *tracked) bool {
		if gone != nil && t.from.StartsWith(gone) {
			return true
		}
		trip := taken.Up(t.to)
		if rules.replaces(t, trip) {
			return true
		}
		if trip.To.In(next) == nil && t.value.Kind() >= jsontree.Array && !trip.Lost {
			trip.To = possible.Counterpart(t.to) // the record names values, and not the blocks that left with them
		}
		reason := u.whyGone(hop, t, trip, next)
		if reason != "" && !trip.IsDefault(t.value) {
			gone = t.from
			switch {
			case t.from[0].Name == "status":
				u.warn(finding.StatusDropped, t.from, "%s, so it is dropped", reason)
			case u.schemaAt(hop.To, trip.To) == nil:
				u.lose(t.from, reason, "if it was renamed, give a move rule in --config")
			default:
				u.lose(t.from, reason, "")
			}
		}
		if trip.Displaces {
			u.warn(finding.EmptyValue, t.from, "%s is empty, so this value wins, as it did for the provider; "+
				"if the empty one is meant, remove this", trip.To)
		}
		t.to, t.displaces = trip.To, t.displaces || trip.Displaces
		return reason != "" || trip.Lost && t.value.Len() == 0 || trip.To.In(next) == nil && t.value.Len() == 0
	})
	u.values = append(u.values, rules.results()...)
}

// whyGone says why the next version lacks a value, or returns "".
func (u *upgrade) whyGone(hop conversion.Hop, t *tracked, trip step.Trip, next *jsontree.Node) string {
	value, arrived := cmp.Or(t.to.In(u.result), t.value), trip.To.In(next)
	had, want := u.schemaAt(hop.From, t.to), u.schemaAt(hop.To, trip.To)
	hasDefault := want != nil && want.Props != nil && want.Props.Default != nil
	switch {
	case value.Kind() == jsontree.Null && arrived == nil && had.IsNullable() && hasDefault:
		return fmt.Sprintf("%s cannot hold null here, and would use its default", hop.To)
	case value.Kind() == jsontree.Null || value.Kind() == jsontree.Array && value.Len() == 0:
		return ""
	case trip.Surplus:
		return fmt.Sprintf("%s holds only the first item of this list", hop.To)
	case trip.Failed && arrived != nil && !jsontree.Equal(value, arrived):
		return fmt.Sprintf("it loses to what %s holds, and %s has no place for both", trip.To, hop.To)
	case trip.Failed && arrived == nil && want != nil && want.Type == shape.Any:
		return fmt.Sprintf("%s has it at %s, and another value is in the way", hop.To, trip.To)
	case trip.Lost && (arrived == nil || observed.IsSetting(t.to, value) &&
		observed.Compare(want, value, arrived).Verdict() != observed.Same):
		winner := trip.To.String() + " holds"
		if trip.To.StartsWith(forProvider) {
			winner = "forProvider sets"
		}
		return fmt.Sprintf("it loses to what %s, and %s has no place for both", winner, hop.To)
	case arrived != nil:
		return ""
	case value.Len() > 0 && u.anyArrives(hop, t.to):
		return "" // its values are judged one by one
	case want == nil:
		return fmt.Sprintf("%s has no such field", hop.To)
	}
	return fmt.Sprintf("%s cannot hold this value, since it needs the type %s", hop.To, want.Describe())
}

// anyArrives reports whether the next version has a field for anything in a block.
func (u *upgrade) anyArrives(hop conversion.Hop, block fieldpath.Path) (found bool) {
	possible := route.New(hop)
	block.Walk(block.In(u.result), func(path fieldpath.Path, _ *jsontree.Node) bool {
		found = found || u.schemaAt(hop.To, possible.Up(path).To) != nil
		return !found
	})
	return found
}

// withoutLosses returns the object so far without the fields and the items that the next version has no place for.
func (u *upgrade) withoutLosses(hop conversion.Hop) *jsontree.Node {
	object, possible := u.result.Clone(), route.New(hop)
	fieldpath.Path{}.Walk(object, func(path fieldpath.Path, value *jsontree.Node) bool {
		if !isContent(path) || path.StartsWith(singlePath) || u.schemaAt(hop.From, path) == nil {
			return false
		}
		if value.Kind() == jsontree.Array && possible.Up(path.Item(1)).Surplus {
			value.Truncate(min(value.Len(), 1))
		}
		last := len(path) - 1
		if !path[last].IsItem() && !u.anyArrives(hop, path) && u.schemaAt(hop.To, possible.Up(path).To) == nil {
			path[:last].In(object).Set(path[last].Name, nil)
			return false
		}
		return true
	})
	return object
}
