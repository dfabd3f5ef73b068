package constraint

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// problem is one question. It has only the places that the goal mentions, and those that their facts do.
type problem struct {
	Schemas
	places      map[string]*place
	atoms       map[condition]*atom
	facts       []*formula
	undescribed []*place
	// goalPaths fix the items on the way to the goal.
	goalPaths []fieldpath.Path
	// loops are those that have chosen their list's item, by their text.
	loops map[string]verdict
	// isStating is set once the goal is made.
	isStating bool
	// factsChoose leaves the choice of items to the old rules that ask for one.
	factsChoose bool
}

// place is where the old schema may have a value. A wildcard in its path stands for one item, the same throughout.
type place struct {
	name string
	path fieldpath.Path
	// stored is for oldSelf: the object before an update.
	stored   bool
	node     *schema.Node
	kinds    kinds
	parent   *place
	children []*place
	present  *formula
	atoms    []*atom
	value    sample
	// key is that of the value in a map that has a place.
	key *place
	// isChosen says that the goal has fixed which item this is, and isCorrelated that oldSelf has the same one.
	isChosen, isCorrelated bool
}

func placeName(path fieldpath.Path, stored bool) string {
	if stored {
		return "oldSelf." + path.String()
	}
	return "self." + path.String()
}

func (p *problem) place(path fieldpath.Path, stored bool) *place {
	name := placeName(path, stored)
	if at := p.places[name]; at != nil {
		return at
	}
	at := &place{name: name, path: path, stored: stored, node: p.Old.Kept(path), isCorrelated: true}
	if len(path) > 0 {
		at.parent = p.place(path[:len(path)-1], stored)
		at.parent.children = append(at.parent.children, at)
		at.isChosen = slices.ContainsFunc(p.goalPaths, func(goal fieldpath.Path) bool {
			return len(goal) >= len(path) && slices.Equal(goal[:len(path)], path)
		})
		at.isCorrelated = at.isChosen || at.parent.isCorrelated && path[len(path)-1].Kind == fieldpath.Field
	}
	at.kinds, at.present = kindsOf(at.node), p.atom(condition{test: isPresent, place: at})
	p.places[name], p.undescribed = at, append(p.undescribed, at)
	return at
}

// item returns the place of a list's item or a map's value, or nil.
func (at *place) item(p *problem) *place {
	switch {
	case at.node.IsList():
		return p.place(at.path.With(fieldpath.EveryItem), at.stored)
	case at.node.IsMap():
		return p.place(at.path.With(fieldpath.EveryKey), at.stored)
	}
	return nil
}

// describe adds what the old schema says about a place, once defaults are applied.
func (p *problem) describe(at *place) {
	p.isStating = true
	self := reference{path: at.path, stored: at.stored}
	p.facts = append(p.facts, implies(at.present, p.keywords(self, at.node.Props)))
	for _, rule := range at.node.Props.XValidations {
		p.facts = append(p.facts, p.rule(self, rule))
	}
	if at.parent == nil {
		return
	}
	segment := at.path[len(at.path)-1]
	inside := and(at.parent.present, p.is(at.parent, object))
	if segment.IsItem() {
		inside = and(at.parent.present, p.is(at.parent, list))
	}
	if !isClosed(at.parent.node) {
		inside = and(inside, p.hasSize(at.parent, 1))
	}
	p.facts = append(p.facts, implies(at.present, inside))
	if at.stored && segment.Kind == fieldpath.Field {
		now := reference{path: at.path}
		was, is := p.isSet(self), p.isSet(now)
		whole := and(p.isSet(self.parent()), p.isSet(now.parent()), p.same(at.parent))
		p.facts = append(p.facts, implies(whole, or(and(was, is, p.same(at)), and(not(was), not(is)))))
	}
	if segment.Kind != fieldpath.Field {
		p.facts = append(p.facts, implies(inside, at.present))
	} else if p.Old.DefaultAt(at.path) != nil {
		p.facts = append(p.facts, implies(and(at.parent.present, p.is(at.parent, object)), at.present))
	}
}

// same says that a stored value equals the one that takes its place.
func (p *problem) same(stored *place) *formula { return p.opaque("stays the same", stored.name) }

// computed is a value that an expression makes.
func (p *problem) computed(name string, possible kinds) *place {
	if p.places[name] == nil {
		p.places[name] = &place{name: name, node: schema.Anything, kinds: possible, present: always}
	}
	return p.places[name]
}

// isClosed is true for an object that has only the fields that it declares.
func isClosed(n *schema.Node) bool { return n.IsObject() && n.Others == nil }

var kindsOfType = map[string]kinds{
	"string": text, "integer": whole, "number": number, "boolean": boolean, "object": object, "array": list,
}

func kindsOf(n *schema.Node) kinds {
	if n == nil || n == schema.Anything {
		return anything | null
	}
	allowed := typesOf(n.Props)
	if n.IsNullable() {
		allowed |= null
	}
	return allowed
}

func typesOf(props *Props) kinds {
	if props.XIntOrString {
		return text | whole
	}
	return cmp.Or(kindsOfType[props.Type], anything)
}

func decode(raw []byte) (value any) {
	_ = json.Unmarshal(raw, &value) // null is held as no bytes
	return value
}
