package route

import (
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/format/apiversion"
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/conversion"
)

// Loss is a value that only the record holds after a hop.
type Loss struct {
	// Path is that of the version that the value comes from, and Value is JSON.
	Path  fieldpath.Path
	Value string
	Mark  record.Mark
	// ByRule says that a rule computes fields from the value, and they lack some or all of it.
	ByRule bool
	// Inexact says that convgen cannot tell whether they do: a CEL rule's way back gives another value.
	Inexact bool
	// Respelled says that a cast or a map has given the other version a value in its place.
	Respelled bool
}

// IsSetting is true in spec, apart from the policies, whose own translation judges them.
func (l Loss) IsSetting() bool {
	return l.Path[0].Name == "spec" && !strings.HasPrefix(l.Path.String(), "spec.managementPolic")
}

// Finding words a loss on the way to a version. It does not hold the value.
func (l Loss) Finding(version string) finding.Finding {
	if l.Inexact {
		return finding.PossibleLoss.At(finding.Place{Path: l.Path.String()}, "a cel rule's way back from "+version+
			" gives another value, so convgen cannot tell whether this keeps its effect", "")
	}
	return finding.ValueLost.At(finding.Place{Path: l.Path.String()},
		"some or all of this value has no form in "+version, "")
}

// HoldsValue reports whether an entry has a value of the object's, and not only a note.
func HoldsValue(entry record.Entry) bool {
	return entry.Mark == record.Saved || entry.Mark == record.Lost || entry.Mark == record.Was ||
		entry.Mark == record.Surplus && entry.Value != "[]"
}

// reader takes the entries of a record back to the object that they come from.
type reader struct {
	*Route
	hop               conversion.Hop
	source, converted *jsontree.Node
	down              bool
}

// Losses returns those of an object that a hop has just converted, in either direction.
// What a computing rule only spells in another way, such as 90s for 1m30s, is none.
func Losses(hop conversion.Hop, source, converted *jsontree.Node) (losses []Loss) {
	records := record.Parse(converted.Get("metadata").Get("annotations").Get(record.Key).Text())
	if records.Len() == 0 {
		return nil
	}
	_, version := apiversion.Split(converted.Get("apiVersion").Text())
	r := reader{New(hop), hop, source, converted, version == hop.From}
	r.marks = new(record.Record)
	if r.down {
		records.Consume(hop.From, hop.To, r.marks)
	} else {
		records.Consume(hop.To, hop.From, r.marks)
	}
	found := map[string]int{}
	for _, loss := range xslices.FlatMap(r.marks.Remaining(), r.lossesOf) {
		at, isKnown := found[loss.Path.String()]
		if isKnown && loss.ByRule {
			losses[at].Inexact = losses[at].Inexact && loss.Inexact
		} else {
			found[loss.Path.String()], losses = len(losses), append(losses, loss)
		}
	}
	return losses
}

func (r reader) lossesOf(entry record.Entry) []Loss {
	path, err := fieldpath.Parse(entry.Path)
	if err != nil || len(path) == 0 || !HoldsValue(entry) {
		return nil
	}
	before, own, after := r.around(entry.Via)
	if r.isInput(entry, path) {
		switch trip := r.along(path, r.down, own); {
		case trip.Failed || trip.Inexact:
			return r.inputs(r.along(path, !r.down, before), !trip.Failed)
		case !trip.Filled || entry.Value == "null":
			return nil
		}
		entry.Mark = record.Saved // the field is gone, and the way back would fill in another value
	}
	loss := Loss{Path: path, Value: entry.Value, Mark: entry.Mark}
	loss.Respelled = entry.Mark == record.Was && r.along(path, r.down, own, after).To.In(r.converted) != nil
	if entry.Mark == record.Lost { // its path is from before these steps
		own = nil
	}
	switch back := r.along(path, !r.down, own, before); {
	case !HasVia(r.hop):
	case back.Computed && loss.Respelled, back.Filled && back.To.In(r.source) == nil:
		return nil
	case back.Computed:
		return r.inputs(back, false)
	case entry.Mark == record.Surplus && back.To[len(back.To)-1].IsItem():
		loss.Path = back.To[:len(back.To)-1]
	default:
		loss.Path = back.To
	}
	return []Loss{loss}
}

// around returns the effects of the steps that wrote an entry, and those that the object passed before and after them.
func (r reader) around(via string) (before, own, after []step.Effect) {
	start := slices.IndexFunc(r.hop.Steps, func(s conversion.Step) bool { return s.Via == nil || s.Via.Name == via })
	end := len(r.effects)
	if start < 0 {
		start = end
	} else if r.hop.Steps[start].Via != nil {
		end = start + 1
	}
	if r.down {
		return r.effects[end:], r.effects[start:end], r.effects[:start]
	}
	return r.effects[:start], r.effects[start:end], r.effects[end:]
}

func (r reader) along(path fieldpath.Path, down bool, stretches ...[]step.Effect) step.Trip {
	trip := step.Trip{To: path, Down: down, Marks: r.marks, Parsed: r.parsed}
	for _, effects := range stretches {
		trip.Follow(effects)
	}
	return trip
}

// isInput is true of a value that a computing rule saved. Only such a rule keeps its digest with the block.
func (r reader) isInput(entry record.Entry, path fieldpath.Path) bool {
	r.marks.Via = entry.Via
	defer func() { r.marks.Via = "" }()
	return entry.Mark == record.Was && r.marks.Peek(record.Gave, path[:len(path)-1].Append(nil)) != nil
}

// inputs returns the source's values at the end of a trip back, apart from one that has arrived whole.
func (r reader) inputs(back step.Trip, inexact bool) (losses []Loss) {
	for _, path := range back.Places() {
		value, trip := path.In(r.source), r.along(path, r.down, r.effects)
		if value != nil && (len(trip.Also) > 0 || !contains(trip.To.In(r.converted), value)) {
			losses = append(losses, Loss{
				Path: path, Value: value.Content(), Mark: record.Was, ByRule: true, Inexact: inexact,
			})
		}
	}
	return losses
}

// contains is true of a union and its winner.
func contains(whole, part *jsontree.Node) bool {
	if whole.Kind() != jsontree.Object || part.Kind() != jsontree.Object {
		return jsontree.Equal(whole, part)
	}
	for name, member := range part.Members() {
		if !jsontree.Equal(whole.Member(name), member) {
			return false
		}
	}
	return true
}
