package manifest

import (
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/route"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// checkUnsetInputs is for a manifest that is not all of its object. Rules take what it leaves out to be unset,
// and their results would then overwrite what the object has from elsewhere.
func (e *editor) checkUnsetInputs(at fieldpath.Path, u *upgrade) {
	hops, partial, live := u.Hops(u.from, u.target), e.partial || e.source.reach.Partial, e.liveOf(u)
	if !slices.ContainsFunc(hops, route.HasVia) || !partial && len(live) == 0 {
		return
	}
	way := route.New(hops...)
	inputs, filled := u.unsetInputs(way), u.filled(way)
	if partial {
		for _, path := range filled {
			path[:len(path)-1].In(u.result).Set(path[len(path)-1].Name, nil)
		}
		for _, o := range inputs {
			e.refuse(finding.PatchChanges, at.With(o.from...), "this is only a part of an object, and a rule computes "+
				"%s from this field too; set it, or migrate this by hand", o.to)
		}
		return
	}
	for _, d := range live {
		older, errOlder := u.Convert(d.Value(), u.from)
		newer, errNewer := u.toTarget(d.Value())
		if errOlder != nil || errNewer != nil {
			e.refuse(finding.LiveUnchecked, at, "its live object at %s does not convert; export it again", d.Position)
			continue
		}
		differs := func(path fieldpath.Path) bool { return !jsontree.Equal(path.In(newer), path.In(u.result)) }
		for _, o := range inputs {
			if o.from.In(older) != nil && differs(o.to) {
				e.refuse(finding.DiffersFromLive, at.With(o.from...), "only the live object sets it, and without it "+
					"a rule gives %s another value; set it to the live value", o.to)
			}
		}
		for _, path := range filled {
			if path.In(newer) != nil && differs(path) {
				e.refuse(finding.DiffersFromLive, at.With(way.Down(path).To...), "a rule fills in %s, but the live "+
					"object has %s; write the value that you mean", path.In(u.result), path.In(newer))
			}
		}
	}
}

// unsetInputs returns the fields of spec that the manifest lacks, each with a field of the result that depends on it.
func (u *upgrade) unsetInputs(way *route.Route) (inputs []origin) {
	var visit func(path fieldpath.Path, field *schema.Node, value *jsontree.Node)
	visit = func(path fieldpath.Path, field *schema.Node, value *jsontree.Node) {
		if trip := way.Up(path); trip.IsInput() && (value == nil || trip.Computed) {
			results := (&input{trip: trip}).results()
			at := slices.IndexFunc(results, func(to fieldpath.Path) bool { return to.In(u.result) != nil })
			if value == nil && at >= 0 && !path.StartsWith(initProvider) {
				inputs = append(inputs, origin{path, results[at]})
			}
			return
		}
		for i := 0; field.IsList() && i < value.Len(); i++ {
			visit(path.Item(i), field.Items, value.Item(i))
		}
		for _, name := range field.Names() {
			visit(path.Child(name), field.Field(name), value.Get(name))
		}
		for name, member := range value.Members() {
			if field.IsMap() {
				visit(path.Child(name), field.Others, member)
			}
		}
	}
	visit(fieldpath.Of("spec"), u.Schemas[u.from].Field("spec"), u.original.Get("spec"))
	return inputs
}

// filled returns the fields of the result that only a default rule gives it.
func (u *upgrade) filled(way *route.Route) (paths []fieldpath.Path) {
	given := map[string]bool{}
	for _, t := range u.values {
		given[t.to.String()] = true
	}
	fieldpath.Path{}.Walk(u.result, func(path fieldpath.Path, _ *jsontree.Node) bool {
		isFilled := !given[path.String()] && way.Down(path).Filled
		if isFilled {
			paths = append(paths, path)
		}
		return !isFilled
	})
	return paths
}
