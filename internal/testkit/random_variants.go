package testkit

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"regexp"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// WithNullable makes about half of a random kind's fields nullable, and most of them alike in every version.
func WithNullable(t testing.TB, crd string) string {
	t.Helper()
	var definition apiextensionsv1.CustomResourceDefinition
	Must(t, json.Unmarshal([]byte(crd), &definition))
	for _, version := range definition.Spec.Versions {
		for _, top := range version.Schema.OpenAPIV3Schema.Properties {
			for name, block := range top.Properties {
				if strings.HasSuffix(name, "Provider") {
					markNullable(&block, fmt.Sprint(len(crd)), version.Name+name)
				}
			}
		}
	}
	return JSON(t, definition)
}

// markNullable decides by a field's name, and now and then by its place too.
func markNullable(block *apiextensionsv1.JSONSchemaProps, name, place string) {
	decide := func(field *apiextensionsv1.JSONSchemaProps, name string) {
		field.Nullable = oneIn(2, name) != oneIn(6, name+place)
	}
	for inner, field := range block.Properties {
		// A reference or a secret's moves as one value, and Kubernetes allows no nullable list key.
		if !strings.Contains(inner, "Ref") && !strings.Contains(inner, "Selector") {
			markNullable(&field, name+inner, place)
		}
		if inner != "index" {
			decide(&field, name+inner)
		}
		block.Properties[inner] = field
	}
	var element *apiextensionsv1.JSONSchemaProps
	if block.Items != nil {
		element = block.Items.Schema
	} else if block.AdditionalProperties != nil {
		element = block.AdditionalProperties.Schema
	}
	if element == nil {
		return
	}
	markNullable(element, name, place)
	switch {
	case element.Type == "object" || element.Type == "array" || element.XPreserveUnknownFields != nil:
		// The laws do not cover a null in place of a block here.
	case block.Items != nil:
		element.Nullable = true // in every version, since a null item stays where it is
	default:
		decide(element, name+"[]")
	}
}

func oneIn(count uint32, text string) bool {
	hash := fnv.New32a()
	hash.Write([]byte(text))
	return hash.Sum32()>>8%count == 0
}

var rulePath = regexp.MustCompile(`(from|to|path): '`)

// AsPlain turns a random kind into one that is no managed resource. It reports
// false if a rule needs a managed resource.
func AsPlain(crd, entries string) (plainCRD, plainEntries string, ok bool) {
	plainCRD = strings.ReplaceAll(crd, "forProvider", "settings")
	return plainCRD, rulePath.ReplaceAllString(entries, "${0}spec.settings."),
		!strings.Contains(entries, "externalName")
}
