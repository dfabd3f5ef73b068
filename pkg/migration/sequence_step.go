package migration

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
	"github.com/convgen/convgen/pkg/conversion"
)

var emptyBlock = &shape.Shape{Type: shape.Object}

// applyStep plans a rule that computes fields.
func (s *sequence) applyStep(e edit) error {
	if e.is("default") {
		return s.applyDefault(e)
	}
	if len(e.from) > 0 && len(e.to) > 0 {
		if isBetween, err := s.betweenLists(e); isBetween {
			return err
		}
	}
	if err := s.checkFields(e); err != nil {
		return err
	}
	if e.from == nil && isWithin(e.to[0], initPath) && !s.targetOf(e.to[0]).inInit {
		return errSkipped // the rule in forProvider gives the results
	}
	return s.computeInOneBlock(e)
}

func (s *sequence) checkFields(e edit) error {
	for _, from := range e.from {
		if schemaAt(s.old, from) == nil {
			return s.noSource(e, from)
		}
	}
	for _, paths := range [][]fieldpath.Path{e.from, e.to} {
		for i, path := range paths {
			if at := slices.IndexFunc(paths[:i], func(other fieldpath.Path) bool { return overlap(path, other) }); at >= 0 {
				return invalidf("%s and %s overlap; name separate fields", paths[at], path)
			}
		}
	}
	for _, to := range e.to {
		if readsBlock(e.rule) && s.old.At(parentOf(to)) == nil {
			return s.noSource(e, parentOf(to))
		}
		if !s.targetOf(to).arrives {
			return s.noTarget(e, to)
		}
		for _, from := range e.from {
			s.warnOfLaterItems(route{from, to})
		}
	}
	return nil
}

// compute adds the Via of a step whose fields are in one block.
func (s *sequence) compute(e edit) error {
	in, block := s.old.Resolve(parentOf(slices.Concat(e.from, e.to)[0]))
	in, block = block.Enter(in)
	from, to := xslices.Map(e.from, lastName), xslices.Map(e.to, lastName)
	planned, err := stepOf(e.rule.Step, conversion.Fields{In: in.String(), From: from, To: to})
	if err != nil {
		return invalidRule{err}
	}
	targets := xslices.Map(e.to, func(to fieldpath.Path) *schema.Node { return s.targetOf(to).node })
	if planned.Union != nil {
		planned.Union.Keys = keysOf(s.old.At(e.from[0]), targets[0])
	}
	rule, before := step.RuleOf(planned), block.Shape()
	after, err := rule.Gives(before, xslices.Map(targets, (*schema.Node).Shape))
	var up func(*jsontree.Node)
	if err == nil {
		up, err = rule.Up([2]*shape.Shape{before, after})
	}
	if err != nil {
		return invalidf("%s: %w", s.describe(e, targets), err)
	}
	next := s.old
	for _, name := range from {
		if after.Fields[name] == nil {
			next = next.With(in.Child(name), nil)
		}
	}
	for i, name := range to {
		result := s.resultNode(e, i, after.Fields[name], targets[i])
		if err := s.checkArrival(slices.Concat(e.sources(), e.to)[0], result, e.to[i]); err != nil {
			return err
		}
		next = next.With(in.Child(name), result)
	}
	if planned.Pairs != nil && after.Fields[to[0]].Type == shape.List {
		s.noteItemsHave(s.targetOf(e.to[0]).path, planned.Pairs.Key, planned.Pairs.Value)
	}
	next = s.withDefault(e, next, up)
	lists := keyedLists(compare(s.old, next), []string{in.String()})
	s.addVia(next, fmt.Sprint(e.rule.Step.Name, " ", in.Names(), " ", from, to), []conversion.Step{planned}, lists)
	return nil
}

func stepOf(rule *config.Step, fields conversion.Fields) (planned conversion.Step, err error) {
	settings := maps.Clone(rule.Settings)
	settings["in"] = jsontree.NewString(fields.In).Append(nil)
	settings["from"] = jsontree.NewStrings(fields.From).Append(nil)
	settings["to"] = jsontree.NewStrings(fields.To).Append(nil)
	text, err := json.Marshal(map[string]map[string]json.RawMessage{rule.Name: settings})
	if err == nil {
		err = json.Unmarshal(text, &planned)
	}
	return planned, err
}

// describe names a step and the types that it was to join.
func (s *sequence) describe(e edit, targets []*schema.Node) string {
	var from, to []string
	for i, path := range e.from {
		from = append(from, fmt.Sprintf("%s (%s)", e.sources()[i], s.old.At(path).Describe()))
	}
	for i, target := range targets {
		if target != nil {
			to = append(to, fmt.Sprintf("%s (%s)", s.targetOf(e.to[i]).path, target.Describe()))
		}
	}
	text := e.rule.Step.Name
	if from != nil {
		text += " from " + strings.Join(from, ", ")
	}
	if to != nil {
		text += " to " + strings.Join(to, ", ")
	}
	return text
}
