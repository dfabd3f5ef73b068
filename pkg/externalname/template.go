// Package externalname turns a cloud resource's full ID into its external name
// and spec fields, and back, by one template in upjet's syntax:
//
//	/subscriptions/{{ .setup.configuration.subscription_id }}/resourceGroups/{{ .external_name }}
//
// Package initializer imports resources by such an ID, and package upjet plugs a
// template into upjet's config.
package externalname

import (
	"fmt"
	"slices"
	"strings"
)

// Template is the shape of an ID. It is safe for concurrent use.
type Template struct {
	text      string
	segments  []segment
	variables []Variable
}

// segment is fixed text, or else a variable.
type segment struct {
	fixed    string
	variable Variable
	recase   func(string) string // nil keeps the case
}

// Compile reads a template. Its actions are .external_name, .parameters.x,
// .setup.configuration.x and .setup.client_metadata.x; all but the first may go
// through ToLower or ToUpper. A parameter may be nested, as .parameters.a.b or
// (index .parameters.a 0).b. Whatever else Go's templates allow cannot be read
// backwards, and is an error.
func Compile(text string) (*Template, error) {
	segments, err := readSegments(text)
	if err != nil {
		return nil, fmt.Errorf("the template %q: %w", text, err)
	}
	t := &Template{text: text, segments: segments}
	for _, s := range segments {
		if s.variable != "" && !slices.Contains(t.variables, s.variable) {
			t.variables = append(t.variables, s.variable)
		}
	}
	if len(t.variables) == 0 {
		return nil, fmt.Errorf("the template %q has no variable; put {{ %s }} where the name goes", text, Name)
	}
	return t, nil
}

// MustCompile is [Compile] for a constant. It panics on an error.
func MustCompile(text string) *Template {
	t, err := Compile(text)
	if err != nil {
		panic(err)
	}
	return t
}

// String returns the template's text.
func (t *Template) String() string { return t.text }

// Variables lists the template's variables, in the order of their first use.
func (t *Template) Variables() []Variable { return slices.Clone(t.variables) }

// KeepsCase reports whether an ID tells how a variable is spelled. It does not
// where every use goes through ToLower or ToUpper.
func (t *Template) KeepsCase(v Variable) bool {
	return slices.ContainsFunc(t.segments, func(s segment) bool { return s.variable == v && s.recase == nil })
}

// Build returns the ID. A variable without a value is an error.
func (t *Template) Build(values Values) (string, error) {
	var id strings.Builder
	for _, s := range t.segments {
		switch value := values[s.variable]; {
		case s.variable == "":
			id.WriteString(s.fixed)
		case value == "":
			return "", fmt.Errorf("cannot build an ID from %q: %s has no value", t.text, s.variable)
		case s.recase != nil:
			id.WriteString(s.recase(value))
		default:
			id.WriteString(value)
		}
	}
	return id.String(), nil
}
