package kustomize

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"unique"

	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// root is an overlay that kustomize builds.
type root struct {
	*overlay
	err error
	// isOpen and lenient are its builder's.
	isOpen, lenient bool
	outputs         []*Output
}

// rootsOf returns the overlays whose builds show all that a patch does.
func (x *Index) rootsOf(p *Patch) []*overlay {
	outer := func(o *overlay) []*overlay {
		return xslices.Filter(x.users[o.folder], func(user *overlay) bool {
			return slices.Contains(user.components, o.folder)
		})
	}
	if p.form == aFieldSpec { // it holds for the overlays further out too
		outer = func(o *overlay) []*overlay { return x.usersOf(o.folder) }
	}
	return xslices.Filter(closure([]*overlay{p.overlay}, outer), func(o *overlay) bool { return outer(o) == nil })
}

// Build builds the overlays that patch the objects, and those that share a patch with them.
func (f *Family) Build() {
	failures := map[*Patch]*root{}
	for _, o := range slices.Clone(f.Objects) {
		overlays, isBuilder := f.file(o.id.file).overlays, map[*overlay]bool{}
		for _, each := range overlays {
			isBuilder[each] = true
		}
		var failed *root
		for _, p := range o.patches {
			if !isBuilder[p.overlay] || p.isUnseen() {
				o.Unseen = append(o.Unseen, p)
				continue
			}
			if _, known := failures[p]; !known {
				for _, each := range f.group(p).patches() {
					failures[each] = f.failureOf(each)
				}
			}
			if failed == nil {
				failed = failures[p]
			}
		}
		if opaque := xslices.Find(overlays, isOpaque); opaque != nil {
			failed = &root{overlay: opaque, err: errors.New("it has a plugin, or something remote that may patch")}
		}
		if o.IsBuilt = failed == nil && len(o.Unseen) < len(o.patches); failed != nil {
			o.Unbuilt = failed.String()
		}
		for _, p := range o.patches {
			if !o.IsBuilt {
				f.unbuilt[p] = o
			}
		}
	}
	for _, o := range f.Objects {
		if o.IsBuilt {
			f.markFinal(o)
		}
	}
}

func (r *root) String() string {
	return fmt.Sprintf("convgen cannot build the overlay at %s: %v", r.at, r.err)
}

// failureOf builds a patch's roots, and returns one that fails.
func (f *Family) failureOf(p *Patch) (failed *root) {
	for _, o := range f.index.rootsOf(p) {
		r := f.byOverlay[o]
		if r == nil {
			r = &root{overlay: o}
			f.byOverlay[o] = r
			if r.err = f.trace(r); r.err == nil {
				f.roots = append(f.roots, r)
			}
		}
		if r.err != nil && failed == nil {
			failed = r
		}
	}
	return failed
}

func (f *Family) builder(r *root, texts Texts, t *trace) *builder {
	return &builder{index: f.index, root: r.overlay, texts: texts, trace: t, lenient: r.lenient}
}

// trace builds a root twice: with marks, and as it is.
func (f *Family) trace(r *root) error {
	b := f.builder(r, nil, newTrace())
	traced, err := b.build()
	if err != nil && !errors.Is(err, errTimeLimit) && b.isOpen {
		r.lenient = true
		b = f.builder(r, nil, newTrace())
		traced, err = b.build()
	}
	if err != nil {
		return err
	}
	built, err := f.objectsOf(r, nil)
	if err != nil {
		return err
	}
	r.isOpen = b.isOpen || len(r.resources)+b.resources == 0
	patches := xslices.FlatMap(xslices.Unique(b.overlays), func(o *overlay) []*Patch { return o.patches })
	fieldSpecs := xslices.Filter(patches, func(p *Patch) bool { return p.form == aFieldSpec })
	for _, text := range traced {
		value, _ := jsontree.Parse(text) // kustomize has written it
		out := &Output{At: r.at, root: r, id: identityOf("", value)}
		source, _ := jsontree.Parse(value.Get(sourceMark).Text())
		if source == nil { // a generator has made it
			source = value
		}
		out.object = f.object(value.Get(fileMark).Text(), source)
		if text := built[out.id]; text != "" {
			out.json = unique.Make(text).Value() // overlays often leave an object as it is
			delete(built, out.id)
		}
		marked := b.trace.marksOf(value)
		for _, p := range fieldSpecs {
			marked[p] = Matches(p.target.kind, out.object.id.kind) && Matches(p.target.group, out.object.id.group)
		}
		f.addUses(out, inOrder(marked, f.file(out.object.id.file).upTo[r.overlay], b.overlays), value)
		r.outputs, out.object.Outputs = append(r.outputs, out), append(out.object.Outputs, out)
	}
	for _, text := range xslices.Sorted(slices.Collect(maps.Values(built))) { // the marks have changed their names
		value, _ := jsontree.Parse(text)
		r.outputs = append(r.outputs, &Output{root: r, id: identityOf("", value), object: &Object{}, json: text})
	}
	return nil
}

// objectsOf builds a root with some new texts.
func (f *Family) objectsOf(r *root, texts Texts) (map[identity]string, error) {
	built, err := f.builder(r, texts, nil).build()
	objects := make(map[identity]string, len(built))
	for _, text := range built {
		value, _ := jsontree.Parse(text) // kustomize has written it
		id := identityOf("", value)
		if objects[id] != "" {
			return nil, fmt.Errorf("it has %s %s in two versions", id.kind, id.name)
		}
		objects[id] = text
	}
	return objects, err
}
