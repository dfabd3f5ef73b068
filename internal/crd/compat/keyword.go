package compat

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/crd/constraint"
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// keyword is a field of JSONSchemaProps, with any others that only count together with it.
type keyword struct {
	change Type
	names  []string
	// index is the first one's in the struct, since every field of every schema is asked for it.
	index int
}

func newKeyword(change Type, names ...string) keyword {
	return keyword{change, names, fieldOf[names[0]].Index[0]}
}

// restrictions only refuse values, and each is judged alone.
var restrictions = []keyword{
	newKeyword(Enum, "enum"),
	newKeyword(Pattern, "pattern"),
	newKeyword(Format, "format"),
	newKeyword(Bound, "minimum", "exclusiveMinimum"),
	newKeyword(Bound, "maximum", "exclusiveMaximum"),
	newKeyword(Bound, "multipleOf"),
	newKeyword(Bound, "minLength"),
	newKeyword(Bound, "maxLength"),
	newKeyword(Bound, "minItems"),
	newKeyword(Bound, "maxItems"),
	newKeyword(Bound, "minProperties"),
	newKeyword(Bound, "maxProperties"),
	newKeyword(Logic, "allOf"),
	newKeyword(Logic, "anyOf"),
	newKeyword(Logic, "oneOf"),
	newKeyword(Logic, "not"),
	newKeyword(Retyped, "x-kubernetes-embedded-resource"),
}

var (
	// judgedApart each have code of their own.
	judgedApart = []string{
		"type", "x-kubernetes-int-or-string", "properties", "additionalProperties", "items", "nullable", "default",
		"x-kubernetes-preserve-unknown-fields", "required", "x-kubernetes-validations",
		"x-kubernetes-list-type", "x-kubernetes-list-map-keys", "x-kubernetes-map-type",
	}
	documentation = []string{"description", "title", "example", "externalDocs"}

	fieldOf = jsonFields(reflect.TypeFor[props]())
	// otherKeywords are not allowed in a CRD, or came with a later Kubernetes.
	otherKeywords = xslices.Filter(slices.Sorted(maps.Keys(fieldOf)), func(name string) bool {
		restricting := xslices.FlatMap(restrictions, func(k keyword) []string { return k.names })
		return !slices.Contains(slices.Concat(restricting, judgedApart, documentation), name)
	})
)

func (k keyword) valueIn(p *props) reflect.Value { return reflect.ValueOf(p).Elem().Field(k.index) }

func valueOf(p *props, name string) reflect.Value {
	return reflect.ValueOf(p).Elem().Field(fieldOf[name].Index[0])
}

// only returns a schema that has nothing else.
func (k keyword) only(p *props) *props {
	alone := new(props)
	for _, name := range k.names {
		valueOf(alone, name).Set(valueOf(p, name))
	}
	return alone
}

func (k keyword) describe(p *props) string {
	if k.valueIn(p).IsZero() {
		return "none"
	}
	text := asJSON(k.valueIn(p).Interface())
	if len(k.names) > 1 && valueOf(p, k.names[1]).Bool() {
		text += ", exclusive"
	}
	return text
}

func asJSON(value any) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it was read from JSON
	return strings.TrimSpace(text.String())
}

// validation judges the keywords that refuse values.
func (c *comparison) validation(at fieldpath.Path, old, next *schema.Node) {
	for _, k := range restrictions {
		if k.valueIn(next.Props).IsZero() {
			continue
		}
		e, grows := experiment{at: at, keywords: k.only(next.Props)}, gainsDefault(old, next)
		if grows && k.change == Enum {
			e.toViolate = &props{Not: new(props)} // no listed object has the new field
		}
		if grows || !isPlainlyLooser(k.only(old.Props), e.keywords) {
			c.check(describe(k, at, old, next), e)
		}
	}
	for _, name := range next.Props.Required {
		if !slices.Contains(old.Props.Required, name) {
			required := &props{Required: []string{name}}
			c.check(Change{Path: at.Child(name), Type: Required}, experiment{at: at, keywords: required})
		}
	}
	// Between versions, a step makes each value fit its new type.
	retyped := next.Props.XValidations != nil && c.judge != nil && constraint.Retyped(old, next)
	for _, rule := range next.Props.XValidations {
		if retyped || !slices.ContainsFunc(old.Props.XValidations, isSameRule(rule)) {
			text := strings.Join(strings.Fields(rule.Rule), " ")
			change := Change{Path: at, Type: Rule, Detail: text, Message: rule.Message}
			c.check(change, experiment{at: at, keywords: &props{XValidations: apiextensionsv1.ValidationRules{rule}}})
		}
	}
}

func isSameRule(a apiextensionsv1.ValidationRule) func(apiextensionsv1.ValidationRule) bool {
	return func(b apiextensionsv1.ValidationRule) bool {
		return a.Rule == b.Rule && reflect.DeepEqual(a.OptionalOldSelf, b.OptionalOldSelf)
	}
}

// isPlainlyLooser also spares the search a count of fields, for which it would try their combinations.
func isPlainlyLooser(old, next *props) bool {
	atMost := func(a, b *int64) bool { return a != nil && b != nil && *a <= *b }
	return reflect.DeepEqual(old, next) ||
		atMost(old.MaxProperties, next.MaxProperties) || atMost(next.MinProperties, old.MinProperties)
}

// gainsDefault is true for a value that gets a new field by default, which the same keywords may now refuse.
func gainsDefault(old, next *schema.Node) bool {
	if old == nil || next == nil {
		return next != nil && next.Props.Default != nil
	}
	for name, field := range next.Fields {
		if gainsDefault(old.Field(name), field) {
			return true
		}
	}
	return old.Items != nil && gainsDefault(old.Items, next.Items) ||
		old.Others != nil && gainsDefault(old.Others, next.Others)
}

func describe(k keyword, at fieldpath.Path, old, next *schema.Node) Change {
	change := Change{Path: at, Type: k.change}
	switch {
	case k.change == Enum && old.Props.Enum == nil:
		change.Detail = "now only " + strings.Join(next.EnumValues(), ", ")
	case k.change == Enum:
		allowed := next.EnumValues()
		lost := xslices.Filter(old.EnumValues(), func(value string) bool { return !slices.Contains(allowed, value) })
		change.Detail = "no longer " + cmp.Or(strings.Join(lost, ", "), "what the defaults give")
	case k.change == Pattern:
		change.Detail = "now " + next.Props.Pattern
	case k.change == Format && old.Type != next.Type:
		change.Type, change.Detail = Retyped, old.Describe()+" to "+next.Describe()
	case k.change == Logic:
		change.Detail = k.names[0]
	default:
		change.Detail = k.names[0] + ": " + k.describe(old.Props) + " to " + k.describe(next.Props)
	}
	return change
}

// content is the same for all spellings of a value.
func content(value *apiextensionsv1.JSON) string {
	if value == nil {
		return "none"
	}
	parsed, _ := jsontree.Parse(string(value.Raw)) // nil, for null
	return parsed.Content()
}
