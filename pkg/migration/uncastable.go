package migration

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd/constraint"
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// uncastable returns a value that the older spec asks for and a cast cannot carry, as
// JSON, or "". mapped are the old values that a map rule translates. Plain text says
// nothing about its values, and providers do keep numbers in it, so it gives none.
func (p pair) uncastable(mapped []string) string {
	if p.relation != castable || !p.isInSpec() || !p.next.Element().IsScalar() {
		return ""
	}
	target := p.next.Element().Shape()
	for _, text := range typicalValues(p.old.Element()) {
		value, _ := jsontree.Parse(text) // nil, for an enum's null
		isUnset := value.Kind() <= jsontree.Null || text == `""`
		if !isUnset && !slices.Contains(mapped, text) && target.Cast(value) == nil {
			return text
		}
	}
	return ""
}

// typicalValues returns values that a scalar's schema names or describes, as JSON.
func typicalValues(n *schema.Node) (values []string) {
	if enum := n.EnumValues(); enum != nil || !n.IsScalar() || n.Type == shape.Any {
		return enum
	}
	if n.Props.Default != nil {
		standard, _ := jsontree.Parse(string(n.Props.Default.Raw)) // nil, for null
		values = append(values, standard.Content())
	}
	switch n.Type {
	case shape.Bool:
		return append(values, "true", "false")
	case shape.Number, shape.Int, shape.Int32:
		return append(values, "0", "1", "2")
	default:
	}
	texts := patternSamples(n.Props.Pattern)
	if texts == nil {
		texts = []string{constraint.FormatSamples[n.Props.Format]}
	}
	for _, text := range texts {
		values = append(values, jsontree.NewString(text).Content())
	}
	return values
}

// patternSamples returns a few texts that match a pattern, by way of its different branches.
func patternSamples(pattern string) (samples []string) {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if pattern == "" || err != nil {
		return nil
	}
	const variants = 16
	for variant := range variants {
		var text strings.Builder
		writeSample(&text, tree, variant/2, variant%2 == 1)
		if matches, err := regexp.MatchString(pattern, text.String()); err == nil && matches {
			samples = append(samples, text.String())
		}
	}
	return samples
}

// writeSample takes the same branch at every choice, and all optional parts or none.
func writeSample(text *strings.Builder, tree *syntax.Regexp, branch int, optional bool) {
	parts, count := tree.Sub, 1
	switch tree.Op {
	case syntax.OpLiteral:
		text.WriteString(string(tree.Rune))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		text.WriteByte('a')
	case syntax.OpCharClass:
		if ranges := len(tree.Rune) / 2; ranges > 0 {
			first, last := tree.Rune[branch%ranges*2], tree.Rune[branch%ranges*2+1]
			text.WriteRune(max(first, min(last, 'z')))
		}
	case syntax.OpAlternate:
		parts = parts[branch%len(parts):][:1]
	case syntax.OpStar, syntax.OpQuest, syntax.OpRepeat:
		count = tree.Min
		if optional {
			count = max(count, 1)
		}
	default:
	}
	for range count {
		for _, part := range parts {
			writeSample(text, part, branch, optional)
		}
	}
}
