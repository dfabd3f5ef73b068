package validation

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

var (
	// placeholder finds those of envsubst, Flux, kustomize, templates, Argo CD's Vault plugin and Chainsaw.
	placeholder = regexp.MustCompile(`\$\{(?:\$\{[^}\n]*\}|[^}\n])+\}|\$\(\w+\)|(?:\s*\{\{-|\{\{).+?(?:-\}\}\s*|\}\})` +
		`|\$[A-Z_][A-Z0-9_]+\b|<path:.+?>|^<[\w -]+>$|(?s:^\((?:.*\$\w.*|\w+\(.*\))\)\s*$)`)
	// conditional finds the end of a template's text that may be left out.
	conditional = regexp.MustCompile(`\{\{-?\s*(end\b|/)`)
	// expressionKey finds the keys of Chainsaw's assertions that are no field's name.
	expressionKey = regexp.MustCompile(`(?s)^\(.+\)(->\w+)?$|^~\w*\.`)
)

// HasPlaceholder reports whether a text is, or has, one that a tool replaces before it applies the manifest.
func HasPlaceholder(text string) bool { return placeholder.MatchString(text) }

func isComputedKey(name string) bool { return HasPlaceholder(name) || expressionKey.MatchString(name) }

// failsAnyway reports whether the text around a value's placeholders is enough for a violation.
func failsAnyway(v violation, text string, node *schema.Node) bool {
	if node == nil || !HasPlaceholder(text) || conditional.MatchString(text) {
		return false
	}
	literals := placeholder.Split(text, -1)
	switch {
	case v.is(field.ErrorTypeTooLong) && node.Props.MaxLength != nil:
		return int64(utf8.RuneCountInString(strings.Join(literals, ""))) > *node.Props.MaxLength
	case v.is(field.ErrorTypeNotSupported) && len(node.Props.Enum) > 0:
		return !slices.ContainsFunc(node.Props.Enum, func(allowed apiextensionsv1.JSON) bool {
			value, _ := jsontree.Parse(string(allowed.Raw))
			return value.Kind() != jsontree.String || canBecome(literals, value.Text())
		})
	}
	return false
}

// canBecome reports whether something between two or more literals makes them a text.
func canBecome(literals []string, text string) bool {
	last := len(literals) - 1
	rest, fits := strings.CutPrefix(text, literals[0])
	for i := 1; i < last && fits; i++ {
		_, rest, fits = strings.Cut(rest, literals[i])
	}
	return fits && strings.HasSuffix(rest, literals[last])
}
