package compat

import (
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

func keepsNull(n *schema.Node) bool { return n == schema.Anything || n.IsNullable() }

func (c *comparison) nullable(at fieldpath.Path, old, next *schema.Node) {
	switch {
	case keepsNull(old) == keepsNull(next):
	case keepsNull(next):
		c.nullStays(at, old, next)
	case old.Props.Enum != nil: // it refused null
	case !at[len(at)-1].IsItem() || next.Props.Default != nil:
		c.check(Change{Path: at, Type: Nullable}, experiment{at: at, edit: setNull})
	case next.Props.Type != "" || next.Props.XIntOrString: // a null item is never pruned
		typed := &props{Type: next.Props.Type, XIntOrString: next.Props.XIntOrString}
		c.check(Change{Path: at, Type: Nullable}, experiment{at: at, edit: setNull, keywords: typed})
	}
}

// nullStays looks for validation that refuses a null which was pruned before it. Only a witness makes that a break.
func (c *comparison) nullStays(at fieldpath.Path, old, next *schema.Node) {
	e, mayRefuse := experiment{at: at, edit: setNull, onlyRejection: true}, next.Props.Enum != nil
	for length := range at {
		p := c.Next.Kept(at[:length]).Props
		mayRefuse = mayRefuse || p.XValidations != nil || p.MaxProperties != nil || p.Enum != nil || hasLogic(p)
	}
	if !mayRefuse || old.Props.Default != nil || at[len(at)-1].IsItem() {
		return
	}
	guess, _ := e.start(c.Schemas)
	if w := c.judge.witness(e, guess); w != nil {
		detail := "null is no longer pruned"
		c.changes = append(c.changes, Change{Path: at, Type: Nullable, Detail: detail, Breaking: true, Witness: w})
	}
}

func hasLogic(p *props) bool {
	return p.AllOf != nil || p.AnyOf != nil || p.OneOf != nil || p.Not != nil
}
