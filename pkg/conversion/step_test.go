package conversion

import (
	"encoding/json"
	"fmt"
	"reflect"
	"testing"

	"github.com/convgen/convgen/internal/format/step"
)

func TestEveryFieldOfStepIsInTheList(t *testing.T) {
	for field := range reflect.TypeFor[Step]().Fields() {
		var s Step
		value := reflect.ValueOf(&s).Elem().FieldByIndex(field.Index)
		if value.Kind() == reflect.String {
			value.SetString("name")
		} else {
			value.Set(reflect.New(field.Type.Elem()))
		}
		if s.action() == (unknownStep{}) {
			t.Errorf("add ifSet(s.%s) to Step.action", field.Name)
		}
	}
}

// The planner decodes a rule's settings into the step of that name.
func TestEachRuleOfTheConfigHasItsStep(t *testing.T) {
	for name := range step.Rules {
		var s Step
		if err := json.Unmarshal(fmt.Appendf(nil, `{%q: {}}`, name), &s); err != nil {
			t.Fatal(err)
		}
		if _, isRule := s.action().(rule); !isRule {
			t.Errorf("Step needs a field %q that has Fields, gives and computation", name)
		}
	}
}
