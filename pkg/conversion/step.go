package conversion

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/shape"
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

// rule is a step that is also a rule of convgen.yaml. Its fields are strings, and one is "path".
type rule interface {
	// fits says why the step cannot join a field's two types, or returns nil.
	fits(old, next *shape.Shape) error
}

// rulesIn returns the rules among the fields of a struct like [Step].
func rulesIn(steps reflect.Type) map[string]step.Rule {
	rules := map[string]step.Rule{}
	for field := range steps.Fields() {
		if !field.Type.Implements(reflect.TypeFor[rule]()) {
			continue
		}
		keys := xslices.Map(slices.Collect(field.Type.Elem().Fields()), jsonName)
		fits := func(settings map[string]string, old, next *shape.Shape) error {
			value := reflect.New(field.Type.Elem())
			for i, key := range keys {
				value.Elem().Field(i).SetString(settings[key])
			}
			return value.Interface().(rule).fits(old, next)
		}
		rules[jsonName(field)] = step.Rule{Keys: keys, Fits: fits}
	}
	return rules
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}
