package migration

import (
	"encoding/json"
	"fmt"
	"maps"

	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/pkg/conversion"
)

// namedStep is a step, and its name in a plan.
type namedStep struct {
	conversion.Step
	name string
}

// applyStepRules plans the rules that spell a step, and returns those by the index of their field.
func (p *planner) applyStepRules(pairs []pair, tables map[string][]conversion.ValuePair) map[int]namedStep {
	steps := map[int]namedStep{}
	for _, rule := range p.rules {
		if rule.Step != nil {
			p.outcomes[rule] = p.applyStepRule(rule.Step, pairs, tables, steps)
		}
	}
	return steps
}

func (p *planner) applyStepRule(
	rule *config.Step, pairs []pair, tables map[string][]conversion.ValuePair, steps map[int]namedStep,
) error {
	text := rule.Settings["path"]
	outcome := unknownPath("the newer version", text, p.next)
	if anyExists(p.next, expand(text)) {
		outcome = fmt.Errorf("%s is a block in both versions, or only in the newer; name a value that both have", text)
	}
	for i, field := range pairs {
		isValue := field.relation == sameScalar || field.relation == castable || field.relation == unrelated
		if !isValue || !names(text, field) {
			continue
		}
		path, settings := field.stepPath.String(), maps.Clone(rule.Settings)
		if steps[i].name != "" || tables[path] != nil {
			return invalidRule{fmt.Errorf("%s has two rules for its value; remove one", path)}
		}
		settings["path"] = path
		if err := step.Rules[rule.Name].Fits(settings, field.old.Shape(), field.next.Shape()); err != nil {
			return invalidRule{fmt.Errorf("%s goes from %s to %s: %w", path, field.old.Describe(), field.next.Describe(), err)}
		}
		planned := namedStep{name: rule.Name}
		spelled, _ := json.Marshal(map[string]map[string]string{rule.Name: settings}) // text always encodes
		if err := json.Unmarshal(spelled, &planned.Step); err != nil {
			return invalidRule{err}
		}
		steps[i], outcome = planned, nil
	}
	return outcome
}
