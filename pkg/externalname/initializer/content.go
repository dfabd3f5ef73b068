package initializer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	"k8s.io/apimachinery/pkg/runtime"
	kjson "sigs.k8s.io/json"

	"github.com/convgen/convgen/internal/crossplane/empty"
)

const forProvider, initProvider = "spec.forProvider.", "spec.initProvider."

// content is a copy of an object's fields, and the Go type that they must fit.
type content struct {
	fields *fieldpath.Paved
	goType reflect.Type
}

func contentOf(object resource.Managed) (*content, error) {
	encoded, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	var fields map[string]any
	err = kjson.UnmarshalCaseSensitivePreserveInts(encoded, &fields)
	return &content{fieldpath.Pave(fields), reflect.TypeOf(object).Elem()}, err
}

// spellings has a field's path, and the one where its lists of one are objects.
func spellings(field string) []string {
	return slices.Compact([]string{field, strings.ReplaceAll(field, "[0]", "")})
}

// text returns the scalar at a path as an ID spells it, or "".
func (c *content) text(path string) string {
	switch value, _ := c.fields.GetValue(path); value := value.(type) { // an error means absent
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case string, int64, bool:
		return fmt.Sprint(value)
	}
	return ""
}

// parameter returns what upjet's merge gives: forProvider's value, unless that is empty.
func (c *content) parameter(field string) (text string) {
	for _, path := range spellings(field) {
		value, _ := c.fields.GetValue(forProvider + path) // an error means absent
		text = c.text(initProvider + path)
		if text == "" || !empty.Decoded(value) {
			text = c.text(forProvider + path)
		}
		if text != "" {
			break
		}
	}
	return text
}

// tested returns a parameter as a condition sees it: "" for false and 0, and some text for
// a block that is set. It reports false if the field has no value, so that it may be filled in.
func (c *content) tested(field string) (text string, hasValue bool) {
	for _, path := range spellings(field) {
		for _, block := range []string{forProvider, initProvider} {
			value, _ := c.fields.GetValue(block + path) // an error means absent
			if !empty.Decoded(value) {
				return cmp.Or(c.text(block+path), "true"), true
			}
		}
	}
	return "", c.parameter(field) != ""
}

// fill sets an unset field of forProvider, in the type that the Go type has for it.
func (c *content) fill(field, text string) error {
	for _, path := range spellings(field) {
		set, initial := forProvider+path, initProvider+path
		for _, reference := range []string{set + "Ref", set + "Selector", initial + "Ref", initial + "Selector"} {
			if value, _ := c.fields.GetValue(reference); value != nil { // an error means absent
				return fmt.Errorf("%s has resolved to nothing that could be checked against the ID's %q; "+
					"remove it, or set %s", reference, text, set)
			}
		}
	}
	candidates := []any{text}
	var scalar any
	if err := kjson.UnmarshalCaseSensitivePreserveInts([]byte(text), &scalar); err == nil {
		candidates = append(candidates, scalar)
	}
	for _, path := range spellings(field) {
		for _, candidate := range candidates {
			if filled := c.with(forProvider+path, candidate); filled != nil && filled.text(forProvider+path) == text {
				*c = *filled
				return nil
			}
		}
	}
	return fmt.Errorf("%s does not exist, or cannot hold the ID's %q", forProvider+field, text)
}

// with returns what the Go type keeps of the content with one more value, or nil.
func (c *content) with(path string, value any) *content {
	object, _ := reflect.New(c.goType).Interface().(resource.Managed) // the type is a managed resource's
	trial := content{fieldpath.Pave(runtime.DeepCopyJSON(c.fields.UnstructuredContent())), c.goType}
	if err := trial.fields.SetValue(path, value); err != nil {
		return nil
	}
	if err := trial.store(object); err != nil {
		return nil
	}
	kept, err := contentOf(object)
	if err != nil {
		return nil
	}
	return kept
}

func (c *content) store(object resource.Managed) error {
	encoded, err := c.fields.MarshalJSON()
	if err != nil {
		return err
	}
	return kjson.UnmarshalCaseSensitivePreserveInts(encoded, object)
}
