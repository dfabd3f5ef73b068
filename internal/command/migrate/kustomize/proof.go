package kustomize

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// failure is something that an overlay would build in another way.
type failure struct {
	root *root
	// object is nil if it is not known which one's migration is the cause.
	object  *Object
	path    fieldpath.Path
	problem string
}

// Prove builds every overlay with the new texts of the objects and the patches. What it builds must be the
// migration of what it built. Otherwise Prove holds back one or more objects, and reports false.
func (f *Family) Prove(texts Texts) bool {
	if f.moving() == 0 {
		return true
	}
	failures := xslices.FlatMap(f.roots, func(r *root) []failure { return f.failuresOf(r, texts) })
	if own := xslices.Filter(failures, func(each failure) bool { return each.object != nil }); own != nil {
		failures = own // the others may follow from those
	}
	suspects := xslices.Map(failures, f.suspectsOf)
	for i, each := range failures {
		for _, o := range xslices.Filter(xslices.Unique(suspects[i]), func(o *Object) bool { return o.Moves }) {
			problem := fmt.Sprintf("it stays as it is, since with it migrated, the overlay at %s would %s",
				each.root.at, each.problem)
			found := finding.ProofFailed.At(finding.Place{Path: each.path.String()}, problem, bothByHand)
			o.Moves, o.Found = false, append(o.Found, found)
		}
	}
	return failures == nil
}

func (f *Family) failuresOf(r *root, texts Texts) (failures []failure) {
	built, err := f.objectsOf(r, texts)
	if err != nil {
		return []failure{{root: r, problem: "fail: " + err.Error()}}
	}
	for _, out := range r.outputs {
		o, text := out.object, built[out.id]
		delete(built, out.id)
		got, _ := jsontree.Parse(text)
		want, _ := jsontree.Parse(out.json)
		if o.Moves {
			isMissing := func(path fieldpath.Path, _ int) bool { return path.In(got) == nil }
			want = withoutSpare(f.converter.convert(want), isMissing)
		} else if text == out.json || texts[o.id.file] != nil && slices.Contains(deployers, o.id.kind) {
			continue
		}
		paths := differences(nil, got, want)
		if paths == nil {
			continue
		}
		path := paths[0]
		each := failure{root: r, problem: fmt.Sprintf("give %s of %s %s %s in the place of %s", path, out.id.kind,
			out.id.name, cmp.Or(path.In(got).String(), "nothing"), cmp.Or(path.In(want).String(), "nothing"))}
		if len(path) == 0 || out.id.kind == "Secret" {
			each.problem = fmt.Sprintf("build another %s %s, or none", out.id.kind, out.id.name)
		}
		if o.Moves {
			each.object, each.path = o, path
		}
		failures = append(failures, each)
	}
	if len(built) > 0 {
		failures = append(failures, failure{root: r, problem: "build an object that it did not"})
	}
	return failures
}

// suspectsOf returns the moving objects that are the likeliest cause of a failure. The next proof tries the rest.
func (f *Family) suspectsOf(each failure) []*Object {
	if each.object != nil {
		return []*Object{each.object}
	}
	uses := xslices.Filter(xslices.FlatMap(each.root.outputs, func(out *Output) []*use { return out.uses }), isMoving)
	for _, isSuspect := range []func(*use) bool{
		func(u *use) bool { return u.isSelected && (u.steps == nil || u.form == aSource) },
		func(u *use) bool { return u.isSelected && u.form != aBody },
		func(*use) bool { return true },
	} {
		if suspects := xslices.Filter(uses, isSuspect); suspects != nil {
			return xslices.Map(suspects, func(u *use) *Object { return u.object })
		}
	}
	objects := xslices.Map(each.root.outputs, func(out *Output) *Object { return out.object })
	if slices.ContainsFunc(objects, func(o *Object) bool { return o.Moves }) {
		return objects
	}
	return f.Objects
}

// Close lets go of all but what the objects say of themselves, and tells each patch which kinds it still selects.
func (f *Family) Close() {
	for _, e := range xslices.FlatMap(f.groups, func(g *group) []edit { return g.edits }) {
		if e.site == nil || !f.converter.MayEdit(e.site.body.file) { // only the family's own files wait for this
			continue
		}
		for _, p := range e.site.all {
			if p.narrowed = e.first.selects[byKind.name]; e.first.inline != "" {
				p.narrowed = "^$" // it no longer names the file
			}
		}
	}
	for _, o := range f.Objects {
		o.Outputs, o.patches, o.json = nil, nil, ""
	}
}
