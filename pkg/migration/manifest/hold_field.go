package manifest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/command/migrate/kustomize"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// alteredField judges a replacement or the like, whose value is not known, by its paths.
func (r *run) alteredField(o *object, p *kustomize.Patch) (reason string) {
	for _, field := range p.Fields {
		for _, path := range itemsOf(field, o.value) {
			old, next := path.In(o.value), path.In(o.successors[0].value)
			_, differs := declaration.Difference(nil, old, next)
			overrides := p.Writes && old == nil && next.Kind() < jsontree.Array // it wins over a moved value, as before
			if !p.AnyList && differs && !overrides || r.altersInside(o.value, path, p) {
				return fmt.Sprintf("uses %s, which changes", field)
			}
		}
	}
	return ""
}

// itemsOf returns the paths that one with wildcards stands for. A list that is missing may gain a first item.
func itemsOf(pattern fieldpath.Path, value *jsontree.Node) (paths []fieldpath.Path) {
	at := slices.Index(pattern, fieldpath.EveryItem)
	if at < 0 {
		return []fieldpath.Path{pattern}
	}
	for i := range cmp.Or(pattern[:at].In(value).Len(), 1) {
		paths = append(paths, itemsOf(pattern[:at].Item(i).With(pattern[at+1:]...), value)...)
	}
	return paths
}

// altersInside asks the innermost resource that a path leads into.
func (r *run) altersInside(value *jsontree.Node, path fieldpath.Path, p *kustomize.Patch) bool {
	for depth := len(path) - 1; depth >= 0; depth-- {
		t, inner := resource.TypeOf(path[:depth].In(value)), path[depth:]
		k, _ := r.kinds.Find(t.Name()) // the upgrade has met any error
		switch {
		case k == nil || !k.isBehind(t.Version):
		case p.Writes && k.isInput(t.Version, inner):
			return true
		case p.AnyList:
			resolved, _ := k.Schemas[t.Version].Resolve(inner)
			next, problem := (&upgrade{kind: k, from: t.Version}).follow(resolved, false)
			return k.Schemas[t.Version].At(inner) != nil && (problem != "" || !slices.Equal(next.Names(), inner))
		default:
			return k.alters(t.Version, inner)
		}
	}
	return false
}

// alters reports whether what a version has at a path is elsewhere in the target, or has another form.
func (k *kind) alters(from string, path fieldpath.Path) bool {
	if isContent(path) && k.schemaAt(from, path) == nil {
		return false
	}
	next, problem := (&upgrade{kind: k, from: from}).follow(path, false)
	return problem != "" || !slices.Equal(next, path)
}

// isInput reports whether a rule makes other fields of the target from the value at a path.
func (k *kind) isInput(from string, path fieldpath.Path) bool {
	resolved, _ := k.Schemas[from].Resolve(path)
	exact, loose := k.Trip(path, from, k.target), k.Trip(resolved, from, k.target) // it may leave out indexes
	return exact.IsInput() || loose.IsInput()
}
