package manifest

import (
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crossplane/observed"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/route"
	"github.com/convgen/convgen/internal/model/validation"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
	"github.com/convgen/convgen/pkg/conversion"
)

// upgrade is one managed resource converted for Git, and where each of its values went.
type upgrade struct {
	*kind
	from             string
	original, result *jsontree.Node
	// values are the values that arrived, each block before its content.
	values   []*tracked
	problems []problem
	// keepsID says that a rule could not shorten the external name.
	keepsID bool
	idHops  []idHop
	// pins are the old version's defaults that original has and the manifest lacks.
	pins []validation.Problem
	// written is the manifest without them, and defaults are the differences that remain, at the target's paths.
	written  *jsontree.Node
	defaults []validation.Problem
}

// idHop is an object before and after a hop that has an externalName rule.
type idHop struct {
	conversion.Hop
	before, after *jsontree.Node
}

type tracked struct {
	origin
	value *jsontree.Node
	// displaces says that it replaced an empty value.
	displaces bool
	// computed says that a rule has made it from the value at its origin, and unplaced that the text stays with another.
	computed, unplaced bool
}

// problem is a finding at a path of the resource, which may be inside another object.
type problem struct {
	finding.Finding
	path fieldpath.Path
}

func newUpgrade(k *kind, from string, object *jsontree.Node) (*upgrade, error) {
	u := &upgrade{kind: k, from: from, original: object, written: object, result: object.Clone()}
	hops := k.Hops(from, k.target)
	if len(hops) > 0 {
		fieldpath.Path{}.Walk(object, func(path fieldpath.Path, value *jsontree.Node) bool {
			if !isContent(path) || path.StartsWith(singlePath) || path.StartsWith(policiesPath) {
				return false
			}
			u.values = append(u.values, &tracked{origin: origin{path, path}, value: value})
			return true
		})
	}
	for _, hop := range hops {
		next, err := k.Convert(u.result, hop.To)
		if err != nil { // what is lost may not fit the annotation, which no manifest gets
			next, err = k.Convert(u.withoutLosses(hop), hop.To)
		}
		if err != nil {
			return nil, err
		}
		u.track(hop, next)
		u.followExternalName(hop, next)
		u.result = next
	}
	u.reportMisfits()
	u.replacePolicy()
	u.removeEmptiedBlocks()
	stripAnnotations(u.result, object)
	return u, nil
}

// isContent is false for what no schema describes.
func isContent(path fieldpath.Path) bool {
	return len(path) > 0 && !slices.Contains(shape.MetaFields, path[0].Name)
}

func (u *upgrade) refuse(code finding.Code, path fieldpath.Path, format string, args ...any) {
	u.problems = append(u.problems, problem{code.Atf(finding.Place{}, format, args...), path})
}

func (u *upgrade) warn(code finding.Code, path fieldpath.Path, format string, args ...any) {
	u.problems = append(u.problems, problem{code.Atf(finding.Place{}, format, args...).AsWarning(), path})
}

// followExternalName makes tracked values of the values that an ID gives.
func (u *upgrade) followExternalName(hop conversion.Hop, next *jsontree.Node) {
	name := externalNamePath.In(next)
	if name == nil || route.New(hop).Up(externalNamePath).IDTemplate == "" {
		return
	}
	u.keepsID = jsontree.Equal(name, externalNamePath.In(u.result))
	u.idHops = append(u.idHops, idHop{hop, u.result, next.Clone()})
	forProvider.Walk(forProvider.In(next), func(path fieldpath.Path, value *jsontree.Node) bool {
		isHere := func(t *tracked) bool { return slices.Equal(t.to, path) }
		if value.Kind() < jsontree.Array && !slices.ContainsFunc(u.values, isHere) {
			u.values = append(u.values, &tracked{origin: origin{externalNamePath, path}, value: value})
		}
		return true
	})
}

// origins say which values have another place or name.
func (u *upgrade) origins() (origins []origin) {
	stays := map[string]bool{}
	for _, t := range u.values {
		stays[t.to.String()] = stays[t.to.String()] || !t.moves() && !t.unplaced
	}
	taken := map[string]bool{}
	for _, t := range u.values {
		from, to := t.from, t.to
		if t.computed {
			if !t.unplaced && !taken[to.String()] && to.In(u.result) != nil {
				origins, taken[to.String()] = append(origins, t.origin), true
			}
			continue
		}
		if isItem := from[len(from)-1].IsItem(); !isItem && to[len(to)-1].IsItem() {
			to = to[:len(to)-1] // it is a list now
		} else if isItem && !to[len(to)-1].IsItem() {
			continue // its list stands for it
		}
		displaced := t.displaces && t.value.Kind() < jsontree.Array
		if t.moves() && (!stays[t.to.String()] || displaced) && !taken[to.String()] && to.In(u.result) != nil {
			origins, taken[to.String()] = append(origins, origin{from, to}), true
		}
	}
	if singlePath.In(u.original) != nil && singlePath.In(u.result) == nil && policiesPath.In(u.original) == nil {
		origins = append(origins, origin{singlePath, policiesPath})
	}
	return origins
}

func (t *tracked) moves() bool {
	return isContent(t.from) && !slices.Equal(t.from.Names(), t.to.Names())
}

// removeEmptiedBlocks takes out of initProvider what the move left empty.
// forProvider has each such block now, so upjet merges the same without it.
func (u *upgrade) removeEmptiedBlocks() {
	filled := map[string]bool{}
	for _, t := range u.values {
		filled[t.to.String()] = filled[t.to.String()] || t.value.Len() > 0
	}
	var prune func(path fieldpath.Path, block *jsontree.Node) (emptied bool)
	prune = func(path fieldpath.Path, block *jsontree.Node) bool {
		for name, member := range block.Members() {
			emptied := prune(path.Child(name), member)
			if emptied {
				block.Set(name, nil)
			}
		}
		empty := block.Kind() == jsontree.Object && block.Len() == 0
		if block.Kind() == jsontree.Array {
			// An item goes only with all the others, since lists merge by index.
			anyEmptied, allEmpty := false, true
			for i, item := range block.Items() {
				anyEmptied = prune(path.Item(i), item) || anyEmptied
				allEmpty = allEmpty && item.Kind() == jsontree.Object && item.Len() == 0
			}
			empty = anyEmptied && allEmpty
		}
		inside := path[len(initProvider):]
		return empty && filled[path.String()] && (len(inside) == 0 || forProvider.With(inside...).In(u.result) != nil)
	}
	emptied := prune(initProvider, initProvider.In(u.result))
	if emptied {
		u.result.Get("spec").Set("initProvider", nil)
	}
	for _, t := range u.values {
		if t.to.StartsWith(initProvider) && t.to.In(u.result) == nil {
			t.to = observed.In(forProvider, t.to)
		}
	}
}

const (
	takesEffect = "%s lacks this field and %s has it, so it takes effect from now on"
	misfit      = "it changes in %s, but is not the %s that %s needs, so it cannot be converted; " +
		"write such a value, or migrate this by hand"
)

// reportMisfits reports what did not fit the old version, and so stayed in place. That
// may be a placeholder, whose value would then have the old version's form.
func (u *upgrade) reportMisfits() {
	var odd fieldpath.Path
	for _, t := range u.values {
		value, had, want := t.to.In(u.result), u.schemaAt(u.from, t.from), u.schemaAt(u.target, t.to)
		if value == nil || t.computed || odd != nil && t.from.StartsWith(odd) || !isContent(t.from) {
			continue
		}
		switch fits := want != nil && outermost(want).Admits(value); {
		case fits && u.takesEffect(t.from, t.to) && !jsontree.Equal(value, t.value) && u.isResult(t.to):
			u.lose(t.from, u.from+" lacks this field, and a rule gives it another value in "+u.target, "")
		case fits && u.takesEffect(t.from, t.to):
			u.warn(finding.FieldTakesEffect, t.from, takesEffect, u.from, u.target)
		case !fits && had != nil && !want.Covers(had) && !outermost(had).Admits(t.value):
			u.refuse(finding.InvalidValue, t.from, misfit, u.target, had.Describe(), u.from)
		default:
			continue
		}
		odd = t.from
	}
}

// takesEffect reports whether the API server has pruned a field of the spec so far, and will no longer.
func (u *upgrade) takesEffect(from, to fieldpath.Path) bool {
	last := len(from) - 1
	return last > 0 && from[0].Name == "spec" && u.schemaAt(u.from, from[:last]).IsObject() && !from[last].IsItem() &&
		u.schemaAt(u.from, from) == nil && u.schemaAt(u.target, to) != nil
}

func outermost(n *schema.Node) *shape.Shape { return &shape.Shape{Type: n.Type} }
