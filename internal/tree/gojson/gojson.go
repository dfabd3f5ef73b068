// Package gojson encodes Go values: a managed resource for the engine, and any for people.
package gojson

import (
	"encoding/json"
	"io"
	"reflect"

	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Encode is encoding/json's encoding, with an empty spec.managementPolicies
// kept. That pauses the object, whereas an absent one allows everything.
func Encode(object any) (*jsontree.Node, error) {
	root, err := jsontree.Marshal(object)
	if err != nil {
		return nil, err
	}
	policies := field(field(reflect.ValueOf(object), "Spec"), "ManagementPolicies")
	paused := policies.Kind() == reflect.Slice && !policies.IsNil() && policies.Len() == 0
	if spec := root.Get("spec"); paused && spec.Kind() == jsontree.Object {
		spec.Set("managementPolicies", jsontree.NewArray())
	}
	return root, nil
}

// field returns the zero Value where there is no such field.
func field(value reflect.Value, name string) reflect.Value {
	value = reflect.Indirect(value)
	if value.Kind() != reflect.Struct {
		return reflect.Value{}
	}
	found, exists := value.Type().FieldByName(name)
	if !exists {
		return reflect.Value{}
	}
	value, _ = value.FieldByIndexErr(found.Index) // zero, behind a nil pointer
	return value
}

// Write prints a value and a line break, and leaves <, > and & as they are. With no indent it takes one line.
func Write(w io.Writer, value any, indent string) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	return encoder.Encode(value)
}
