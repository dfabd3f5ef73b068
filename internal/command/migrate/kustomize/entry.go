package kustomize

import (
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// entry is one of those that take a site's place.
type entry struct {
	// selects has the fields of its selector that change, and "" for one that goes.
	selects map[string]string
	// inline is a body of its own, and paths are its new paths. Either may be empty.
	inline string
	paths  *jsontree.Node
}

// entriesOf returns entries that give each of a site's objects its variant, and select
// no other. It returns none if the site does that as it is, once its text has changed.
func (f *Family) entriesOf(s *site, c choice) (entries []entry, problem string) {
	const apart = "its objects need different forms of it, and convgen cannot split it; " + bothByHand
	variants := variantsOf(s.uses, c.assigned)
	switch {
	case s.ByName && slices.ContainsFunc(variants, func(v *variant) bool { return v != c.own }):
		return nil, apart
	case s.ByName:
		return nil, ""
	case variants == nil && slices.ContainsFunc(s.uses, (*use).changesSelection):
		return nil, "it would select it only from now on; take the version out of that or remove it, or " + bothByHand
	}
	if at := slices.Index(variants, c.own); at > 0 {
		variants[0], variants[at] = c.own, variants[0]
	}
	for _, v := range variants {
		isMember := func(u *use) bool { return u.isSelected && c.assigned[u] == v }
		members := xslices.Filter(s.uses, isMember)
		attributes, ok := s.narrowing(members, xslices.Filter(s.uses, func(u *use) bool { return !isMember(u) }))
		if !ok {
			return nil, apart
		}
		var e entry
		if s.Body == "" && v != c.old {
			e.paths = v.content
		} else if s.Body != "" && v != c.own {
			if e.inline = f.textOf(s.body, v); e.inline == "" {
				return nil, apart
			}
		}
		for _, e.selects = range s.selectors(attributes, members) {
			entries = append(entries, e)
		}
	}
	switch {
	case len(entries) > 1 && !s.entry.isItem():
		return nil, apart
	case len(entries) == 1 && len(entries[0].selects) == 0 && entries[0].inline == "" && entries[0].paths == nil:
		return nil, ""
	}
	return entries, ""
}

func variantsOf(uses []*use, assigned map[*use]*variant) []*variant {
	return xslices.Unique(xslices.Map(xslices.Filter(uses, isSelected), func(u *use) *variant { return assigned[u] }))
}

// textOf returns a variant with the comments and the layout of the patch, or "" if that is no text of its own.
func (f *Family) textOf(body place, v *variant) string {
	d, err := Texts{}.documentAt(body)
	if err != nil || len(body.path) > 0 {
		return ""
	}
	text, _ := d.Rewrite(v.content, v.origins)
	return strings.TrimLeft(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
}

// editing returns the change that makes entries of a site's own.
func (s *site) editing(entries []entry) func(*jsontree.Node) []*jsontree.Node {
	return func(old *jsontree.Node) []*jsontree.Node {
		return xslices.Map(entries, func(e entry) *jsontree.Node {
			block := old.Clone()
			set := func(in *jsontree.Node, name string, value *jsontree.Node) { in.Set(keyOf(in, name), value) }
			selects := block
			if name := map[form]string{aBody: "target", aTarget: "select"}[s.form]; name != "" {
				selects = block.Get(keyOf(block, name))
			}
			for _, a := range []attribute{byGroup, byVersion, byKind, byName} {
				if value, changes := e.selects[a.name]; value != "" {
					set(selects, a.name, jsontree.NewString(value))
				} else if changes {
					set(selects, a.name, nil)
				}
			}
			switch {
			case e.inline != "":
				set(block, "path", nil)
				set(block, "patch", jsontree.NewString(e.inline))
			case e.paths == nil:
			case s.form == aTarget:
				set(block, "fieldPaths", e.paths)
			case s.form == aSource:
				set(block, "fieldPath", e.paths.Item(0))
			default:
				set(block, "path", e.paths.Item(0))
			}
			return block
		})
	}
}
