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
	if sameNames(from, to) {
		return invalidf("%s moves to itself; remove the rule", s.text(e, from))
	}
	if isBetween, err := s.betweenLists(e); isBetween {
		return err
	}
	switch {
	case schemaAt(s.old, from) == nil && s.hasMoved(from, to):
		return nil
	case schemaAt(s.old, from) == nil:
		return s.noSource(e, from)
	case !s.targetOf(to).arrives:
		return s.noTarget(e, to)
	case s.takesMergedAway(from):
		return invalidRule{movesOnToo(from.Names())}
	}
	if err := s.checkArrival(from, schemaAt(s.old, from), to); err != nil {
		return err
	}
	s.warnOfLaterItems(route{from, to})
	return s.moveValue(e, true)
}

// takesMergedAway is true if a move would leave empty a field of the newer version that an earlier rule was to fill.
func (s *sequence) takesMergedAway(from fieldpath.Path) bool {
	isRefilled := slices.ContainsFunc(s.later, func(e edit) bool { return anyOverlap(e.to, []fieldpath.Path{from}) })
	return s.mergedInto[from.Names().String()] && s.next.At(from) != nil && !isRefilled
}

// checkArrival refuses a value that the newer version would only stash.
func (s *sequence) checkArrival(from fieldpath.Path, value *schema.Node, to fieldpath.Path) error {
	target := s.targetOf(to)
	if target.node != nil && relate(value.Item(), target.node.Item()) == unrelated {
		return invalidRule{cannotBecome(from.Names(), value, target.path, target.node)}
	}
	return nil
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
	if content := s.contentFor(from, to); content != nil {
		return s.embed(e, content)
	}
	if s.mergesByField(from, to) {
		return s.moveFields(e, isWritten)
	}
	if isWithin(from, initPath) == isWithin(to, initPath) {
		from = s.throughEndingLists(route{from, to})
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

// mergesByField is true where earlier rules have begun the block that this one moves to, so that it lacks fields.
func (s *sequence) mergesByField(from, to fieldpath.Path) bool {
	source, begun := s.old.At(from), s.old.At(to)
	isBlock := func(n *schema.Node) bool { return n.IsObject() && n.Others == nil }
	return isBlock(source) && isBlock(begun) && !overlap(from, to) && !begun.Covers(source)
}

func (s *sequence) moveFields(e edit, isWritten bool) error {
	for _, name := range s.old.At(e.from[0]).Names() {
		field := moveEdit(e.rule, e.from[0].Child(name), e.to[0].Child(name))
		if s.old.At(field.from[0]) == nil {
			continue // a reference that has followed its value
		}
		if err := s.moveValue(field, isWritten); err != nil {
			return err
		}
	}
	return nil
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
