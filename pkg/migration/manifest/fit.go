package manifest

import (
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/shape"
)

const takesEffect = "%s lacks this field and %s has it, so it takes effect from now on"

// checkFit reports what did not fit the old version, and so stayed in place. That
// may be a placeholder, whose value would then have the old version's form.
func (u *upgrade) checkFit() {
	var odd fieldpath.Path
	for _, t := range u.travellers {
		value, had, want := t.to.In(u.result), u.schemaAt(u.from, t.from), u.schemaAt(u.target, t.to)
		if value == nil || odd != nil && t.from.StartsWith(odd) || !isContent(t.from) {
			continue
		}
		switch fits := want != nil && outermost(want).Admits(value); {
		case fits && u.takesEffect(t.from, t.to):
			u.warn(finding.FieldTakesEffect, t.from, takesEffect, u.from, u.target)
		case fits, want.Covers(had) && had != nil: // nothing has changed for it
			continue
		case had != nil && !outermost(had).Admits(t.value):
			u.refuse(finding.InvalidValue, t.from, "it changes in %s, but is not the %s that %s needs, so it cannot "+
				"be converted; write such a value, or migrate this by hand", u.target, had.Describe(), u.from)
		case want == nil:
			u.warn(finding.UnknownField, t.from,
				"%s has no such field, so it stays as it is; check its name and its place", u.target)
		default:
			u.warn(finding.InvalidValue, t.from, "%s needs the type %s; check this value", u.target, want.Describe())
		}
		odd = t.from
	}
}

// takesEffect reports whether the API server has pruned a field of the spec so far, and will no longer.
func (u *upgrade) takesEffect(from, to fieldpath.Path) bool {
	last := len(from) - 1
	return last > 0 && from[0].Name == "spec" && u.schemaAt(u.from, from[:last]).IsObject() && !from[last].IsItem() &&
		u.schemaAt(u.from, from) == nil && u.schemaAt(u.target, to) != nil
}

func outermost(n *schema.Node) *shape.Shape { return &shape.Shape{Type: n.Type} }
