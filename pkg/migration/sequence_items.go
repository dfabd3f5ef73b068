package migration

import (
	"slices"

	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// betweenLists applies a rule from every item of one list to those of another, or between the values of two maps.
func (s *sequence) betweenLists(e edit) (isBetween bool, err error) {
	r := route{e.from[0], e.to[0]}
	switch list, newList := listsOf(r); {
	case list != nil && s.joinsItems(list, newList):
		return true, s.moveItems(e, list, newList)
	case e.moves && s.old.At(r.from) != nil && s.joinsLists(r):
		return true, invalidRule{s.checkRoute(r)}
	}
	return false, nil
}

// joinsItems is true if a list is gone, or has moved, and the other one takes its items.
func (s *sequence) joinsItems(list, newList fieldpath.Path) bool {
	isGone := s.next.At(list) == nil && s.old.At(newList) == nil
	return isGone && haveItems(s.old.At(list), s.targetSchema(newList)) || s.hasMoved(list, newList)
}

// moveItems takes a rule between the items of two lists as a move of the list, and then a rule in its items.
func (s *sequence) moveItems(e edit, list, newList fieldpath.Path) error {
	inner := e
	inner.from = xslices.Map(e.from, func(from fieldpath.Path) fieldpath.Path {
		if !isWithin(from, list) {
			return from
		}
		return newList.With(from[len(list):]...)
	})
	if s.old.At(list) != nil {
		for _, from := range e.from {
			if schemaAt(s.old, from) == nil {
				return s.noSource(e, from)
			}
		}
		if err := s.before(inner, func() error { return s.moveValue(moveEdit(e.rule, list, newList), true) }); err != nil {
			return err
		}
	}
	s.followList(list, newList)
	if e.moves && sameNames(inner.from[0], inner.to[0]) {
		return nil
	}
	return s.applyEdit(inner)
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
	moved := s.old.At(newList)
	return slices.ContainsFunc(s.moves, route{list, newList}.equal) && s.old.At(list) == nil &&
		(moved.IsList() || moved.IsMap())
}

// throughEndingLists writes [0] for each list that a value leaves, and that is no list in the newer version.
// The schemas in between still have it, so their planners could not tell.
func (s *sequence) throughEndingLists(r route) fieldpath.Path {
	from, shared := slices.Clone(r.from), sharedNames(r.from.Names(), r.to.Names())
	for i, segment := range from {
		isLeft := segment.Kind == fieldpath.AnyIndex && len(from[:i].Names()) > shared
		if isLeft && !s.next.At(s.targetOf(from[:i]).path).IsList() {
			from[i].Kind = fieldpath.Index
		}
	}
	return from
}
