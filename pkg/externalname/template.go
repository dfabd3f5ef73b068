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
	branches  []branch
	variables []Variable
	// whole is the template before [Template.Given], and unset are the variables that were given no value.
	whole *Template
	unset []Variable
}

// Compile reads a template. Its actions are .external_name, .parameters.x,
// .setup.configuration.x and .setup.client_metadata.x; all but the first may go
// through ToLower or ToUpper. A parameter may be nested, as .parameters.a.b or
// (index .parameters.a 0).b.
//
// An if, with else and else if, may test a parameter or a setting, compare one with
// a text by eq or ne, and combine these by not, and and or. Whatever else Go's
// templates allow cannot be read backwards, and is an error.
func Compile(text string) (*Template, error) {
	var r reader
	branches, err := r.read(text)
	if err != nil {
		return nil, fmt.Errorf("the template %q: %w", text, err)
	}
	if len(r.variables) == 0 {
		return nil, fmt.Errorf("the template %q has no variable; put {{ %s }} where the name goes", text, Name)
	}
	if slices.ContainsFunc(branches, func(b branch) bool { return b.prints(Name) != branches[0].prints(Name) }) {
		return nil, fmt.Errorf("the template %q has {{ %s }} in some branches only; put it in all", text, Name)
	}
	t := &Template{text: text, branches: branches, variables: r.variables}
	t.whole = t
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

// Tests reports whether a condition looks at a variable. Go's templates take false and 0
// as unset, which their text does not show, so give such a variable no value for them.
func (t *Template) Tests(v Variable) bool {
	return slices.ContainsFunc(t.whole.branches, func(b branch) bool { return b.tests(v) })
}

// Given returns the template with only the branches that these values can take, and only
// their variables. Here an empty value says that the variable is unset, so no ID supplies it.
func (t *Template) Given(values Values) *Template {
	given := &Template{text: t.text, branches: slices.Clone(t.branches), whole: t.whole, unset: slices.Clip(t.unset)}
	for v, value := range values {
		given.branches = slices.DeleteFunc(given.branches, func(b branch) bool { return !b.allows(v, value) })
		if value == "" {
			given.unset = append(given.unset, v)
		}
	}
	given.variables = slices.DeleteFunc(t.Variables(), func(v Variable) bool {
		return !slices.ContainsFunc(given.branches, func(b branch) bool { return b.uses(v) })
	})
	return given
}

// KeepsCase reports whether an ID tells how a variable is spelled. It does not where
// every use goes through ToLower or ToUpper, or where only a condition shows that it is set.
func (t *Template) KeepsCase(v Variable) bool {
	keeps := false
	for _, b := range t.branches {
		if !b.spells(v) && (b.prints(v) || !b.allows(v, "")) {
			return false
		}
		keeps = keeps || b.spells(v)
	}
	return keeps
}

// Build returns the ID. A variable without a value is unset in a condition, and elsewhere an error.
func (t *Template) Build(values Values) (string, error) {
	branches := t.whole.branches
	taken := slices.IndexFunc(branches, func(b branch) bool { return b.isTakenBy(values) })
	var id strings.Builder
	for _, s := range branches[taken].segments {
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
