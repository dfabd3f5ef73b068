package migration

import (
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

func (s *sequence) applyMove(e edit) error {
	from, to := e.from[0], e.to[0]
	list, newList := listsOf(route{from, to})
	switch {
	case sameNames(from, to):
		return invalidf("%s moves to itself; remove the rule", s.text(e, from))
	case list != nil && s.joinsItems(list, newList):
		return s.moveItems(e, list, newList)
	case list != nil && s.old.At(from) != nil && s.joinsLists(route{from, to}):
		return invalidRule{s.checkRoute(route{from, to})}
	case schemaAt(s.old, from) == nil && s.hasMoved(from, to):
		return nil
	case schemaAt(s.old, from) == nil:
		return s.noSource(e, from)
	case !s.targetOf(to).arrives:
		return s.noTarget(e, to)
	}
	if err := s.checkArrival(from, schemaAt(s.old, from), to); err != nil {
		return err
	}
	s.warnOfLaterItems(route{from, to})
	return s.moveValue(e, true)
}

// checkArrival refuses a value that the newer version would only stash.
func (s *sequence) checkArrival(from fieldpath.Path, value *schema.Node, to fieldpath.Path) error {
	target := s.targetOf(to)
	if target.node != nil && relate(value.Item(), target.node.Item()) == unrelated {
		return invalidRule{cannotBecome(from.Names(), value, target.path, target.node)}
	}
	return nil
}

// joinsItems is true if a list is gone, or has moved, and the other one takes its items.
func (s *sequence) joinsItems(list, newList fieldpath.Path) bool {
	isGone := s.old.At(list).IsList() && s.next.At(list) == nil
	return isGone && s.old.At(newList) == nil && s.targetSchema(newList).IsList() || s.hasMoved(list, newList)
}

// moveItems takes a move between the items of two lists as that of the list, and then one in its items.
func (s *sequence) moveItems(e edit, list, newList fieldpath.Path) error {
	inner := moveEdit(e.rule, newList.With(e.from[0][len(list):]...), e.to[0])
	if s.old.At(list) != nil {
		if s.old.At(e.from[0]) == nil {
			return s.noSource(e, e.from[0])
		}
		if err := s.before(inner, func() error { return s.moveValue(moveEdit(e.rule, list, newList), true) }); err != nil {
			return err
		}
	}
	s.followList(list, newList)
	if sameNames(inner.from[0], inner.to[0]) {
		return nil
	}
	return s.applyMove(inner)
}

// followList lets later moves take a value out of a list by its older name, and so from its first item.
func (s *sequence) followList(list, newList fieldpath.Path) {
	for _, e := range s.later {
		for i, from := range e.from {
			if isWithin(from.Names(), list.Names()) && e.moves && !isWithin(e.to[0].Names(), newList.Names()) {
				e.from[i] = newList.Item(0).With(from.Names()[len(list.Names()):]...)
			}
		}
	}
}

// hasMoved is true for a list's own rule, after a rule for its items has moved it.
func (s *sequence) hasMoved(list, newList fieldpath.Path) bool {
	return slices.ContainsFunc(s.moves, route{list, newList}.equal) && s.old.At(list) == nil && s.old.At(newList).IsList()
}

// before applies something with an edit yet to come.
func (s *sequence) before(e edit, apply func() error) error {
	later := s.later
	s.later = append([]edit{e}, later...)
	defer func() { s.later = later }()
	return apply()
}

// moveValue moves a field, where either path may be in schemaless content.
func (s *sequence) moveValue(e edit, isWritten bool) error {
	from, to := e.from[0], e.to[0]
	if content := contentOf(s.old, from); content != nil {
		return s.extract(e, content)
	}
	if content := s.contentFor(to); content != nil {
		return s.embed(e, content)
	}
	next, err := s.afterMove(from.Names(), to)
	if err != nil {
		return err
	}
	rule := &config.Rule{Move: &config.Move{From: from.String(), To: to.String()}}
	err = s.planVia(next, fmt.Sprint("move ", from.Names(), " ", to.Names()), rule, isWritten)
	if err != nil && !isWritten && s.old.At(to) != nil { // that error would name a field that the rule does not
		return invalidf("the older version has %s too (%s), and the result (%s) cannot merge with it; move it away first",
			to, s.old.At(to).Describe(), s.old.At(from).Describe())
	}
	return err
}

// afterMove returns the schema that a move leaves.
func (s *sequence) afterMove(from, written fieldpath.Path) (*schema.Node, error) {
	next, to := s.old, written.Names()
	routes := append([]route{{from, to}}, s.references(from, to)...)
	for _, r := range routes {
		// A list's later items keep the field.
		if !entersList(s.old, r.from, sharedNames(r.from, r.to)) {
			next = next.With(r.from, nil)
		}
	}
	for i, r := range routes {
		field, existing := *s.old.At(r.from), s.old.At(r.to)
		if existing != nil && !isWithin(r.from, r.to) && relate(existing.Item(), field.Item()) != unrelated {
			field = *existing
		}
		if i > 0 {
			field.Populates = lastName(to)
		} else {
			field.Populates = ""
		}
		var err error
		next, err = withField(next, r.to, &field)
		if err != nil {
			return nil, err
		}
	}
	return next, nil
}

// references returns the routes of a value's reference and selector, which get the names that they have in the end.
func (s *sequence) references(from, to fieldpath.Path) []route {
	routes := s.referenceRoutes(route{from, s.targetOf(to).path})
	for i, r := range routes {
		routes[i].to = parentOf(to).Child(lastName(r.to))
	}
	return slices.DeleteFunc(routes, route.staysPut)
}

// withField is With, and makes the blocks on the way.
func withField(root *schema.Node, path fieldpath.Path, field *schema.Node) (*schema.Node, error) {
	for end := 1; end < len(path); end++ {
		block := root.At(path[:end])
		switch _, block = block.Enter(nil); {
		case path[end].Kind != fieldpath.Field && !block.IsMap():
			return nil, invalidf("%s is no map here, so it has no values", path[:end])
		case block == nil:
			root = root.With(path[:end], schema.FromShape(emptyBlock))
		case path[end].Kind == fieldpath.Field && (!block.IsObject() || block.IsMap()):
			return nil, invalidf("%s is %s here, and has no fields; move it away first", path[:end], block.Describe())
		}
	}
	return root.With(path, field), nil
}
