package migration

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/support/nearest"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
	"github.com/convgen/convgen/pkg/conversion"
)

// applyMapRules returns each field's table, or nil.
func (p *planner) applyMapRules(pairs []pair) []*conversion.Map {
	tables := make([]*conversion.Map, len(pairs))
	for _, rule := range p.rules {
		if _, isForPolicies := p.outcomes[rule]; rule.Map != nil && !isForPolicies {
			p.outcomes[rule] = p.applyMapRule(rule.Map, pairs, tables)
		}
	}
	return tables
}

func (p *planner) applyMapRule(rule *config.Map, pairs []pair, tables []*conversion.Map) error {
	outcome := p.roots.unknownPath("the newer version", rule.Path, p.given[1])
	if anyExists(p.given[1], p.roots.expand(rule.Path)) {
		outcome = fmt.Errorf("%s is not a scalar, or a list or map of scalars, in both versions; use cel", rule.Path)
	}
	for i, field := range pairs {
		if field.relation != sameScalar && field.relation != castable || !p.roots.names(rule.Path, spelled(field.stepPath)) {
			continue
		}
		path, source, target := spelled(field.stepPath), field.old.Element(), field.next.Element()
		if !source.IsScalar() || !target.IsScalar() {
			continue
		}
		if tables[i] != nil {
			return invalidf("%s has two map rules; join their values", path)
		}
		table, before, allowed := &conversion.Map{Path: field.stepPath.String()}, source.EnumValues(), target.EnumValues()
		for _, row := range rule.Values {
			old, next := typedValue(row.Old, source), typedValue(row.New, target)
			switch {
			case old == nil || next == nil:
				return invalidf("%q: %q does not fit %s, which goes from %s to %s",
					row.Old, row.New, path, field.old.Describe(), field.next.Describe())
			case before != nil && !slices.Contains(before, string(old)):
				return invalidf("the older version does not allow %s at %s; the nearest is %s",
					old, path, nearest.Name(string(old), before))
			case allowed != nil && !slices.Contains(allowed, string(next)):
				return invalidf("the newer version does not allow %s at %s; use one of %s",
					next, path, strings.Join(allowed, ", "))
			}
			table.Values = append(table.Values, conversion.ValuePair{Old: old, New: next})
			tables[i] = table
		}
		outcome = nil
	}
	return outcome
}

// typedValue reads a table's text as a value of a field's type, or returns nil.
func typedValue(text string, field *schema.Node) json.RawMessage {
	literal, _ := jsontree.Parse(text) // nil, for most strings
	isLiteral := literal.Kind() == jsontree.Number || literal.Kind() == jsontree.Bool
	if !isLiteral || field.Type == shape.Any || !field.Shape().Admits(literal) {
		literal = jsontree.NewString(text)
	}
	if !field.Shape().Admits(literal) {
		return nil
	}
	return json.RawMessage(literal.Content())
}

// mappedValues returns the old values that a step's table translates.
func mappedValues(s conversion.Step) []string {
	if s.Map == nil {
		return nil
	}
	return xslices.Map(s.Map.Values, func(row conversion.ValuePair) string { return string(row.Old) })
}
