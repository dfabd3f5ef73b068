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
	for _, to := range e.to {
		if readsBlock(e.rule) && s.old.At(parentOf(to)) == nil {
			return s.noSource(e, parentOf(to))
		}
		if !s.targetOf(to).arrives {
			return s.noTarget(e, to)
		}
	}
	return nil
}

// computeInOneBlock moves the sources to one block, and the results from there to their places.
func (s *sequence) computeInOneBlock(e edit) error {
	block := s.blockOf(e)
	local := edit{rule: e.rule, from: slices.Clone(e.from), to: slices.Clone(e.to)}
	for i, from := range e.from {
		if sameNames(parentOf(from), block) {
			continue
		}
		if e.is("copy") {
			return invalidf("%s is in a list or in schemaless content, and its copy is not; move it out first", from)
		}
		local.from[i] = s.freeField(block, lastName(from))
		if err := s.moveValue(moveEdit(e.rule, from, local.from[i]), false); err != nil {
			return err
		}
	}
	var onward []edit
	for i, to := range e.to {
		isReplaced := !e.is("copy") && slices.ContainsFunc(local.from, func(from fieldpath.Path) bool {
			return sameNames(from, to)
		})
		switch {
		case sameNames(parentOf(to), block) && (isReplaced || s.old.At(to) == nil):
		case readsBlock(e.rule):
			return invalidf("up replaces %s, so down needs an expression for it too", to)
		case e.is("copy") && sameNames(e.from[0], to):
			return invalidf("%s is copied to itself; remove the rule", to)
		default:
			local.to[i] = s.freeField(block, lastName(to), local.to...)
			onward = append(onward, moveEdit(e.rule, local.to[i], to))
		}
	}
	later := s.later
	defer func() { s.later = later }()
	s.later = slices.Concat(onward, later)
	s.noteComputed(e)
	err := s.compute(local)
	for i := 0; err == nil && i < len(onward); i++ {
		s.later = s.later[1:]
		err = s.moveValue(onward[i], false)
	}
	return err
}

// blockOf returns the first source's block, unless that is schemaless, or in a list that the other fields are not in.
func (s *sequence) blockOf(e edit) fieldpath.Path {
	paths := xslices.Map(slices.Concat(e.from, e.to), fieldpath.Path.Names)
	first, shared := paths[0], len(paths[0])
	for _, path := range paths {
		shared = min(shared, sharedNames(first, path))
	}
	end := len(first) - 1
	for ; end > 1; end-- {
		_, block := s.old.At(first[:end]).Enter(nil)
		if !block.IsObject() || block.IsMap() || contentOf(s.old, first[:end+1]) != nil {
			continue
		}
		own := min(shared, end)
		if !entersList(s.old, first[:end+1], own) && !slices.Contains(first[own:end], fieldpath.EveryKey) {
			break
		}
	}
	return first[:end]
}

// freeField returns a field of the block that neither version has, with that name if it can.
func (s *sequence) freeField(block fieldpath.Path, name string, taken ...fieldpath.Path) fieldpath.Path {
	field := block.Child(name)
	isField := func(other fieldpath.Path) bool { return sameNames(other, field) }
	for i := 2; s.old.At(field) != nil || slices.ContainsFunc(taken, isField); i++ {
		field = block.Child(fmt.Sprint(name, i))
	}
	return field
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
		if err := s.checkArrival(slices.Concat(e.from, e.to)[0], result, e.to[i]); err != nil {
			return err
		}
		next = next.With(in.Child(name), result)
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
	for _, path := range e.from {
		from = append(from, fmt.Sprintf("%s (%s)", path, s.old.At(path).Describe()))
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
