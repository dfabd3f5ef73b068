// Package step is what the rest of convgen asks of a plan's steps. Each step
// answers in its own file in package conversion, which exports none of that.
package step

import (
	"encoding/json"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// An Effect takes a trip through one step, as the engine takes the value.
type Effect func(*Trip)

// EffectOf returns the effect of a conversion.Step. That package sets it.
var EffectOf func(step any) Effect

// Trip is what becomes of the value at a path.
type Trip struct {
	// Down says that it goes to the older version.
	Down bool
	// Blocks says that a block goes where the values that leave it do.
	Blocks bool
	// Marks are what the engine recorded on one object's way up. Without them every value that can move does.
	Marks *record.Record
	// Parsed keeps the steps' paths from one trip to the next. It may be nil.
	Parsed map[string]fieldpath.Path

	// To is where the value is so far. It need not exist: a stashed field keeps its
	// path. For a value that is lost or surplus, it is where the value would have gone.
	To fieldpath.Path
	// Also are its other places, where a step puts it in several, and the fields that are computed from one that stays.
	Also []fieldpath.Path
	// Lost says that a move's destination wins, and Surplus that a list's first item does.
	Lost, Surplus bool
	// Displaces says that the value replaces an empty one.
	Displaces bool
	// Rewritten says that on the way up the value changes in a way that its type does not show.
	Rewritten bool
	// Computed says that a rule makes whole fields of it, so that To and Also are those fields and no part of them.
	Computed bool
	// Failed says, by the Marks, that such a rule could not carry all of it. Inexact says that
	// a CEL rule's way back gives another value, so that convgen cannot tell whether it did.
	Failed, Inexact bool
	// Interpreted says that such a rule looks into the value, so that it would get a placeholder wrong.
	Interpreted bool
	// Filled says that a rule sets the field if it is absent: a default, or going down, a copy.
	Filled bool
	// Default is what the way back fills in, if the value is a list's key.
	Default json.RawMessage
	// IDTemplate is the value's form, if it is a full ID that becomes a short name.
	IDTemplate string
}

// Follow takes the trip through steps, the last first if it goes down.
func (t *Trip) Follow(effects []Effect) {
	for i := range effects {
		if t.Down {
			i = len(effects) - 1 - i
		}
		others := t.Also
		t.Also = nil
		effects[i](t)
		for _, path := range others {
			other := Trip{Down: t.Down, Blocks: t.Blocks, Marks: t.Marks, Parsed: t.Parsed, To: path}
			effects[i](&other)
			t.Also = append(append(t.Also, other.To), other.Also...)
			t.Interpreted = t.Interpreted || other.Interpreted
			if t.Computed { // else the value stays whole at To, whatever becomes of a copy
				t.Failed, t.Inexact = t.Failed || other.Failed, t.Inexact || other.Inexact
			}
		}
	}
}

// Places returns To and Also.
func (t *Trip) Places() []fieldpath.Path { return append([]fieldpath.Path{t.To}, t.Also...) }

// IsInput reports whether a rule makes other fields from the value.
func (t *Trip) IsInput() bool { return t.Computed || len(t.Also) > 0 }

// Parse returns one of a step's paths.
func (t *Trip) Parse(text string) fieldpath.Path {
	path, known := t.Parsed[text]
	if !known {
		path, _ = fieldpath.Parse(text) // the engine refuses a plan whose paths do not parse
		if t.Parsed != nil {
			t.Parsed[text] = path
		}
	}
	return path
}

// Rewrite says that a step changes the value at a path, and so all that is in it or holds it.
func (t *Trip) Rewrite(text string) {
	overlaps, _ := t.Overlaps(t.Parse(text))
	t.Rewritten = t.Rewritten || overlaps
}

// Overlaps reports whether the value is at, in or around a field, and whether it is
// around it. It makes no difference whether a block is a list or an object.
func (t *Trip) Overlaps(field fieldpath.Path) (overlaps, around bool) {
	path := t.To
	for _, want := range field {
		// A patch spells all of a map's keys as [*].
		for len(path) > 0 && path[0].IsItem() && (want.Kind != fieldpath.AnyKey || path[0].Kind == fieldpath.Index) {
			path = path[1:]
		}
		switch {
		case want.IsItem():
		case len(path) == 0:
			return true, true
		case want.Kind != fieldpath.AnyKey && path[0] != want:
			return false, false
		default:
			path = path[1:]
		}
	}
	return true, false
}

// IsDefault reports whether a value is the one that the way back fills in.
func (t *Trip) IsDefault(value *jsontree.Node) bool {
	defaultValue, _ := jsontree.Parse(string(t.Default)) // nil, if it is no key
	return jsontree.Equal(defaultValue, value)
}

// Marked reports whether a path has a mark, or a block of it below the given depth.
func (t *Trip) Marked(mark record.Mark, path fieldpath.Path, depth int) bool {
	for end := depth + 1; end <= len(path) && t.Marks != nil; end++ {
		if t.Marks.Peek(mark, path[:end].Append(nil)) != nil {
			return true
		}
	}
	return false
}
