package conversion

import (
	"cmp"
	"errors"
	"reflect"

	"github.com/convgen/convgen/internal/format/step"
)

// Step is one change between two versions. Exactly one field is set.
//
// Unwrap, Stash, Cast and Map steps stand together and run as one pass over
// the object. Their paths have [*] only for what is a list in both versions.
type Step struct {
	Move   *Move   `json:"move,omitempty"`
	Rename *Rename `json:"rename,omitempty"`
	Unwrap *Unwrap `json:"unwrap,omitempty"`
	Stash  *Stash  `json:"stash,omitempty"`
	Cast   *Cast   `json:"cast,omitempty"`
	Map    *Map    `json:"map,omitempty"`

	ExternalName *ExternalName `json:"externalName,omitempty"`
	Policies     *Policies     `json:"policies,omitempty"`
	// Hook is the name of a function that the provider supplies; see [NewHook].
	Hook string `json:"hook,omitempty"`
}

// action returns the field that is set.
func (s Step) action() action {
	return cmp.Or(
		ifSet(s.Move),
		ifSet(s.Rename),
		ifSet(s.Unwrap),
		ifSet(s.Stash),
		ifSet(s.Cast),
		ifSet(s.Map),
		ifSet(s.ExternalName),
		ifSet(s.Policies),
		ifSet(hookName(s.Hook)),
		action(unknownStep{}),
	)
}

// action is what every step must do.
type action interface {
	// compile adds the step to a hop.
	compile(h *hopCompiler) error
	// effect says what the step does to a path, and whether it changes the value there.
	effect(t *step.Trip)
}

func ifSet[A interface {
	comparable
	action
}](a A) action {
	var unset A
	if a == unset {
		return nil
	}
	return a
}

func init() {
	step.EffectOf = func(s any) step.Effect { return s.(Step).action().effect }
	step.Rules = rulesIn(reflect.TypeFor[Step]())
}

// unknownStep is one that a later release wrote.
type unknownStep struct{}

func (unknownStep) compile(*hopCompiler) error {
	return errors.New("it has a step that this release does not know; link the convgen release that generated it")
}

func (unknownStep) effect(t *step.Trip) { t.Rewritten = true }
