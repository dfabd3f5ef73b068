package kustomize

import "slices"

// chain is the overlays from a file out to one that nothing uses, each after its components.
type chain []*overlay

// mostChains bounds what overlays that share overlays can multiply to. Those left over may still reach the file.
const mostChains = 1000

// chains returns at least one, which is empty if nothing names the file.
func (x *Index) chains(file string) (all []chain) {
	var follow func(path string, inner chain)
	follow = func(path string, inner chain) {
		users := x.users[path]
		if users == nil && path != "" { // a folder further up may be another repository's, so it comes second
			users = x.usersOf(path)
		}
		before := len(all)
		for _, o := range users {
			if len(all) < mostChains && !slices.Contains(inner, o) {
				follow(o.folder, x.extended(slices.Clip(inner), o, path))
			}
		}
		if len(all) == before {
			all = append(all, inner)
		}
	}
	follow(file, nil)
	return all
}

// extended adds an overlay that uses a path. What a component brings is changed only by the components after it.
func (x *Index) extended(c chain, outer *overlay, path string) chain {
	seen := map[*overlay]bool{}
	var add func(o *overlay, components []string)
	add = func(o *overlay, components []string) {
		seen[o] = true
		for _, folder := range components {
			if component := x.byFolder[folder]; component != nil && !seen[component] {
				add(component, component.components)
			}
		}
		c = append(c, o)
	}
	add(outer, outer.components[slices.Index(outer.components, path)+1:])
	return c
}
