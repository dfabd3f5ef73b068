package conversion

import (
	"reflect"
	"strings"

	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/shape"
)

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
		var keys []string
		for setting := range field.Type.Elem().Fields() {
			keys = append(keys, jsonName(setting))
		}
		rules[jsonName(field)] = step.Rule{Keys: keys, Fits: func(settings map[string]string, old, next *shape.Shape) error {
			value := reflect.New(field.Type.Elem())
			for i, key := range keys {
				value.Elem().Field(i).SetString(settings[key])
			}
			return value.Interface().(rule).fits(old, next)
		}}
	}
	return rules
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}
