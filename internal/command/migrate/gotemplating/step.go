package gotemplating

import (
	"cmp"
	"slices"
	"text/template/parse"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/shape"
)

// A resource is at observed.resources.NAME.resource.
const nameDepth, resourceDepth = 2, 4

var wayToResource = [resourceDepth][]string{{"observed", "desired"}, {"resources"}, nil, {"resource"}}

// resourceOf returns the name of the resource that a part of the request has or is in, and its path in that.
func (v *value) resourceOf() (name string, path fieldpath.Path) {
	if len(v.path) > nameDepth {
		name = v.path[nameDepth].Name
	}
	return name, v.path[min(len(v.path), resourceDepth):]
}

// describe is for a message.
func (v *value) describe() string {
	name, path := v.resourceOf()
	if len(path) == 0 {
		return cmp.Or(name, "a composed resource")
	}
	return path.String() + " of " + cmp.Or(name, "a composed resource")
}

// schemas returns the old ones of a part of a resource, for each resource that it may be in.
func (f *follower) schemas(v *value) (all []*schema.Node) {
	name, path := v.resourceOf()
	for _, c := range f.observed.Named(name) {
		if c.Upgrade != nil && c.Upgrade.Old.Exactly(path) != nil {
			all = append(all, c.Upgrade.Old.Exactly(path))
		}
	}
	return all
}

// step returns what values have at keys, and sees to it that the access gives that in the old version's form.
func (f *follower) step(from, keys values, a access) (result values) {
	var parts values
	for _, v := range from.reach(func(v *value) values { return v.merged }) {
		for _, key := range keys {
			switch v.form {
			case unknown:
				result = union(result, anything)
			case scalar:
				result = union(result, anyScalar)
			case made:
				result = union(result, v.content(key.segment()))
			case request:
				parts = union(parts, f.part(v, key.segment(), a))
			}
		}
	}
	f.adapt(parts, union(result, a.mayGive), a)
	return union(result, parts)
}

// part returns what the request has at a segment.
func (f *follower) part(v *value, at fieldpath.Segment, a access) values {
	depth := len(v.path)
	switch {
	case depth == nameDepth:
		return f.at(request, v.path.With(at))
	case depth < resourceDepth && at == fieldpath.EveryKey:
		return union(anything, f.at(request, v.path.Child(wayToResource[depth][0])))
	case depth < resourceDepth && slices.Contains(wayToResource[depth], at.Name):
		return f.at(request, v.path.Child(wayToResource[depth][0]))
	case depth < resourceDepth:
		return anything
	}
	schemas := f.schemas(v)
	hasType := func(n *schema.Node) bool { return n.Type != shape.Any }
	switch {
	case at != fieldpath.EveryKey:
	case slices.ContainsFunc(schemas, (*schema.Node).IsList):
		at = fieldpath.EveryItem
	case slices.ContainsFunc(schemas, (*schema.Node).IsMap):
		at = fieldpath.Segment{Name: "*"}
	default:
		f.escapeAt(values{v}, a.at, "is read by a computed key")
		return anything
	}
	next := &value{form: request, path: v.path.With(at)}
	_, path := next.resourceOf()
	switch {
	case path[0].Name == "metadata" && len(path) <= 3, next.isVersion() && len(path) == 1: // no schema has these
	case !slices.ContainsFunc(schemas, hasType):
		return anything
	case f.schemas(next) == nil:
		return anyScalar
	}
	return f.at(request, next.path)
}

// adapt edits an access that gives parts of the request, and perhaps other values too.
func (f *follower) adapt(parts, others values, a access) {
	var changed *value
	var change declaration.Read
	others = slices.Clip(others)
	for _, v := range parts {
		var read declaration.Read
		if v.form == request && len(v.path) > resourceDepth {
			read = f.observed.Read(v.resourceOf())
		}
		switch read.Inside = false; {
		case read.Problem != "":
			f.refuse(a.at, "it reads %s, and %s; change the template by hand", v.describe(), read.Problem)
			return
		case read != declaration.Read{} && (changed == nil || read == change):
			changed, change = v, read
		default:
			others = append(others, v)
		}
	}
	isDisturbed := func(v *value) bool { return f.disturbs(change, v) }
	switch {
	case changed == nil || a.by == "hasKey" && change.NewName == "":
	case slices.ContainsFunc(others, isDisturbed):
		f.refuse(a.at, "it reads %s, which changes, in the same place as values that do not; give it a read of its own",
			changed.describe())
	case !f.canAdapt(changed, change, a):
		f.refuse(a.at, "it reads %s, which changes, in a way that cannot be made to work with both versions; "+
			"read it as a field, without %s", changed.describe(), cmp.Or(a.by, "a key"))
	default:
		last := changed.path[len(changed.path)-1].Name
		f.edits = append(f.edits, edit{access: a, Read: change, oldName: last, what: changed.describe()})
	}
}

// disturbs reports whether the edit for a change would also alter another value.
func (f *follower) disturbs(change declaration.Read, v *value) bool {
	switch {
	case v.form == scalar:
		return false
	case v.form == unknown || change.NewName != "":
		return true
	case v.form == made:
		return v.isList == change.Wraps
	}
	isLikeOld := func(n *schema.Node) bool { return n.Type != shape.Any && n.IsList() != change.Wraps }
	schemas := f.schemas(v)
	return schemas == nil || len(xslices.Filter(schemas, isLikeOld)) < len(schemas)
}

func (f *follower) canAdapt(v *value, change declaration.Read, a access) bool {
	if a.span == (span{}) {
		return false
	}
	if change.Unwraps && slices.ContainsFunc(f.schemas(v), func(n *schema.Node) bool { return !n.Item().IsObject() }) {
		return false
	}
	if change.NewName == "" {
		return true
	}
	// The old version must lack the new name, and asking for the one that is missing must not fail.
	other := &value{form: request, path: v.path[:len(v.path)-1].Child(change.NewName)}
	return a.key != span{} && f.schemas(other) == nil && f.missingKey != "missingkey=error" &&
		identifier.MatchString(change.NewName) && identifier.MatchString(v.path[len(v.path)-1].Name)
}

// escape takes values that go where they cannot be followed, so that nothing in them may change.
func (f *follower) escape(all values, n parse.Node, how string) {
	f.escapeAt(all, int(n.Position()), how)
}

func (f *follower) escapeAt(all values, at int, how string) {
	for _, v := range all.reach(func(v *value) values { return union(v.content(fieldpath.EveryKey), v.merged) }) {
		name, path := v.resourceOf()
		switch {
		case v.form != request:
		case v.isVersion() && f.observed.Named(name).IsBehind():
			f.refuse(at, "%s changes, and %s; change the template by hand", v.describe(), how)
			return
		case f.observed.Read(name, path).Inside:
			f.refuse(at, "%s changes inside, and %s as a whole; read its fields one by one", v.describe(), how)
			return
		}
	}
}
