package externalname

import (
	"strings"
	"unicode"
)

// Variable is a template's variable as it is written there, such as
// ".parameters.resource_group_name". An item of a list reads ".parameters.bot[0].name".
type Variable string

// Name is the external name.
const Name Variable = ".external_name"

// Values gives variables their text. An empty value counts as none.
type Values map[Variable]string

const parameters = ".parameters."

// Field returns a parameter's path under spec.forProvider, as upjet names it:
// resourceGroupName for .parameters.resource_group_name. For the name and for
// the provider's settings it returns "".
func (v Variable) Field() string {
	path, isParameter := strings.CutPrefix(string(v), parameters)
	if !isParameter {
		return ""
	}
	var field strings.Builder
	previous, inFirstWord := '.', true
	for _, r := range path {
		switch {
		case r == '_':
			inFirstWord = false
		case previous == '_' || unicode.IsDigit(previous) && !inFirstWord:
			field.WriteRune(unicode.ToUpper(r))
		default:
			field.WriteRune(r)
		}
		previous, inFirstWord = r, inFirstWord || r == '.'
	}
	return field.String()
}

// IsSetting reports whether the variable is one of the provider's settings, which no object holds.
func (v Variable) IsSetting() bool {
	return strings.HasPrefix(string(v), ".setup.")
}
