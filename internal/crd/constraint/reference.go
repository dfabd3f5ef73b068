package constraint

import (
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// reference is a path as a keyword or a rule spells it: one of the old schema, or with next of the new.
type reference struct {
	path         fieldpath.Path
	stored, next bool
}

func (r reference) with(segment fieldpath.Segment) reference {
	return reference{r.path.With(segment), r.stored, r.next}
}

func (r reference) child(name string) reference { return r.with(fieldpath.Segment{Name: name}) }

func (r reference) parent() reference { return reference{r.path[:len(r.path)-1], r.stored, r.next} }

func (p *problem) nodeOf(r reference) *schema.Node {
	if r.next {
		return p.Next.Kept(r.path)
	}
	return p.Old.Kept(r.path)
}

// sources are the places whose value a reference has. A new field has none.
func (p *problem) sources(r reference) []*place {
	return xslices.Map(p.sourcePaths(r), func(path fieldpath.Path) *place { return p.place(path, r.stored) })
}

func (p *problem) sourcePaths(r reference) []fieldpath.Path {
	paths := []fieldpath.Path{r.path}
	if r.next && p.Sources != nil {
		paths = p.Sources(r.path)
	}
	return xslices.Filter(paths, func(path fieldpath.Path) bool { return p.Old.Kept(path) != nil })
}

// valueOf is the first source. A field without one can only have its default.
func (p *problem) valueOf(r reference) *place {
	if sources := p.sources(r); sources != nil {
		return sources[0]
	}
	name := "new " + placeName(r.path, r.stored)
	if n := p.nodeOf(r); p.places[name] == nil {
		at := &place{name: name, node: schema.Anything, kinds: kindsOf(n), present: always}
		p.places[name] = at
		if n != nil && n.IsScalar() && n.Props.Default != nil && !p.isDefaultedAbove(r) {
			p.facts = append(p.facts, p.equals(at, decode(n.Props.Default.Raw)))
		}
	}
	return p.places[name]
}

func (p *problem) present(r reference) *formula {
	sources := p.sources(r)
	present := or(xslices.Map(sources, func(at *place) *formula {
		if len(at.path) > 0 && at.path[len(at.path)-1].IsItem() && !r.path[len(r.path)-1].IsItem() {
			return at.parent.present // a list that becomes its item is taken to have one
		}
		return at.present
	})...)
	n := p.nodeOf(r)
	switch {
	case !r.next || len(r.path) == 0 || n == nil:
	case p.Next.DefaultAt(r.path) != nil:
		return p.holdsObject(r.parent())
	case sources == nil && p.isDefaultedAbove(r):
		return and(p.present(r.parent()), p.opaque("the default has", r.stored, r.path))
	}
	return present
}

// isDefaultedAbove is true inside a new block that has a default.
func (p *problem) isDefaultedAbove(r reference) bool {
	for r = r.parent(); len(r.path) > 0 && p.sources(r) == nil; r = r.parent() {
		if n := p.nodeOf(r); n != nil && n.Props.Default != nil {
			return true
		}
	}
	return false
}

// isSet is true for a value that is there and not null.
func (p *problem) isSet(r reference) *formula {
	return and(p.present(r), not(p.is(p.valueOf(r), null)))
}

func (p *problem) holdsObject(r reference) *formula {
	if p.Sources != nil { // a step may make the object from something else
		return p.isSet(r)
	}
	return and(p.present(r), p.is(p.valueOf(r), object))
}
