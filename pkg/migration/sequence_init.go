package migration

import (
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// leaveInit merges into forProvider the fields that later rules take, if all that they become leaves initProvider.
// upjet merges the older values, so that must come first: "0s" wins over initProvider, and 0 would not.
func (s *sequence) leaveInit() {
	next := s.old
	for _, e := range s.later {
		for _, from := range e.from {
			from = s.wholeOf(e, from)
			if !s.isShort(e) || !s.canLeave(from) || next.At(from) == nil {
				continue
			}
			block := parentOf(from.Names())
			next = next.With(from, nil)
			for _, name := range s.old.At(block).Item().UnitOf(lastName(from)).References {
				if s.next.At(block.Child(name)) == nil && s.canMerge(block.Child(name)) {
					next = next.With(block.Child(name), nil)
				}
			}
			s.renamed[block.String()] = s.renamed[block.String()] || len(next.At(block).Item().Fields) == 0
		}
	}
	if next != s.old {
		_ = s.planVia(next, "leave initProvider", nil, true) // only a rule can fail
	}
}

// wholeOf returns what must leave with a rule's source: the list that the rule moves, or the content that it is in.
func (s *sequence) wholeOf(e edit, from fieldpath.Path) fieldpath.Path {
	if len(e.to) > 0 {
		if list, newList := listsOf(route{from, e.to[0]}); list != nil && s.joinsItems(list, newList) {
			return list
		}
	}
	if content := contentOf(s.old, from); content != nil {
		return content
	}
	return from
}

func (s *sequence) canLeave(path fieldpath.Path) bool {
	if !isWithin(path, initPath) || s.old.At(path) == nil || path[len(path)-1].Kind != fieldpath.Field {
		return false
	}
	target := s.targetOf(path)
	return target.arrives && !target.inInit && s.canMerge(path)
}

func (s *sequence) canMerge(path fieldpath.Path) bool {
	return s.old.At(inForProvider(path)).Covers(s.old.At(path))
}
