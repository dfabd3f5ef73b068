package migration

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// computeInOneBlock moves the sources to one block, and the results from there to their places.
func (s *sequence) computeInOneBlock(e edit) error {
	block := s.blockOf(e)
	if own := parentOf(slices.Concat(e.from, e.to)[0]); readsBlock(e.rule) && !sameNames(block, own) {
		return invalidf("%s does not declare the fields that up and down name; use path, with all of it as self", own)
	}
	local := edit{rule: e.rule, from: slices.Clone(e.from), to: slices.Clone(e.to), written: e.from}
	for i, from := range e.from {
		if sameNames(parentOf(from), block) {
			continue
		}
		if e.is("copy") {
			return invalidf("%s is in a list or in schemaless content, and its copy is not; move it out first", from)
		}
		local.from[i] = s.freeField(block, lastName(from))
		if e.is("union") && len(e.to) > 1 && lastName(local.from[i]) != lastName(from) {
			return invalidf("the discriminator gets the name of %s, and %s has that name too; "+
				"move the fields to one block first, with the names that it should get", from, block.Child(lastName(from)))
		}
		if err := s.moveValue(moveEdit(e.rule, from, local.from[i]), false); err != nil {
			return cmp.Or(s.checkPlaces(e), err)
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
			name := lastName(to)
			if n := s.old.At(block); n != nil && n.Item().Others != nil {
				name = "convgen.dev/" + name // the block's unknown fields may have any likely name
			}
			local.to[i] = s.freeField(block, name, local.to...)
			onward = append(onward, moveEdit(e.rule, local.to[i], to))
		}
	}
	later := s.later
	defer func() { s.later = later }()
	s.later = slices.Concat(onward, later)
	s.noteComputed(e)
	if err := s.compute(local); err != nil {
		return err
	}
	for _, move := range onward {
		s.later = s.later[1:]
		if err := s.moveValue(move, false); err != nil {
			return cmp.Or(s.checkPlaces(e), err)
		}
	}
	return nil
}

// checkPlaces says why a field cannot get to the step's block or from it, in the paths that the rule has.
func (s *sequence) checkPlaces(e edit) error {
	paths := slices.Concat(e.from, e.to)
	for _, other := range paths[1:] {
		r := route{paths[0], other}
		if s.joinsLists(r) {
			return invalidRule{inDifferentLists(r)}
		}
		if err := (&planner{old: s.old, next: s.old}).checkLists(r); err != nil {
			return invalidRule{err}
		}
	}
	return nil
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
		isElsewhere := func(from fieldpath.Path) bool {
			return !sameNames(parentOf(from), first[:end]) || s.old.At(from) == nil
		}
		if block.Others != nil && slices.ContainsFunc(e.from, isElsewhere) {
			continue // a source that entered it would be one of its unknown fields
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
