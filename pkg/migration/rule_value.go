package migration

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/support/nearest"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
	"github.com/convgen/convgen/pkg/conversion"
)

// namedStep is a step, and its name in a plan.
type namedStep struct {
	conversion.Step
	name string
}

// applyValueRules plans the map rules, and then the rules that spell a step. The result has an entry for each field.
func (p *planner) applyValueRules(pairs []pair) []namedStep {
	steps := make([]namedStep, len(pairs))
	for _, rule := range p.rules {
		if _, isForPolicies := p.outcomes[rule]; rule.Map != nil && !isForPolicies {
			p.outcomes[rule] = p.applyMapRule(rule.Map, pairs, steps)
		}
	}
	for _, rule := range p.rules {
		if rule.Step != nil {
			p.outcomes[rule] = p.applyStepRule(rule.Step, pairs, steps)
		}
	}
	return steps
}

// unmatched is the outcome of a rule that finds no value at its path.
func (p *planner) unmatched(path, problem string) error {
	if anyExists(p.next, expand(path)) {
		return fmt.Errorf("%s %s", path, problem)
	}
	return unknownPath("the newer version", path, p.next)
}

func (p *planner) applyMapRule(rule *config.Map, pairs []pair, steps []namedStep) error {
	outcome := p.unmatched(rule.Path, "is not a scalar, or a list or map of scalars, in both versions; use a hook")
	for i, field := range pairs {
		if field.relation != sameScalar && field.relation != castable || !names(rule.Path, field) {
			continue
		}
		path, source, target := field.stepPath.String(), field.old.Element(), field.next.Element()
		if !source.IsScalar() || !target.IsScalar() {
			continue
		}
		if steps[i].Map != nil {
			return invalidf("%s has two map rules; join their values", path)
		}
		table, before, allowed := &conversion.Map{Path: path}, source.EnumValues(), target.EnumValues()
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
			steps[i] = namedStep{conversion.Step{Map: table}, "map"}
		}
		outcome = nil
	}
	return outcome
}

func (p *planner) applyStepRule(rule *config.Step, pairs []pair, steps []namedStep) error {
	text := rule.Settings["path"]
	outcome := p.unmatched(text, "is a block in both versions, or only in the newer; name a value that both have")
	for i, field := range pairs {
		isValue := field.relation == sameScalar || field.relation == castable || field.relation == unrelated
		if !isValue || !names(text, field) {
			continue
		}
		path, settings := field.stepPath.String(), maps.Clone(rule.Settings)
		if steps[i].name != "" {
			return invalidf("%s has two rules for its value; remove one", path)
		}
		settings["path"] = path
		if err := step.Rules[rule.Name].Fits(settings, field.old.Shape(), field.next.Shape()); err != nil {
			return invalidf("%s goes from %s to %s: %w", path, field.old.Describe(), field.next.Describe(), err)
		}
		spelled, _ := json.Marshal(map[string]map[string]string{rule.Name: settings}) // text always encodes
		if err := json.Unmarshal(spelled, &steps[i].Step); err != nil {
			return invalidRule{err}
		}
		steps[i].name, outcome = rule.Name, nil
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
