package compat

import (
	"github.com/convgen/convgen/internal/crd/constraint"
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// Conversion is what a plan does between two versions.
type Conversion struct {
	// Sources returns the paths in the older version whose values reach a path in the newer.
	Sources func(fieldpath.Path) []fieldpath.Path
	// IsMade, if it is set, reports whether the value at such a path is made from those, and is none of them.
	IsMade func(fieldpath.Path) bool
	// Rewritten has, for a scalar of the newer version, the schema of the values that a step gives it.
	Rewritten map[*schema.Node]*schema.Node
}

// Tightened lists the validation of the newer version that a converted object may fail. There are no witnesses.
// A path is the older version's, unless the field is required or its value is made.
func Tightened(old, next *schema.Node, conversion Conversion) []Change {
	c := new(comparison)
	c.Old, c.Next, c.Sources = old.WithHead(), next.WithHead(), conversion.Sources
	c.converted(make(fieldpath.Path, 0, 32), c.Next, conversion)
	return c.changes
}

// TightenedValue is Tightened for one field, in which nothing moves.
func TightenedValue(old, next *schema.Node) []Change {
	sources := func(path fieldpath.Path) []fieldpath.Path {
		if old.Kept(path) == nil {
			return nil
		}
		return []fieldpath.Path{path}
	}
	c := &comparison{Schemas: constraint.Schemas{Old: old, Next: next, Sources: sources}}
	c.converted(nil, next, Conversion{})
	return c.changes
}

var one int64 = 1

// converted reuses the path's memory, since nearly every field has no validation.
func (c *comparison) converted(at fieldpath.Path, next *schema.Node, conversion Conversion) {
	if restricts(next.Props) {
		c.convertedValue(at.With(), next, conversion)
	}
	for _, name := range next.Names() {
		c.converted(append(at, fieldpath.Segment{Name: name}), next.Fields[name], conversion)
	}
	if next.Items != nil {
		c.converted(append(at, fieldpath.EveryItem), next.Items, conversion)
	}
	if next.Others != nil {
		c.converted(append(at, fieldpath.EveryKey), next.Others, conversion)
	}
}

func (c *comparison) convertedValue(at fieldpath.Path, next *schema.Node, conversion Conversion) {
	sources := c.Sources(at)
	if sources == nil {
		return
	}
	old, part, partAt := c.Old.Kept(sources[0]), &comparison{Schemas: c.Schemas}, at
	switch rewritten := conversion.Rewritten[next]; {
	case rewritten != nil:
		old, part.Schemas, partAt = rewritten, constraint.Schemas{Old: rewritten, Next: next}, nil
	case next.IsScalar() && !old.IsScalar():
		return // no value arrives
	case next.IsList() && !old.IsList():
		old = &schema.Node{Type: next.Type, Items: old, Props: &props{Type: "array", MinItems: &one, MaxItems: &one}}
		part.Schemas, partAt = constraint.Schemas{Old: old, Next: next}, nil
	case next.IsScalar() && old.Props.Type != next.Props.Type && !next.Covers(old):
		old = &schema.Node{Type: next.Type, Props: &props{Type: next.Props.Type, XIntOrString: next.Props.XIntOrString}}
		part.Schemas, partAt = constraint.Schemas{Old: old, Next: next}, nil // a cast may give any value
	}
	part.validation(partAt, old, next)
	if next.IsList() && listType(next) != "atomic" && listType(next) != listType(old) {
		part.check(Change{Type: ListType, Detail: listType(old) + " to " + listType(next)}, repeatedItems(partAt, next))
	}
	for _, change := range part.changes {
		if change.Type != Required {
			change.Path = sources[0]
			if conversion.IsMade != nil && conversion.IsMade(at) {
				change.Path = at
			}
		}
		change.Breaking = false
		c.changes = append(c.changes, change)
	}
}

func restricts(p *props) bool {
	if p.Required != nil || p.XValidations != nil || p.XListType != nil {
		return true
	}
	for _, k := range restrictions {
		if !k.valueIn(p).IsZero() {
			return true
		}
	}
	return false
}
