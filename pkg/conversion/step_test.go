package conversion

import (
	"reflect"
	"testing"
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
