package migration

import (
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/support/nearest"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/externalname"
)

// applyExternalNameRule takes the newer version's own schema, since the step runs on that.
func (p *planner) applyExternalNameRule(rule *config.ExternalName, next *schema.Node) error {
	template, err := externalname.Compile(rule.Template)
	switch {
	case err != nil:
		return invalidRule{err}
	case !template.KeepsCase(externalname.Name):
		return invalidf("the template has no {{ %s }}, so there is no short name; add it, or remove the rule",
			externalname.Name)
	case len(rule.Samples) == 0:
		return invalidf("the template has nothing to be checked against; add a real ID to samples")
	case slices.ContainsFunc(p.last, func(s conversion.Step) bool { return s.ExternalName != nil }):
		return invalidf("it has two externalName rules; remove one")
	}
	step, block := &conversion.ExternalName{Template: rule.Template}, next.At(forPath)
	for _, v := range template.Variables() {
		name := v.Field()
		isSame := func(other conversion.IDParameter) bool { return other.Variable.Field() == name }
		switch {
		case name == "":
		case block.Field(name) == nil:
			return fmt.Errorf("%s stands for %s, and the newer version's forProvider has no such field at its top%s",
				v, name, nearest.Hint(name, block.Names()))
		case !block.Field(name).IsScalar():
			return invalidf("%s is %s, and an ID holds only scalars; use a hook",
				forPath.Child(name), block.Field(name).Describe())
		case slices.ContainsFunc(step.Parameters, isSame):
			return invalidf("the template spells %s in two ways; use one", name)
		default:
			parameter := conversion.IDParameter{Variable: v, References: block.UnitOf(name).References}
			step.Parameters = append(step.Parameters, parameter)
		}
	}
	for _, sample := range rule.Samples {
		if err := checkSample(template, sample, block); err != nil {
			return invalidf("%w; correct the template or the sample", err)
		}
	}
	p.last = append(p.last, conversion.Step{ExternalName: step})
	p.changes = append(p.changes,
		Change{Path: record.ExternalNamePath, Change: NameShortened, Step: "externalName", Detail: rule.Template})
	return nil
}

func checkSample(template *externalname.Template, sample string, block *schema.Node) error {
	values, err := template.Parse(sample, nil)
	if err != nil {
		return err
	}
	for _, v := range template.Variables() {
		field := block.Field(v.Field())
		if field == nil || values[v] == "" || !template.KeepsCase(v) {
			continue
		}
		value, allowed := typedValue(values[v], field), field.EnumValues()
		if value == nil || allowed != nil && !slices.Contains(allowed, string(value)) {
			return fmt.Errorf("the ID %q has %q for %s, which does not allow that",
				sample, values[v], forPath.Child(v.Field()))
		}
	}
	return nil
}
