package conversion

import (
	"encoding/json"
	"errors"
	"fmt"

	kjson "sigs.k8s.io/json"
)

// PlanFormat is the format of the plans that this release writes.
const PlanFormat = 1

// Plan says how to convert one kind between all of its versions. Its JSON form
// is embedded in generated code, and every later release reads it.
type Plan struct {
	Format int    `json:"format"`
	Group  string `json:"group"`
	Kind   string `json:"kind"`
	// Hops[i] joins Versions[i] and Versions[i+1].
	Hops []Hop `json:"hops"`
	// Versions run from the oldest to the newest.
	Versions []Version `json:"versions"`
}

// Version is one API version of a kind.
type Version struct {
	Name string `json:"name"`
	// Types outlines what the version can hold, so that nothing else is ever
	// restored from the annotation.
	Types json.RawMessage `json:"types"`
}

// Hop converts between two neighbouring versions. Going up, its steps run in
// order; going down, in reverse. Policies and then hooks run last either way.
type Hop struct {
	From  string `json:"from"`
	To    string `json:"to"`
	Steps []Step `json:"steps,omitempty"`
	// Lists are the keyed lists that have steps inside them.
	Lists []KeyedList `json:"lists,omitempty"`
}

// KeyedList names the members that identify a list's items in each version.
type KeyedList struct {
	Path    string   `json:"path"`
	OldKeys []string `json:"oldKeys,omitempty"`
	NewKeys []string `json:"newKeys,omitempty"`
}

// AllSteps returns the hop's steps, with those of each [Via] in its place.
func (h Hop) AllSteps() (steps []Step) {
	for _, step := range h.Steps {
		if step.Via != nil {
			steps = append(steps, step.Via.Steps...)
		} else {
			steps = append(steps, step)
		}
	}
	return steps
}

// Name returns Kind.group, which is how convgen names a kind.
func (p *Plan) Name() string {
	return p.Kind + "." + p.Group
}

// Hooks returns the names of the functions that the plan needs.
func (p *Plan) Hooks() []string {
	var names []string
	for _, hop := range p.Hops {
		for _, step := range hop.Steps {
			if step.Hook != "" {
				names = append(names, step.Hook)
			}
		}
	}
	return names
}

func parsePlan(text string) (*Plan, error) {
	var plan Plan
	unknown, err := kjson.UnmarshalStrict([]byte(text), &plan, kjson.DisallowUnknownFields)
	if err != nil {
		return nil, fmt.Errorf("cannot read the plan: %w; run convgen generate again", err)
	}
	if plan.Format != PlanFormat {
		return nil, fmt.Errorf("the plan has format %d, and this release reads %d; "+
			"link the convgen release that generated it", plan.Format, PlanFormat)
	}
	if len(unknown) > 0 {
		return nil, fmt.Errorf("%w: %w", unknown[0], errUnknownStep)
	}
	if len(plan.Versions) == 0 {
		return nil, errors.New("the plan has no versions; run convgen generate again")
	}
	return &plan, nil
}
