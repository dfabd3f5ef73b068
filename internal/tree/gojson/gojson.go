// Package gojson encodes a managed resource's Go value for the engine.
package gojson

import (
	"encoding/json"
	"reflect"

	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Encode is encoding/json's encoding, with an empty spec.managementPolicies
// kept. That pauses the object, whereas an absent one allows everything.
func Encode(object any) (*jsontree.Node, error) {
	encoded, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	root, err := jsontree.Parse(string(encoded))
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
