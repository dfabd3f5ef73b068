// Package validation says what the API server would make of a manifest, and whether a conversion is to blame.
// A manifest need not be what the API server gets: it can have placeholders, and patches can complete it.
package validation

import (
	"slices"

	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Manifest is an object, with what happens to it on its way to the API server.
type Manifest struct {
	Value *jsontree.Node
	// Patched are the paths that patches write.
	Patched []fieldpath.Path
	// Incomplete says that any field may be added, and Overlaid that any value may be replaced too.
	Incomplete, Overlaid bool
	// Live are the objects that it may be applied to, in its version.
	Live []*jsontree.Node
}

// Problem is a finding that has only a path for its place.
type Problem struct {
	finding.Finding
	At fieldpath.Path
}

func problemf(code finding.Code, at fieldpath.Path, format string, args ...any) Problem {
	return Problem{code.Atf(finding.Place{Path: at.String()}, format, args...), at}
}

func (p Problem) asWarning() Problem { return Problem{p.AsWarning(), p.At} }

// Impossible is the warning for a version whose validator cannot be built.
func Impossible(err error) Problem {
	return problemf(finding.NotValidated, nil, "it cannot be validated: %v; correct the CRD", err).asWarning()
}

// Validate returns what a version would prune or reject, whatever completes the manifest.
func Validate(version *resource.Version, m Manifest) (problems []Problem) {
	for _, v := range violations(version, m) {
		switch {
		case v.filled, v.doubt != "" && (!m.Overlaid || v.doubt != byCompletion):
		case m.Overlaid && (v.doubt != "" || v.err != nil && v.path.In(m.Value).Kind() < jsontree.Array):
			v.doubt = byPatch
			problems = append(problems, v.uncertain(version))
		default:
			problems = append(problems, v.problem(version))
		}
	}
	return problems
}

// Conversion takes objects from one version to another, which may be another kind's.
type Conversion struct {
	From, To *resource.Version
	// Follow returns the paths in To that the value at a path in From can have, and FollowBack the reverse.
	Follow, FollowBack func(fieldpath.Path) []fieldpath.Path
	// TripOf says what the rules do to the value at a path in From.
	TripOf func(fieldpath.Path) step.Trip
	// Blocks, if there are any, are the only ones whose defaults count.
	Blocks []fieldpath.Path
}

// Between returns the conversion between two of a kind's versions.
func Between(api *resource.API, from, to string) (c Conversion, err error) {
	c.Follow = func(path fieldpath.Path) []fieldpath.Path { return api.Follow(path, from, to) }
	c.FollowBack = func(path fieldpath.Path) []fieldpath.Path { return api.Follow(path, to, from) }
	c.TripOf = func(path fieldpath.Path) step.Trip { return api.Trip(path, from, to) }
	c.From, err = api.Version(from)
	if err == nil {
		c.To, err = api.Version(to)
	}
	return c, err
}

// Validate returns what the target would prune or reject, at its paths. What was wrong
// in the same way before is a warning, and so is what may have become wrong.
func (c Conversion) Validate(before, after Manifest) (problems []Problem) {
	found := violations(c.To, after)
	if len(found) == 0 {
		return nil
	}
	earlier, missing := map[string][]violation{}, []fieldpath.Path(nil)
	for _, v := range violations(c.From, before) {
		for _, path := range c.Follow(v.path) {
			earlier[blockOf(path)] = append(earlier[blockOf(path)], v)
			if v.isMissing() {
				missing = append(missing, path)
			}
		}
	}
	var afterCorrection []Problem
	for _, v := range found {
		isOld := slices.ContainsFunc(earlier[blockOf(v.path)], v.repeats)
		// A conversion can make a block that was missing, without its fields, and the reverse.
		isOld = isOld || v.isMissing() && overlapsAny(v.path, missing)
		switch {
		case v.filled, v.doubt != "" && isOld:
		case v.doubt == byCorrection:
			afterCorrection = append(afterCorrection, v.uncertain(c.To))
		case v.doubt != "":
			problems = append(problems, v.uncertain(c.To))
		case isOld:
			problems = append(problems, v.inherited(c.From, c.To))
		default:
			problems = append(problems, v.problem(c.To))
		}
	}
	if slices.ContainsFunc(problems, Problem.IsError) { // the next run can tell
		return problems
	}
	return append(problems, afterCorrection...)
}

// blockOf spells a path alike for a list of one block, its item, and the block alone.
func blockOf(path fieldpath.Path) string {
	if last := len(path) - 1; last >= 0 && path[last].IsItem() && path[last].Index == 0 {
		path = path[:last]
	}
	return path.String()
}
