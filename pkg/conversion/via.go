package conversion

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// Via converts to a schema between the two versions, from which the next step
// starts. It is lossless by itself, like a hop, and so any two rules compose.
// A hop has these before its other steps.
type Via struct {
	// Name tells its marks in the record from all others.
	Name string `json:"name"`
	// Types are those that it changes, by their paths; null for a field that is gone.
	Types json.RawMessage `json:"types"`
	Steps []Step          `json:"steps,omitempty"`
	Lists []KeyedList     `json:"lists,omitempty"`
}

type via struct {
	name   string
	stages []stage
}

func (v *Via) compile(h *hopCompiler) error {
	if v.Name == "" || h.before != nil || h.fields != nil {
		return errors.New("a via step needs a name, and must come before the other steps")
	}
	var changes shape.Changes
	if err := json.Unmarshal(v.Types, &changes); err != nil {
		return fmt.Errorf("via %s: %w", v.Name, err)
	}
	types, err := h.types[older].Apply(changes)
	if err != nil {
		return fmt.Errorf("via %s: %w", v.Name, err)
	}
	inner := &hopCompiler{hop: h.hop, steps: v.Steps, types: [2]*shape.Shape{h.types[older], types}}
	stages, err := inner.compileStages(v.Lists)
	h.vias, h.between, h.types[older] = append(h.vias, &via{v.Name, stages}), types, types
	return err
}

func (v *via) run(p *pass, root *jsontree.Node) {
	passing := p.passing
	p.incoming.Via, p.outgoing.Via, p.passing, p.spent = v.name, v.name, false, [2]uint64{}
	p.runStages(v.stages, root)
	p.incoming.Via, p.outgoing.Via, p.passing = "", "", passing
}

func (v *Via) effect(t *step.Trip) {
	if t.Marks != nil {
		t.Marks.Via = v.Name
		defer func() { t.Marks.Via = "" }()
	}
	t.Follow(xslices.Map(v.Steps, func(s Step) step.Effect { return s.action().effect }))
}
