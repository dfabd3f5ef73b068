package kustomize

import (
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
)

const bothByHand = "migrate both by hand, together"

func holdAll(uses []*use, obstacle string) (none []edit) {
	for _, u := range uses {
		if isMoving(u) {
			u.object.hold("what kustomize applies at %s must change with it, but %s", u.At, obstacle)
		}
	}
	return nil
}

func (f *Family) fileObstacle(file string) string {
	switch {
	case f.broken[file] != nil:
		return fmt.Sprintf("convgen cannot edit %s: %v; %s", shown(file), f.broken[file], bothByHand)
	case !f.converter.MayEdit(file):
		return fmt.Sprintf("that is not among the files to migrate; add %s to the paths", shown(file))
	}
	return ""
}

func (f *Family) bodyObstacle(body place) string {
	if users := f.index.users[body.file]; users != nil && body.outer == nil && len(body.path) == 0 {
		return fmt.Sprintf("that is also a resource at %s; give the patch a file of its own", users[0].at)
	}
	return f.fileObstacle(body.file)
}

// obstacle says why an entry must do what it does, for something else that it reaches.
func (f *Family) obstacle(s *site) string {
	for _, p := range s.all {
		if failed := f.failureOf(p); failed != nil {
			return failed.String() + "; correct that, or " + bothByHand
		}
		if p.isUnseen() {
			return fmt.Sprintf("its target at %s has a placeholder; %s", p.At, bothByHand)
		}
		if o := f.unbuilt[p]; o != nil && o.Unbuilt != "" {
			return fmt.Sprintf("it may also select %s, and %s; correct that, or %s", o, o.Unbuilt, bothByHand)
		} else if o != nil {
			return fmt.Sprintf("it may also select %s in %s; %s", o, shown(o.id.file), bothByHand)
		}
	}
	for _, u := range s.uses {
		switch o := u.object; {
		case !u.isSelected || o.Moves || o.id.file == "" || f.converter.resultOf(o.value()).isCurrent && !o.isHeld():
		case !f.converter.MayEdit(o.id.file):
			return fmt.Sprintf("it also selects %s, which is not among the files to migrate; add %s to the paths",
				o, shown(o.id.file))
		default:
			return fmt.Sprintf("it also selects %s in %s, which stays; see to that first", o, shown(o.id.file))
		}
	}
	if f.isOpen(s) && !s.ByName && (s.target.kind == "" || !plainName.MatchString(s.target.name)) {
		return "it may also select what is remote, or comes from a chart or a plugin; give its target a kind and " +
			"a name, or " + bothByHand
	}
	return ""
}

func (o *Object) isHeld() bool {
	return o.Reasons != nil || slices.ContainsFunc(o.Found, finding.Finding.IsError)
}

func (f *Family) isOpen(s *site) bool {
	return slices.ContainsFunc(xslices.FlatMap(s.all, f.index.rootsOf), func(o *overlay) bool {
		return f.byOverlay[o] != nil && f.byOverlay[o].isOpen
	})
}
