package migration

import (
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// tightened lists what the new schema refuses of a field's old values, apart
// from their type. mapped are the old values that a map rule translates.
func (p pair) tightened(mapped []string) []Change {
	if p.relation == sameBlock {
		return p.newlyRequired()
	}
	if p.relation != sameScalar {
		return nil
	}
	var changes []Change
	old, next := p.old.Element(), p.next.Element()
	if detail := narrowedEnum(old, next, mapped); detail != "" {
		changes = append(changes, Change{Path: p.oldPath.String(), Change: EnumNarrowed, Detail: detail})
	}
	if pattern := next.Props.Pattern; pattern != "" && pattern != old.Props.Pattern {
		changes = append(changes, Change{Path: p.oldPath.String(), Change: PatternChanged, Detail: "now " + pattern})
	}
	return changes
}

func (p pair) newlyRequired() (changes []Change) {
	for _, name := range p.next.Props.Required {
		field := p.next.Field(name)
		if field != nil && field.Props.Default == nil && !slices.Contains(p.old.Props.Required, name) {
			changes = append(changes, Change{Path: p.newPath.Child(name).String(), Change: NewlyRequired})
		}
	}
	before := requiredParameters(p.old)
	for _, path := range requiredParameters(p.next) {
		if !slices.Contains(before, path) {
			changes = append(changes, Change{Path: path, Change: NewlyRequired, Detail: "by a validation rule"})
		}
	}
	return changes
}

func isRequired(root *schema.Node, path fieldpath.Path) bool {
	return slices.Contains(root.At(parentOf(path)).Item().Props.Required, lastName(path)) ||
		root.At(specPath) != nil && slices.Contains(requiredParameters(root.At(specPath)), path.String())
}

// upjet requires a parameter by a CEL rule, since initProvider may supply it.
var requiredParameter = regexp.MustCompile(`^(\S+)\s+is\s+a\s+required\s+parameter$`)

func requiredParameters(block *schema.Node) (paths []string) {
	for _, rule := range block.Props.XValidations {
		if match := requiredParameter.FindStringSubmatch(rule.Message); match != nil {
			paths = append(paths, "spec.forProvider."+strings.TrimPrefix(match[1], "spec.forProvider."))
		}
	}
	return paths
}

func narrowedEnum(old, next *schema.Node, mapped []string) string {
	allowed := enumValues(next)
	if len(allowed) == 0 {
		return ""
	}
	if len(old.Props.Enum) == 0 {
		return "now only " + strings.Join(allowed, ", ")
	}
	lost := slices.DeleteFunc(enumValues(old), func(value string) bool {
		return slices.Contains(allowed, value) || slices.Contains(mapped, value)
	})
	if len(lost) == 0 {
		return ""
	}
	return "no longer " + strings.Join(lost, ", ")
}

func enumValues(n *schema.Node) (values []string) {
	for _, value := range n.Props.Enum {
		parsed, _ := jsontree.Parse(string(value.Raw)) // nil, for null
		values = append(values, parsed.Content())
	}
	return values
}
