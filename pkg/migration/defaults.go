package migration

import (
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/conversion"
)

const defaultWarning = "an object that leaves this field out means something else in the newer version"

// noteDefault warns where an object that leaves a field out gets another value.
func (p *planner) noteDefault(field pair, step conversion.Step) {
	if field.old == nil || field.next == nil || field.relation == unrelated ||
		field.old.Props.Default == nil && (field.next.Props.Default == nil || isRequired(p.old, field.oldPath)) {
		return
	}
	if p.isFilled(spelled(field.newPath)) {
		return
	}
	was, is := defaultValue(field.old), defaultValue(field.next)
	arrives := was.Content()
	switch {
	case was.Kind() == jsontree.Absent:
	case field.relation == unwrapped && was.Len() == 1:
		arrives = was.Item(0).Content()
	case field.relation == wrapped:
		arrives = "[" + arrives + "]"
	case field.next.IsScalar() && (step.Map != nil || step.Cast != nil):
		arrives = converted(arrives, step, field.next)
	}
	if arrives != is.Content() {
		detail := describeDefault(was) + " to " + describeDefault(is)
		p.changes = append(p.changes, Change{
			Path: spelled(field.oldPath).String(), Change: DefaultChanged, Detail: detail, Warning: defaultWarning,
		})
	}
}

func (p *planner) isFilled(path fieldpath.Path) bool {
	return slices.ContainsFunc(p.filled, func(filled fieldpath.Path) bool { return sameNames(filled, path) })
}

func defaultValue(n *schema.Node) (value *jsontree.Node) {
	if n != nil && n.Props.Default != nil {
		value, _ = jsontree.Parse(string(n.Props.Default.Raw)) // nil, for null
	}
	return value
}

func describeDefault(value *jsontree.Node) string {
	if value == nil {
		return "none"
	}
	return value.Content()
}

func isRequired(root *schema.Node, path fieldpath.Path) bool {
	return slices.Contains(root.At(parentOf(path)).Item().Props.Required, lastName(path))
}
