package validation

import (
	"cmp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Convert returns a copy of an object in a conversion's target version.
type Convert func(*jsontree.Node) (*jsontree.Node, error)

// Pinned is an object with the defaults written out that the target version would not give it.
type Pinned struct {
	// Object still has its own version, and Converted the target's.
	Object, Converted *jsontree.Node
	// Pins are warnings, at the paths of that version.
	Pins []Problem
	// Differences are what no default of that version can put right, at the paths of the target.
	Differences []Problem
}

// PinDefaults keeps what an object means. The API server gives it the defaults of
// its own version before it converts it, and the result would get the target's instead.
func (c Conversion) PinDefaults(object, converted *jsontree.Node, convert Convert) (Pinned, error) {
	p := Pinned{Object: object}
	defaulted, unpinned := withDefaults(c.From, object)
	meant, err := converted, error(nil)
	if len(unpinned) > 0 {
		meant, err = convert(defaulted)
	}
	// A pin can make a block, which then gets its fields' defaults in place of its own. So this repeats.
	for err == nil {
		actual, _ := withDefaults(c.To, converted)
		differing, pinned := c.differences(meant, actual), len(p.Pins)
		unpinned = slices.DeleteFunc(unpinned, func(s setting) bool {
			paths := c.Follow(s.path)
			at := slices.IndexFunc(paths, func(to fieldpath.Path) bool {
				return overlapsAny(to, differing) && to.In(meant) != nil && (to.In(converted) == nil || c.isRuled(s.path))
			})
			if at >= 0 {
				p.Object = p.Object.Clone()
				set(p.Object, s.path, s.value)
				p.Pins = append(p.Pins, c.pin(s, paths[at], actual))
			}
			return at >= 0
		})
		if len(p.Pins) == pinned {
			p.Converted, p.Differences = converted, c.describe(differing, meant, converted, actual)
			break
		}
		converted, err = convert(p.Object)
	}
	return p, err
}

func (c Conversion) pin(s setting, to fieldpath.Path, actual *jsontree.Node) Problem {
	if c.TripOf(s.path).Computed {
		return problemf(finding.DefaultDiffers, s.path, "unset, it is %s in %s, so %s is computed from that",
			s.value, c.From.Name, to).asWarning()
	}
	return problemf(finding.DefaultDiffers, s.path, "unset, it is %s in %s and %s in %s, so the first is written out",
		s.value, c.From.Name, show(to.In(actual)), c.To.Name).asWarning()
}

// isRuled reports whether a rule reads a field, or fills it in. Its result is then there without the default too.
func (c Conversion) isRuled(path fieldpath.Path) bool {
	trip := c.TripOf(path)
	return trip.IsInput() || trip.Filled
}

// CompareDefaults says where an object would change its meaning, with those pins that a copy of it has.
func (c Conversion) CompareDefaults(object, pinned *jsontree.Node, convert Convert) ([]Problem, error) {
	defaulted, _ := withDefaults(c.From, object)
	meant, errMeant := convert(defaulted)
	converted, err := convert(pinned)
	if err := cmp.Or(err, errMeant); err != nil {
		return nil, err
	}
	actual, _ := withDefaults(c.To, converted)
	return c.describe(c.differences(meant, actual), meant, converted, actual), nil
}

func (c Conversion) describe(paths []fieldpath.Path, meant, converted, actual *jsontree.Node) (problems []Problem) {
	for _, path := range paths {
		before, after := path.In(meant), path.In(actual)
		switch {
		case before == nil && !c.hadField(path):
			problems = append(problems, problemf(finding.DefaultDiffers, path, "%s has no such field, and %s gives it "+
				"the default %s; set it if you mean another value", c.From.Name, c.To.Name, after).asWarning())
		case path.In(converted) != nil:
			problems = append(problems, problemf(finding.DefaultDiffers, path, "with the defaults of %s it is %s, "+
				"and in %s it would be %s; keep only the value that you mean",
				c.From.Name, show(before), c.To.Name, after))
		default:
			problems = append(problems, problemf(finding.DefaultDiffers, path,
				"it is %s in %s, and would be %s in %s; write the value that you mean",
				show(before), c.From.Name, show(after), c.To.Name))
		}
	}
	return problems
}

// translatesPolicies is true of a policy field that only the target has. The plan allows for both defaults.
func (c Conversion) translatesPolicies(path fieldpath.Path) bool {
	spec := c.From.Schema.Field("spec")
	return len(path) > 1 && strings.HasPrefix(path.String(), "spec.managementPolic") &&
		spec.Field(path[1].Name) == nil &&
		cmp.Or(spec.Field("managementPolicy"), spec.Field("managementPolicies")) != nil
}

// isFullControl is true of the policies that a managed resource has without any.
func isFullControl(path fieldpath.Path, value *jsontree.Node) bool {
	return path.String() == "spec.managementPolicies" && value.Canonical() == `["*"]`
}

// hadField reports whether the first version has a field that leads to a path.
func (c Conversion) hadField(path fieldpath.Path) bool {
	isThere := func(p fieldpath.Path) bool { return c.From.Schema.Exactly(p) != nil }
	return slices.ContainsFunc(c.FollowBack(path), isThere)
}

func show(value *jsontree.Node) string { return cmp.Or(value.Canonical(), "unset") }

func (c Conversion) differences(meant, actual *jsontree.Node) []fieldpath.Path {
	return slices.DeleteFunc(differences(nil, meant, actual), func(path fieldpath.Path) bool {
		before, after := path.In(meant), path.In(actual)
		return c.Blocks != nil && !withinAny(path, c.Blocks) || c.translatesPolicies(path) ||
			(before == nil || after == nil) && isFullControl(path, cmp.Or(before, after))
	})
}
