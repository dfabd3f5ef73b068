package migration

import (
	"cmp"
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/support/words"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// surveyed is a field of spec that is lost, or that one may have become.
type surveyed struct {
	place
	node *schema.Node
	// parent is the field around it. home is the nearest such field that both versions have.
	parent, home *surveyed
	children     []*surveyed
	// order is its position among all fields, so fields that are near each other have near numbers.
	order int
	// isNew says that only the newer version has it. isRetyped says that the other version uses its name otherwise.
	isNew, isRetyped bool
	// before is the older schema of a field that both versions have.
	before *schema.Node
	// value is set for a reference that is lost with its value. references are a value's.
	value       *surveyed
	references  []string
	isReference bool

	name, text, members words.Set
	rivalry
}

// fieldSurvey has the fields of two specs, with an index of their words.
type fieldSurvey struct {
	root pair
	// sources are the lost fields and all in them. targets are all that the newer version has.
	sources, targets []*surveyed
	// lost and shared have the fields that [compare] lists, by their step paths.
	lost, shared map[string]*surveyed
	byWord       map[string][]*surveyed
}

func surveyFields(pairs []pair) *fieldSurvey {
	s := &fieldSurvey{
		root: pairs[0], lost: map[string]*surveyed{}, shared: map[string]*surveyed{}, byWord: map[string][]*surveyed{},
	}
	blocks := map[*surveyed]pair{}
	for _, each := range pairs {
		if !each.isInSpec() {
			continue
		}
		path := each.stepPath
		for path[len(path)-1].Kind != fieldpath.Field {
			path = parentOf(path)
		}
		if s.shared[path.String()] == nil {
			s.addPair(each)
		}
		if each.relation == sameBlock {
			s.shared[each.stepPath.String()] = s.shared[path.String()]
			blocks[s.shared[path.String()]] = each
		}
	}
	s.index(blocks)
	return s
}

func (s *fieldSurvey) addPair(each pair) {
	parent := s.shared[parentOf(each.stepPath).String()]
	field := surveyed{place: each.place, parent: parent, home: parent, isRetyped: each.relation == unrelated}
	if each.isLost() {
		field.node = each.old
		s.lost[each.stepPath.String()] = s.add(field, &s.sources)
	}
	field.node, field.isNew = each.next, each.old == nil || field.isRetyped
	switch {
	case field.isNew:
		s.add(field, &s.targets)
	case each.next != nil:
		field.before = each.old
		s.shared[each.stepPath.String()] = s.add(field, &s.targets)
	}
}

// add files a field, and all that is in one that only one version has.
func (s *fieldSurvey) add(field surveyed, list *[]*surveyed) *surveyed {
	field.order = len(s.sources) + len(s.targets)
	field.name = words.Of(lastName(spelled(field.stepPath)))
	field.text = words.Of(field.node.Props.Description).Telling()
	*list = append(*list, &field)
	inside, block := field.node.EnterAll(nil)
	for _, name := range block.Names() {
		field.members = append(field.members, words.Of(name)...)
		if field.before != nil {
			continue
		}
		at := inside.Child(name)
		child := s.add(surveyed{
			place: place{field.oldPath.With(at...), field.newPath.With(at...), field.stepPath.With(at...)},
			node:  block.Field(name), parent: &field, home: field.home, isNew: field.isNew, isRetyped: field.isRetyped,
		}, list)
		field.children = append(field.children, child)
	}
	field.members = field.members.With(nil)
	return &field
}

// index joins references to their values, and files the targets under their words.
func (s *fieldSurvey) index(blocks map[*surveyed]pair) {
	for _, lost := range s.lost {
		name := lastName(lost.stepPath)
		if value := blocks[lost.parent].old.ValueOf(name); value != name {
			lost.isReference, lost.value = true, s.lost[parentOf(lost.stepPath).Child(value).String()]
		}
	}
	s.sources = slices.DeleteFunc(s.sources, func(source *surveyed) bool {
		return source.value != nil || source.parent != nil && source.parent.value != nil
	})
	byPath := map[string]*surveyed{}
	for _, target := range s.targets {
		byPath[target.stepPath.String()] = target
	}
	for _, target := range s.targets {
		if name := lastName(target.stepPath); target.parent != nil {
			value := target.parent.node.Element().ValueOf(name)
			target.isReference = value != name || target.parent.isReference
			if owner := byPath[parentOf(target.stepPath).Child(value).String()]; value != name && owner != nil {
				owner.references = append(owner.references, name)
			}
		}
		for _, word := range target.name.With(target.text).With(target.members) {
			s.byWord[word] = append(s.byWord[word], target)
		}
	}
}

// candidates are the nearest targets with each word of a field's name, and with its rarest other words. There are
// few of them, so that the time does not grow with the square of the fields.
func (s *fieldSurvey) candidates(source *surveyed) (found []*surveyed) {
	const rarest, nearby = 6, 16
	others := xslices.Filter(source.text.With(source.members), func(word string) bool { return s.byWord[word] != nil })
	slices.SortStableFunc(others, func(a, b string) int { return cmp.Compare(len(s.byWord[a]), len(s.byWord[b])) })
	byOrder := func(a, b *surveyed) int { return cmp.Compare(a.order, b.order) }
	for _, word := range slices.Concat(source.name, others[:min(rarest, len(others))]) {
		all := s.byWord[word]
		at, _ := slices.BinarySearchFunc(all, source, byOrder)
		found = append(found, all[max(0, at-nearby):min(len(all), at+nearby)]...)
	}
	slices.SortFunc(found, byOrder)
	return slices.DeleteFunc(slices.Compact(found), func(target *surveyed) bool {
		// A field that was there before can only take over from one beside it or further out.
		isAway := !target.isNew && !target.stepPath.StartsWith(source.home.pathOrNil())
		return isAway || target == source.home || target.isReference != source.isReference ||
			isWithin(source.stepPath, forPath) && isWithin(target.stepPath, initPath)
	})
}

func (f *surveyed) pathOrNil() fieldpath.Path {
	if f == nil {
		return nil
	}
	return f.stepPath
}
