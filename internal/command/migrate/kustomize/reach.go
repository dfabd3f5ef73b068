package kustomize

import (
	"cmp"
	"path/filepath"
	"slices"
	"sync"

	"github.com/convgen/convgen/internal/file/document"
)

// Reach is the overlays that may build a file.
type Reach struct {
	overlays []*overlay
	// chains returns the overlays of each build, in the order that they apply.
	chains func() []chain
	// Partial says that a test compares its objects with a cluster's, or patches those with them.
	Partial bool
	// Namespaces are those that overlays give its objects in the end.
	Namespaces []Namespace
}

// Namespace is one that an overlay sets.
type Namespace struct {
	Name string
	At   document.Position
}

// Reach returns what may build a file, by its real path.
func (x *Index) Reach(file string, inChart bool) *Reach {
	first := append(x.usersOf(file), x.unbound...)
	if inChart {
		first = append(first, x.ofCharts...)
	}
	users := closure(first, func(o *overlay) []*overlay { return x.usersOf(o.folder) })
	// A component changes the resources of the kustomization that names it.
	return &Reach{
		overlays: closure(users, x.componentsOf), chains: sync.OnceValue(func() []chain { return x.chains(file) }),
		Partial: x.isPartial(file), Namespaces: x.namespaces(file),
	}
}

func (x *Index) componentsOf(o *overlay) (components []*overlay) {
	for _, path := range o.components {
		if component := x.byFolder[path]; component != nil {
			components = append(components, component)
		}
	}
	return components
}

func closure(first []*overlay, next func(*overlay) []*overlay) (all []*overlay) {
	seen := map[*overlay]bool{}
	for queue := slices.Clip(first); len(queue) > 0; queue = queue[1:] {
		if o := queue[0]; !seen[o] {
			seen[o], all, queue = true, append(all, o), append(queue, next(o)...)
		}
	}
	return all
}

// namespaces follows a file out to each overlay that nothing uses. The outermost namespace wins.
func (x *Index) namespaces(file string) (found []Namespace) {
	type visit struct {
		overlay *overlay
		inner   Namespace
	}
	seen := map[visit]bool{}
	var follow func(o *overlay, inner Namespace)
	follow = func(o *overlay, inner Namespace) {
		if seen[visit{o, inner}] {
			return
		}
		seen[visit{o, inner}] = true
		for _, each := range append(closure(x.componentsOf(o), x.componentsOf), o) {
			if each.namespace != "" {
				inner = Namespace{each.namespace, each.at}
			}
		}
		users := x.usersOf(o.folder)
		if users == nil && inner.Name != "" {
			found = append(found, inner)
		}
		for _, user := range users {
			follow(user, inner)
		}
	}
	for _, o := range x.usersOf(file) {
		follow(o, Namespace{})
	}
	slices.SortStableFunc(found, func(a, b Namespace) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(found, func(a, b Namespace) bool { return a.Name == b.Name })
}

// usersOf returns the overlays that name a path. Flux and Argo CD take all under a folder without a kustomization.
func (x *Index) usersOf(path string) []*overlay {
	users := slices.Clone(x.users[path])
	for folder := filepath.Dir(path); x.byFolder[folder] == nil; folder = filepath.Dir(folder) {
		users = append(users, x.users[folder]...)
		if folder == filepath.Dir(folder) {
			break
		}
	}
	return users
}
