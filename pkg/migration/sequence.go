package migration

import (
	"cmp"
	"errors"
	"slices"

	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// sequence applies rules one at a time. Each changes the planner's older schema and
// adds a Via. The planner then plans the way from the last of those schemas.
type sequence struct {
	*planner
	// later are the edits that have yet to be applied.
	later []edit
	// dropped are the drop rules that a Via has used.
	dropped []*config.Rule
}

// edit is a rule in one block, with its paths in full.
type edit struct {
	rule     *config.Rule
	from, to []fieldpath.Path
	// moves says that the value stays as it is.
	moves bool
	// written has the rule's own sources, where those in from are their places in the step's block.
	written []fieldpath.Path
}

func (e edit) is(step string) bool { return e.rule.Step != nil && e.rule.Step.Name == step }

func (e edit) sources() []fieldpath.Path {
	if e.written != nil {
		return e.written
	}
	return e.from
}

func moveEdit(rule *config.Rule, from, to fieldpath.Path) edit {
	return edit{rule: rule, from: []fieldpath.Path{from}, to: []fieldpath.Path{to}, moves: true}
}

func newSequence(p *planner) *sequence {
	return &sequence{planner: newPlanner(p.given[0], p.given[1], p.rules)}
}

// apply takes the rules that it is done with from the planner's.
func (s *sequence) apply(rules []*config.Rule) {
	edits := map[*config.Rule][]edit{}
	for _, rule := range rules {
		edits[rule], s.outcomes[rule] = s.editsOf(rule)
		s.later = append(s.later, edits[rule]...)
	}
	for _, rule := range rules {
		if rule.Map != nil && !s.precedesOthers(edits[rule]) {
			s.later = s.later[len(edits[rule]):]
			delete(s.outcomes, rule)
			continue
		}
		s.leaveInit()
		var outcomes []error
		for _, e := range edits[rule] {
			s.later = s.later[1:]
			old, vias := s.old, s.vias
			err := s.applyEdit(e)
			if err != nil {
				s.old, s.vias = old, vias // or the next rule's error would name what this one left half done
			}
			outcomes = append(outcomes, err)
		}
		s.outcomes[rule] = cmp.Or(s.outcomes[rule], outcomeOf(outcomes))
		s.rules = xslices.Filter(s.rules, func(other *config.Rule) bool { return other != rule })
	}
}

func (s *sequence) editsOf(rule *config.Rule) ([]edit, error) {
	from, to := pathsOf(rule)
	all := xslices.Map(slices.Concat(from, to), s.roots.expand)
	edits := make([]edit, len(all[0]))
	for i := range edits {
		var paths []fieldpath.Path
		for _, places := range all {
			if len(places) != len(edits) {
				return nil, invalidf("start both of %s and %s with spec. or status., or neither",
					slices.Concat(from, to)[0], slices.Concat(from, to)[len(paths)])
			}
			paths = append(paths, places[i])
		}
		edits[i] = edit{rule: rule, from: paths[:len(from)], to: paths[len(from):], moves: rule.Move != nil}
	}
	return edits, nil
}

func (s *sequence) applyEdit(e edit) error {
	for _, path := range slices.Concat(e.from, e.to) {
		switch first := slices.Concat(e.from, e.to)[0]; {
		case path[0] != first[0]:
			return invalidf("%s and %s are written separately, so nothing can move between them; use a drop",
				first[0].Name, path[0].Name)
		case e.rule.Step != nil && path[len(path)-1].Kind != fieldpath.Field:
			return invalidf("the rule takes fields, and %s is none; use a cel rule on the whole list or map", path)
		case e.rule.Map == nil && path[len(path)-1].Kind != fieldpath.Field:
			return invalidf("the rule joins fields; take the last * off %s", path)
		}
	}
	switch {
	case e.rule.Move != nil:
		return s.applyMove(e)
	case e.rule.Map != nil:
		return s.applyMap(e)
	}
	return s.applyStep(e)
}

// errSkipped is the outcome in a block that a rule is not meant for.
var errSkipped = errors.New("the rule does not apply here")

// missingSource is the outcome in a block that lacks a rule's field. Any other says more.
type missingSource struct{ error }

// outcomeOf returns a rule's outcome from those in each block.
func outcomeOf(outcomes []error) error {
	isInvalid := func(err error) bool { _, is := errors.AsType[invalidRule](err); return is }
	isMissing := func(err error) bool { _, is := errors.AsType[missingSource](err); return is }
	if invalid := xslices.Find(outcomes, isInvalid); invalid != nil || slices.Contains(outcomes, nil) {
		return invalid
	}
	outcomes = slices.DeleteFunc(outcomes, func(err error) bool { return errors.Is(err, errSkipped) })
	return cmp.Or(xslices.Find(outcomes, func(err error) bool { return !isMissing(err) }), cmp.Or(outcomes...))
}

// text spells a path of an edit as its rule does.
func (s *sequence) text(e edit, path fieldpath.Path) string {
	if s.isShort(e) {
		path = s.roots.shorten(path)
	}
	return path.String()
}

func (s *sequence) isShort(e edit) bool {
	from, to := pathsOf(e.rule)
	return len(s.roots.expand(slices.Concat(from, to)[0])) > 1
}

func (s *sequence) noSource(e edit, path fieldpath.Path) error {
	version := "the older version"
	if s.vias != nil {
		version += ", after the rules before this one,"
	}
	return missingSource{s.roots.unknownPath(version, s.text(e, path), s.old)}
}

func (s *sequence) noTarget(e edit, path fieldpath.Path) error {
	return s.roots.unknownPath("the newer version", s.text(e, path), s.next)
}

// finish plans the rest of the hop, if the sequence has changed anything.
func (s *sequence) finish() (*planner, error) {
	if s.vias == nil {
		return s.planner, nil
	}
	earlier, moves := s.changes, s.moves
	s.changes = nil
	err := s.plan()
	last := s.changes
	s.changes = earlier
	s.report(last, moves)
	for _, rule := range s.dropped {
		s.outcomes[rule] = nil
	}
	return s.planner, err
}
