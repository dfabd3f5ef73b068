package conversion

import (
	"cmp"
	"errors"

	"github.com/convgen/convgen/internal/format/step"
)

// Step is one change between two versions. Exactly one field is set.
//
// Steps at a single field, such as Unwrap, Stash, Cast and Map, stand together and run as
// one pass over the object. Their paths have [*] only for what is a list in both versions.
type Step struct {
	Move   *Move   `json:"move,omitempty"`
	Rename *Rename `json:"rename,omitempty"`
	Unwrap *Unwrap `json:"unwrap,omitempty"`
	Stash  *Stash  `json:"stash,omitempty"`
	Cast   *Cast   `json:"cast,omitempty"`
	Map    *Map    `json:"map,omitempty"`

	// The steps that have [Fields] stand alone in a Via.
	Via      *Via      `json:"via,omitempty"`
	Duration *Duration `json:"duration,omitempty"`
	Split    *Split    `json:"split,omitempty"`
	Join     *Join     `json:"join,omitempty"`
	Pairs    *Pairs    `json:"pairs,omitempty"`
	Parse    *Parse    `json:"parse,omitempty"`
	Default  *Default  `json:"default,omitempty"`
	Copy     *Copy     `json:"copy,omitempty"`
	Union    *Union    `json:"union,omitempty"`
	Embed    *Embed    `json:"embed,omitempty"`
	CEL      *CEL      `json:"cel,omitempty"`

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
		ifSet(s.Via),
		ifSet(s.Duration),
		ifSet(s.Split),
		ifSet(s.Join),
		ifSet(s.Pairs),
		ifSet(s.Parse),
		ifSet(s.Default),
		ifSet(s.Copy),
		ifSet(s.Union),
		ifSet(s.Embed),
		ifSet(s.CEL),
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
	step.RuleOf = func(s any) step.Rule { return planned{s.(Step).action().(rule)} }
}

// unknownStep is one that a later release wrote.
type unknownStep struct{}

var errUnknownStep = errors.New(
	"it has a step that this release does not know; link the convgen release that generated it")

func (unknownStep) compile(*hopCompiler) error { return errUnknownStep }

func (unknownStep) effect(t *step.Trip) { t.Rewritten = true }
