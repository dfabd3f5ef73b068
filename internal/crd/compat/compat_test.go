package compat

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/internal/testkit"
)

func inShort(c Change) string {
	line := strings.TrimSpace(fmt.Sprint(c.Type, " ", c.Path))
	switch w := c.Witness; {
	case c.CannotTell:
		return line + ": cannot tell"
	case !c.Breaking:
		return line
	case w == nil:
		return line + ": no witness"
	case w.Update != "":
		return line + ": an update is " + w.Result
	case w.Spared:
		return line + ": rejected, spared until " + w.Until.String()
	}
	return line + ": " + c.Witness.Result
}

func TestPairsOfSchemas(t *testing.T) {
	var cases map[string]struct {
		Before, After object
		Want          []string
	}
	testkit.Must(t, yaml.UnmarshalStrict([]byte(testkit.Read(t, "testdata", "pairs.yaml")), &cases))
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			old, err := newRelease(t, asJSON(c.Before))
			testkit.Must(t, err)
			next, err := newRelease(t, asJSON(testkit.Patched(c.Before, c.After)))
			testkit.Must(t, err)
			var got []string
			for _, change := range old.changesTo(t, next) {
				got = append(got, inShort(change))
				if change.Witness != nil {
					checkWitness(t, old, next, change.Witness)
				}
			}
			if diff := cmp.Diff(c.Want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// Each is a schema, and a value of the keyword that breaks it.
var breaking = map[string][2]string{
	"type": {"type: string", "integer"}, "format": {"type: string", "ipv4"}, "default": {"type: string", "a"},
	"maximum": {"type: integer", "1"}, "exclusiveMaximum": {"type: integer, maximum: 1", "true"},
	"minimum": {"type: integer", "1"}, "exclusiveMinimum": {"type: integer, minimum: 1", "true"},
	"maxLength": {"type: string", "1"}, "minLength": {"type: string", "1"}, "pattern": {"type: string", "a"},
	"maxItems": {aList, "1"}, "minItems": {aList, "1"}, "items": {aList, "{type: integer}"},
	"multipleOf": {"type: integer", "2"}, "enum": {"type: string", "[a]"}, "nullable": {"type: string, nullable: true", "false"},
	"maxProperties": {anObject, "0"}, "minProperties": {anObject, "1"}, "required": {anObject, "[a]"},
	"allOf": {anObject, "[{required: [a]}]"}, "oneOf": {anObject, "[{required: [a]}]"},
	"anyOf": {anObject, "[{required: [a]}]"}, "not": {anObject, "{required: [a]}"},
	"properties":                           {anObject, "{a: null, b: {type: string}}"},
	"additionalProperties":                 {"type: object, additionalProperties: {type: string}", "null"},
	"x-kubernetes-preserve-unknown-fields": {anObject + ", x-kubernetes-preserve-unknown-fields: true", "null"},
	"x-kubernetes-embedded-resource":       {anObject, "true"},
	"x-kubernetes-int-or-string":           {"x-kubernetes-preserve-unknown-fields: true", "true"},
	"x-kubernetes-list-type":               {aList, "set"},
	"x-kubernetes-map-type":                {anObject, "atomic"},
	"x-kubernetes-validations":             {anObject, "[{rule: has(self.a)}]"},
	"x-kubernetes-list-map-keys": {"type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [a, b], " +
		"items: {type: object, required: [a, b], properties: {a: {type: string}, b: {type: string}}}", "[a]"},
}

const (
	aList    = "type: array, items: {type: string}"
	anObject = "type: object, properties: {a: {type: string}}"
)

func TestNoFieldOfASchemaIsForgotten(t *testing.T) {
	for name, field := range jsonFields(reflect.TypeFor[props]()) {
		t.Run(name, func(t *testing.T) {
			example, isJudged := breaking[name]
			if !isJudged {
				example = [2]string{"type: string", "null"}
			}
			before := testkit.Decode(t, "{"+example[0]+"}")
			old, err := newRelease(t, asJSON(before))
			testkit.Must(t, err)
			next, _ := newRelease(t, asJSON(testkit.Patched(before, testkit.Decode(t, "{"+name+": "+example[1]+"}"))))
			if !isJudged { // no API server takes most of these, so no text is needed
				spec := next.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"]
				reflect.ValueOf(&spec).Elem().FieldByIndex(field.Index).Set(nonZero(field.Type))
				next.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"] = spec
			}
			changes := old.changesTo(t, next)
			found := slices.IndexFunc(changes, func(c Change) bool { return c.Breaking })
			switch isText := slices.Contains([]string{"description", "title", "example", "externalDocs"}, name); {
			case isText && changes != nil, !isText && found < 0:
				t.Errorf("the changes are %+v", changes)
			case isJudged && changes[found].Witness == nil && name != "x-kubernetes-map-type":
				t.Errorf("%+v has no witness", changes[found])
			case !isText && !isJudged && (changes[found].Type != Unknown || changes[found].Detail != name):
				t.Errorf("%+v is not reported as unknown", changes[found])
			}
		})
	}
}

func nonZero(t reflect.Type) reflect.Value {
	switch t.Kind() {
	case reflect.Pointer:
		return reflect.New(t.Elem())
	case reflect.Map:
		return reflect.MakeMap(t)
	case reflect.Bool:
		return reflect.ValueOf(true)
	}
	return reflect.ValueOf("a").Convert(t)
}

// What the API server makes of it depends on its processor, so there may be no witness.
func TestAMaximumThatOverflowsIsNotSafe(t *testing.T) {
	old, _ := newRelease(t, `{"type": "integer", "maximum": 100}`)
	next, _ := newRelease(t, `{"type": "integer", "maximum": 9223372036854775807}`)
	if changes := old.changesTo(t, next); len(changes) != 1 || !changes[0].Breaking {
		t.Errorf("the changes are %+v", changes)
	}
}

func TestWhatDoesNotCompileHasNoWitness(t *testing.T) {
	old, _ := newRelease(t, `{"type": "string"}`)
	for _, keyword := range []string{`"pattern": "(?=a)"`, `"x-kubernetes-validations": [{"rule": "self.a"}]`} {
		next, _ := newRelease(t, `{"type": "string", `+keyword+`}`)
		changes := old.changesTo(t, next)
		if len(changes) != 1 || !changes[0].Breaking || changes[0].Witness != nil || !strings.Contains(changes[0].Detail, "refuses the CRD") {
			t.Errorf("%s: the changes are %+v", keyword, changes)
		}
	}
}
