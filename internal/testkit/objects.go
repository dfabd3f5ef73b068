package testkit

import (
	"encoding/json"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// Object is a decoded JSON object whose numbers keep their digits.
type Object = map[string]any

// Decode reads an object from JSON or YAML.
func Decode(t testing.TB, text string) (object Object) {
	t.Helper()
	if !json.Valid([]byte(text)) {
		converted, err := yaml.YAMLToJSON([]byte(text))
		Must(t, err)
		text = string(converted)
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	Must(t, decoder.Decode(&object))
	return object
}

// JSON encodes a value.
func JSON[T any](t testing.TB, value T) string {
	t.Helper()
	text, err := json.Marshal(value)
	Must(t, err)
	return string(text)
}

// Whole returns the object of a kind and version with the blocks for, init and at.
func Whole(kind, version string, short Object) Object {
	whole := Expand(short)
	whole["apiVersion"], whole["kind"] = Group+"/"+version, kind
	whole["metadata"] = Object{"name": "example", "annotations": Object{"note": "mine"}}
	return whole
}

// Patched applies a JSON merge patch, and changes neither argument.
func Patched(object, patch Object) Object {
	result := Object{}
	for key, value := range object {
		result[key] = value
	}
	for key, change := range patch {
		inner, _ := result[key].(Object)
		switch change := change.(type) {
		case nil:
			delete(result, key)
		case Object:
			result[key] = Patched(inner, change)
		default:
			result[key] = change
		}
	}
	return result
}
