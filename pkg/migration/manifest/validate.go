package manifest

import (
	"slices"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/validation"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// validate reports what the target would prune, reject or default in another way.
func (e *editor) validate(at fieldpath.Path, u *upgrade, patches []patch) {
	c, err := validation.Between(u.API, u.from, u.target)
	if err != nil {
		e.report(at, validation.Impossible(err).Finding)
		return
	}
	var problems []validation.Problem
	if !e.patched { // else its builds are validated
		problems = e.problemsOf(at, c, u, patches)
	}
	if u.from != u.target {
		e.checkPatchedDefaults(c, u, patches)
	}
	e.checkPatchedFields(u, patches)
	for _, p := range problems {
		path := u.originOf(c, p.At)
		if u.isReported(path, p) {
			continue
		}
		if u.isPinned(path) && p.Code == finding.ObjectRejected && p.IsError() {
			p.Finding = finding.DefaultDiffers.At(p.Place, "unset, it has the default of "+u.from+", and "+p.Problem,
				"write the value that you mean, or give a map rule in --config")
		}
		e.report(at.With(path...), p.Finding)
	}
	for _, p := range u.pins {
		e.pinned = append(e.pinned, problem{p.Finding, at.With(p.At...)})
	}
}

func (e *editor) problemsOf(
	at fieldpath.Path, c validation.Conversion, u *upgrade, patches []patch,
) []validation.Problem {
	before, after := e.manifests(at, c, u, patches)
	switch {
	case u.from == u.target:
		return validation.Validate(c.To, after)
	case e.source.reach.Partial: // what it leaves open is no doubt
		return xslices.Filter(c.Validate(before, after), func(p validation.Problem) bool {
			return p.Code != finding.NotValidated
		})
	}
	problems := slices.Concat(c.Validate(before, after), u.openDefaults(after))
	e.checkPlaceholders(at, u, problems)
	return problems
}

// manifests returns the resource before and after, with what else decides what the API server gets.
func (e *editor) manifests(
	at fieldpath.Path, c validation.Conversion, u *upgrade, patches []patch,
) (before, after validation.Manifest) {
	before.Overlaid = e.built.Opaque
	before.Incomplete = e.incomplete || e.built.Opaque || e.source.reach.Partial
	after = before
	before.Value, after.Value = u.written, u.result
	for _, p := range patches {
		if p.writes {
			before.Patched, after.Patched = append(before.Patched, p.from), append(after.Patched, p.to)
		}
	}
	for _, path := range e.built.Unknown {
		switch depth := min(len(at), len(path)); {
		case !at.StartsWith(path[:depth]):
		case !isContent(path[depth:]):
			before.Patched, after.Patched = append(before.Patched, path[depth:]), append(after.Patched, path[depth:])
		default:
			before.Patched = append(before.Patched, path[depth:])
			after.Patched = append(after.Patched, c.Follow(path[depth:])...)
		}
	}
	for _, d := range e.liveOf(u) {
		older, errOlder := u.Convert(d.Value(), u.from)
		newer, errNewer := u.toTarget(d.Value())
		if errOlder == nil && errNewer == nil {
			before.Live, after.Live = append(before.Live, older), append(after.Live, newer)
		}
	}
	return before, after
}

// originOf returns where the manifest has, or would have, the value at a path of the result.
func (u *upgrade) originOf(c validation.Conversion, path fieldpath.Path) fieldpath.Path {
	var nearest *tracked
	for _, t := range u.values {
		if path.StartsWith(t.to) && (nearest == nil || len(t.to) > len(nearest.to)) {
			nearest = t
		}
	}
	switch {
	case path.StartsWith(policiesPath) && policiesPath.In(u.original) == nil && singlePath.In(u.original) != nil:
		return singlePath
	case nearest == nil, len(nearest.to) < len(path) && slices.Equal(nearest.to, forProvider) && nearest.moves():
		return path
	case len(nearest.to) == len(path):
		return nearest.from
	}
	for _, old := range c.FollowBack(path) {
		if old.StartsWith(nearest.from) && u.schemaAt(u.from, old) != nil {
			return old
		}
	}
	return nearest.from.With(path[len(nearest.to):]...)
}

// isReported is true of a problem that only follows from a value that could not be converted.
func (u *upgrade) isReported(path fieldpath.Path, p validation.Problem) bool {
	return slices.ContainsFunc(u.problems, func(earlier problem) bool {
		switch earlier.Code {
		case finding.InvalidValue, finding.UnclearPolicy:
			return path.StartsWith(earlier.path) || p.Code == finding.UnknownField && earlier.path.StartsWith(path)
		case finding.ValueLost:
			return p.Code == finding.DefaultDiffers && slices.Equal(path, earlier.path) &&
				earlier.path.In(u.written) == nil
		}
		return false
	})
}

// checkPlaceholders judges the fields of those that validation has said nothing of, since their values are not known.
func (e *editor) checkPlaceholders(at fieldpath.Path, u *upgrade, reported []validation.Problem) {
	for _, t := range u.values {
		isHere := func(p validation.Problem) bool { return slices.Equal(p.At, t.to) }
		if t.computed || !validation.HasPlaceholder(t.value.Text()) || slices.ContainsFunc(reported, isHere) {
			continue
		}
		if keyword := validation.Tightened(u.schemaAt(u.from, t.from), u.schemaAt(u.target, t.to)); keyword != "" {
			e.doubt(finding.NotValidated, at.With(t.from...), "%s has another %s here, which the placeholder's value "+
				"may not meet; try the finished object with kubectl apply --dry-run=server", u.target, keyword)
		}
	}
}

const noSuchField = "%s: %s has no such field; check its name and its place"

// checkPatchedFields judges the paths of patches, since their values are not known.
func (e *editor) checkPatchedFields(u *upgrade, patches []patch) {
	for _, p := range patches {
		had, want := u.schemaAt(u.from, p.from), u.schemaAt(u.target, p.to)
		wasOnce := func(version string) bool { return u.schemaAt(version, p.to) != nil }
		switch writes := p.writes && isContent(p.to) && p.to[0].Name != "status"; {
		case want == nil && u.from == u.target &&
			(writes || isContent(p.to) && slices.ContainsFunc(u.versions, wasOnce)):
			e.refuse(finding.UnknownField, p.at, noSuchField, p.text, u.target)
		case want == nil && writes:
			e.doubt(finding.UnknownField, p.at, noSuchField, p.text, u.target)
		case writes && u.from != u.target:
			if keyword := validation.Tightened(had, want); keyword != "" {
				e.doubt(finding.NotValidated, p.at, "%s: %s has another %s here, which this patch's values may not "+
					"meet; see that its source allows no more", p.text, u.target, keyword)
			}
		}
	}
}
