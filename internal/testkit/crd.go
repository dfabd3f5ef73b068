package testkit

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

// Group is the API group of the CRDs that this package makes.
const Group = "demo.convgen.dev"

// Outline is a schema in short. A scalar is its type's name (str, num, int,
// int32, bool, time, intstr, any), a list is [item], and an object maps names to
// outlines, with "*" for a map's values. An object with the field "index" is
// keyed by it in a list. A reference is "ref value" or "selector value". A
// string with a default is "str=text", and a list of strings with one "strs=a,b".
// A string with an enum is "a|b|c", where the first is its default.
// A nullable scalar ends in "?", and a nullable object has the key "?".
type Outline = any

// CRD returns the JSON of a kind with the versions v1beta1, v1beta2 and so on.
// Each is an outline in YAML, with the keys for, init and at for the three blocks.
func CRD(t testing.TB, kind string, versions ...string) string {
	t.Helper()
	outlines := make([]map[string]Outline, len(versions))
	for i, text := range versions {
		Must(t, yaml.Unmarshal([]byte(text), &outlines[i]))
	}
	return CRDFromOutlines(kind, outlines...)
}

// CRDFromOutlines is CRD for decoded outlines.
func CRDFromOutlines(kind string, versions ...map[string]Outline) string {
	plural := strings.ToLower(kind) + "s"
	definition := apiextensionsv1.CustomResourceDefinition{
		TypeMeta:   metav1.TypeMeta{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition"},
		ObjectMeta: metav1.ObjectMeta{Name: plural + "." + Group},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: Group, Scope: apiextensionsv1.ClusterScoped,
			Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: kind, Plural: plural},
		},
	}
	for i, short := range versions {
		root := props(Expand(short))
		definition.Spec.Versions = append(definition.Spec.Versions, apiextensionsv1.CustomResourceDefinitionVersion{
			Name: fmt.Sprint("v1beta", i+1), Served: true, Storage: i == 0,
			Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &root},
		})
	}
	text, _ := json.Marshal(definition) // it has nothing that could fail
	return string(text)
}

// Expand turns the keys for, init and at into spec.forProvider,
// spec.initProvider and status.atProvider.
func Expand(short map[string]any) map[string]any {
	blocks := map[string][2]string{
		"for": {"spec", "forProvider"}, "init": {"spec", "initProvider"}, "at": {"status", "atProvider"},
	}
	whole := map[string]any{}
	for key, value := range short {
		path, isBlock := blocks[key]
		if !isBlock {
			path = [2]string{"spec", key}
		}
		outer, _ := whole[path[0]].(map[string]any)
		if outer == nil {
			outer = map[string]any{}
		}
		outer[path[1]], whole[path[0]] = value, outer
	}
	return whole
}

func props(outline Outline) apiextensionsv1.JSONSchemaProps {
	switch outline := outline.(type) {
	case []any:
		items := props(outline[0])
		list := apiextensionsv1.JSONSchemaProps{
			Type: "array", Description: items.Description,
			Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &items},
		}
		if key, keyed := items.Properties["index"]; keyed {
			key.Default = &apiextensionsv1.JSON{Raw: []byte(`"0"`)}
			items.Properties["index"], list.XListType, list.XListMapKeys = key, new("map"), []string{"index"}
		}
		return list
	case map[string]any:
		object := apiextensionsv1.JSONSchemaProps{
			Type: "object", Properties: map[string]apiextensionsv1.JSONSchemaProps{},
		}
		for name, field := range outline {
			switch {
			case name == "?":
				object.Nullable = true
			case name == "*" && field == "any":
				object.XPreserveUnknownFields = new(true)
			case name == "*":
				object.AdditionalProperties = &apiextensionsv1.JSONSchemaPropsOrBool{Schema: new(props(field))}
			default:
				object.Properties[name] = props(field)
			}
		}
		return object
	}
	return scalarProps(fmt.Sprint(outline))
}

func scalarProps(name string) apiextensionsv1.JSONSchemaProps {
	if name, nullable := strings.CutSuffix(name, "?"); nullable {
		field := scalarProps(name)
		field.Nullable = true
		return field
	}
	if values := strings.Split(name, "|"); len(values) > 1 {
		field := props("str=" + values[0])
		for _, value := range values {
			field.Enum = append(field.Enum, *props("str=" + value).Default)
		}
		return field
	}
	if kind, text, hasDefault := strings.Cut(name, "="); hasDefault {
		field := props("str")
		value, _ := json.Marshal(text) // strings cannot fail
		if kind == "strs" {
			field = props([]any{"str"})
			value, _ = json.Marshal(strings.Split(text, ","))
		}
		field.Default = &apiextensionsv1.JSON{Raw: value}
		return field
	}
	if role, value, isReference := strings.Cut(name, " "); isReference {
		reference := props(map[string]any{"name": "str"})
		if role == "selector" {
			reference = props(map[string]any{"matchLabels": map[string]any{"*": "str"}})
		}
		reference.Description = "Refers to something to populate " + value + "."
		return reference
	}
	return map[string]apiextensionsv1.JSONSchemaProps{
		"str": {Type: "string"}, "num": {Type: "number"}, "bool": {Type: "boolean"},
		"int": {Type: "integer", Format: "int64"}, "int32": {Type: "integer", Format: "int32"},
		"time": {Type: "string", Format: "date-time"}, "intstr": {XIntOrString: true},
		"any": {XPreserveUnknownFields: new(true)},
	}[name]
}
