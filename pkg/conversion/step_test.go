package conversion

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/shape"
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

func TestRulesHaveAPathAndOnlyStrings(t *testing.T) {
	for field := range reflect.TypeFor[Step]().Fields() {
		rule, isRule := step.Rules[jsonName(field)]
		if !isRule {
			continue
		}
		if !slices.Contains(rule.Keys, "path") {
			t.Errorf(`%s needs a field with the JSON name "path"`, field.Name)
		}
		for setting := range field.Type.Elem().Fields() {
			if setting.Type.Kind() != reflect.String || !setting.IsExported() {
				t.Errorf("%s.%s must be an exported string", field.Name, setting.Name)
			}
		}
	}
}

type scale struct {
	Path string `json:"path"`
	Unit string `json:"unit"`
}

func (s *scale) fits(old, next *shape.Shape) error {
	return fmt.Errorf("%s in %s from %s to %s", s.Path, s.Unit, old.Type, next.Type)
}

func TestAStepThatSaysWhatItFitsIsARule(t *testing.T) {
	rules := rulesIn(reflect.TypeFor[struct {
		Cast  *Cast  `json:"cast,omitempty"`
		Scale *scale `json:"scale,omitempty"`
	}]())
	if len(rules) != 1 || !slices.Equal(rules["scale"].Keys, []string{"path", "unit"}) {
		t.Fatalf("the rules are %v", rules)
	}
	settings := map[string]string{"path": "a", "unit": "s"}
	err := rules["scale"].Fits(settings, &shape.Shape{Type: shape.String}, &shape.Shape{Type: shape.Int})
	if err.Error() != "a in s from str to int" {
		t.Errorf("fits got %v", err)
	}
}
