package kustomize

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/support/xslices"
)

// attribute is a field of a selector.
type attribute struct {
	name string
	of   func(*use) string
}

var (
	byVersion = attribute{"version", func(u *use) string { return versionOf(u.nextAPIVersion()) }}
	// anyVersion takes the version out.
	anyVersion = attribute{"version", func(*use) string { return "" }}
	byKind     = attribute{"kind", func(u *use) string { return u.object.id.kind }}
	byGroup    = attribute{"group", func(u *use) string { return u.object.id.group }}
	byName     = attribute{"name", func(u *use) string { return u.object.id.name }}
)

// narrowing returns the fewest attributes that a selector must list the values of, to take some objects and no others.
func (s *site) narrowing(members, others []*use) (attributes []attribute, ok bool) {
	narrow := func(a attribute, isNeeded bool) {
		values := map[string]bool{}
		for _, u := range members {
			values[a.of(u)] = true
		}
		rest := xslices.Filter(others, func(u *use) bool { return values[a.of(u)] })
		if isNeeded || len(rest) < len(others) {
			attributes, others = append(attributes, a), rest
		}
	}
	isTaken := func(u *use) bool { return s.selectsVersion(u.nextAPIVersion()) }
	takesAll := len(xslices.Filter(members, isTaken)) == len(members)
	switch {
	case s.target.version == "":
	case takesAll && (plainName.MatchString(s.target.kind) || !slices.ContainsFunc(s.uses, (*use).changesSelection)):
		others = xslices.Filter(others, isTaken)
	case plainName.MatchString(s.target.kind) && len(xslices.Unique(xslices.Map(members, byVersion.of))) == 1:
		narrow(byVersion, true)
	default: // several kinds have one version only by chance
		narrow(anyVersion, true)
	}
	narrow(byKind, false)
	narrow(byGroup, false)
	if s.form != aFieldSpec {
		narrow(byName, false)
	}
	return attributes, len(others) == 0
}

var plainName = regexp.MustCompile(`^[\w.:-]+$`)

// selectors returns the values of the attributes. A patch's target lists
// them in a pattern, which older releases of kustomize read nowhere else.
func (s *site) selectors(attributes []attribute, members []*use) (all []map[string]string) {
	if s.form == aBody {
		selects := map[string]string{}
		for _, a := range attributes {
			values := xslices.SortedSet(xslices.Map(members, a.of))
			if a.name == byName.name {
				values = xslices.Map(values, regexp.QuoteMeta)
			}
			selects[a.name] = strings.Join(values, "|")
		}
		return []map[string]string{selects}
	}
	for _, u := range members {
		selects := map[string]string{}
		for _, a := range attributes {
			selects[a.name] = a.of(u)
		}
		if !slices.ContainsFunc(all, func(other map[string]string) bool { return maps.Equal(other, selects) }) {
			all = append(all, selects)
		}
	}
	return all
}
