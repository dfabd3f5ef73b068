package kcl

import (
	"cmp"
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/command/migrate/mention"
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

const byHand = "; migrate by hand, or add " + mention.IgnoreMark + " to this line if it needs no change"

// subject is the resources that a trace may be of, and its path in them.
type subject struct {
	declaration.Observed
	path fieldpath.Path
}

func (r *rewriter) subjectOf(t trace) subject {
	s := subject{path: t.path}
	add := func(declared *root) {
		if plan := r.planned[declared.node]; plan != nil {
			s.Observed = append(s.Observed, declaration.Composed{Upgrade: plan.Resources[plan.Root]})
		}
	}
	isNamed := func(c declaration.Composed) bool { return t.name != "" && c.Name == t.name }
	switch {
	case len(t.path) > 2 && t.path[2].Name == "manifest":
		s.path = t.path[3:]
		for _, declared := range r.builder.roots {
			if declared.isManifest {
				add(declared)
			}
		}
	case t.root != nil:
		add(t.root)
	case slices.ContainsFunc(r.observed, isNamed):
		s.Observed = xslices.Filter(r.observed, isNamed)
	default:
		s.Observed = xslices.Filter(r.observed, func(c declaration.Composed) bool {
			return t.name == "" || c.Name == ""
		})
	}
	return s
}

func (s subject) has(path fieldpath.Path, is func(*schema.Node) bool) bool {
	return slices.ContainsFunc(s.Observed, func(c declaration.Composed) bool {
		return c.Upgrade != nil && is(c.Upgrade.Old.Exactly(path))
	})
}

// read says what becomes of a path, in which a computed step is [fieldpath.EveryItem].
func (s subject) read(path fieldpath.Path) declaration.Read {
	at := slices.Index(path, fieldpath.EveryItem)
	switch {
	case !s.IsBehind():
		return declaration.Read{}
	case len(path) == 0:
		return declaration.Read{Inside: s.read(fieldpath.Of("spec")).Inside || s.read(fieldpath.Of("status")).Inside}
	case at < 0:
		return s.Read("", path)
	case s.has(path[:at], (*schema.Node).IsList):
		return s.read(path[:at].Item(0).With(path[at+1:]...))
	case s.has(path[:at], (*schema.Node).IsMap):
		return s.read(path[:at].Child("*").With(path[at+1:]...))
	case s.read(path[:at]).Inside:
		return declaration.Read{Problem: "the name of a field in " + describe(path[:at]) +
			" is computed, and some change"}
	}
	return declaration.Read{}
}

func describe(path fieldpath.Path) string { return cmp.Or(path.String(), "a resource") }

// editReads makes the reads of resources give what they gave, or says where that cannot be.
func (r *rewriter) editReads() {
	if r.flow.lost != nil {
		r.holdAt(r.flow.lost.start, "there are too many ways to follow a resource from here; migrate by hand")
	}
	type step struct {
		at   *expr
		name span
	}
	byStep := xslices.GroupBy(r.flow.reads, func(s sighting) step { return step{s.at, s.field} })
	for _, s := range r.flow.reads {
		if all := byStep[step{s.at, s.field}]; all != nil {
			delete(byStep, step{s.at, s.field})
			r.editRead(all)
		}
	}
	for _, s := range r.flow.reads {
		if s.at.is(callExpr) || r.isPathOfGetter(s.at) {
			r.checkQuietRead(s)
		}
	}
	for _, s := range r.flow.lookups {
		r.checkLookup(s)
		r.checkQuietRead(s)
	}
	for _, s := range r.flow.escapes {
		r.checkEscape(s)
	}
	for _, s := range slices.Concat(r.flow.reads, r.flow.lookups, r.flow.escapes) {
		r.checkComparison(s)
	}
	for _, m := range r.flow.merges {
		if m.root == nil {
			r.checkMerge(m)
		}
	}
}

// editRead takes all that one step may read.
func (r *rewriter) editRead(all []sighting) {
	var changing sighting
	reads := xslices.Unique(xslices.Map(all, func(s sighting) declaration.Read {
		of := r.subjectOf(s.trace)
		read := of.read(of.path)
		if read.Inside = false; read != (declaration.Read{}) && (changing.at == nil || !changing.isObserved()) {
			changing = s
		}
		return read
	}))
	if changing.at == nil {
		return
	}
	at, path, read := changing.at, changing.path, reads[0]
	line, source := cmp.Or(changing.field.start, at.start), at
	if r.isPathOfGetter(at) {
		source = at.around(callExpr)
	}
	switch problem := cmp.Or(xslices.Map(reads, func(read declaration.Read) string { return read.Problem })...); {
	case r.isIgnored(line):
	case problem != "":
		r.holdAt(line, "%s"+byHand, problem)
	case len(reads) > 1 || !r.flow.isTraced(source, map[*expr]bool{}):
		r.holdAt(line, "%s changes, but this may also read something else"+byHand, path)
	case read.Unwraps && !isFirstItem(at) && !at.isTarget() && slices.ContainsFunc(all, r.mayBeEmptyItem):
		r.holdAt(line, "%s may be an empty block, which this would take for no item"+byHand, path)
	case read.Wraps:
		r.holdAt(line, "%s becomes a list"+byHand, path)
	case read.NewName != "" && changing.isObserved(): // what depends on the value would be deleted
		r.holdAt(line, "%s is renamed to %s, which composites that exist would not find in their first run; "+
			"read both names, and add %s to this line", path, read.NewName, mention.IgnoreMark)
	case read.NewName != "" && (changing.field == span{} || !isWord(read.NewName)):
		r.holdAt(line, "%s is renamed to %s, and its name is computed here"+byHand, path, read.NewName)
	default:
		if read.NewName != "" && source.is(callExpr) {
			r.put(changing.field, read.NewName)
		} else if read.NewName != "" {
			r.rename(changing.field, read.NewName)
		}
		if read.Unwraps && !r.unwrapRead(at) {
			r.holdAt(line, "%s becomes a block, and this needs the list"+byHand, path)
		}
		r.listRead(line, path, read)
		if changing.isObserved() {
			r.warnOfOldForm(line, path)
		}
	}
}

// warnOfOldForm is for what Crossplane still observes in the old version, until the pipeline has succeeded once.
func (r *rewriter) warnOfOldForm(offset int, path fieldpath.Path) {
	r.report(finding.CompositeStuck.At(finding.Place{Line: r.line(offset)},
		"composites that exist still observe "+describe(path)+" in the old version, where a list in the place of a "+
			"block is an error in KCL, so they stop syncing",
		"after applying, write the new apiVersion into their resourceRefs").AsWarning())
}
