package conversion

import (
	"slices"
	"strings"
	"sync"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// This file has the rules for the nulls that Kubernetes 1.34 leaves where an apply prunes all of a block's members.

const initProvider = "initProvider"

func init() {
	step.AroundGoTypes = func(converter any, object *jsontree.Node, version string) func(*jsontree.Node) {
		return converter.(*Converter).aroundGoTypes(object, version)
	}
}

func (c *Converter) aroundGoTypes(root *jsontree.Node, to string) (after func(result *jsontree.Node)) {
	group, from, _ := strings.Cut(root.Get("apiVersion").Text(), "/")
	entry, meta := c.delegated[groupKind{group, root.Get("kind").Text()}], readMetadata(root)
	meta.apply.APIServer, meta.apply.Applied = true, isApplied(root.Get("metadata"))
	if entry == nil || !meta.apply.MayBeInApply() {
		return nil
	}
	pr, err := entry.program()
	if err != nil || !slices.Contains(pr.versions, from) || !slices.Contains(pr.versions, to) {
		return nil // the conversion itself reports it
	}
	hadInitProvider := root.Get("spec").Get(initProvider) != nil
	pr.restoreBlocks(root, &meta.preserved, slices.Index(pr.versions, from), slices.Index(pr.versions, to))
	return func(result *jsontree.Node) {
		if !hadInitProvider { // upjet's types always write one
			dropInitProvider(result, readMetadata(result).preserved)
		}
	}
}

func isApplied(meta *jsontree.Node) bool {
	if meta.Get("resourceVersion").Text() != "" {
		for _, entry := range meta.Get("managedFields").Items() {
			if entry.Get("operation").Text() == "Apply" {
				return true
			}
		}
	}
	return false
}

// dropInitProvider removes an empty one, which the API server would keep as null, and refuse.
// It stays if a record has an entry in it, which would go with it.
func dropInitProvider(root *jsontree.Node, preserved record.Annotation) {
	spec := root.Get("spec")
	if spec.Member(initProvider) != nil && !preserved.Index().HasInside(fieldpath.Of("spec", initProvider)) {
		dropIfEmpty(spec, initProvider)
	}
}

// restoreBlocks makes blocks of the nulls around a record's entries. As a deleted block, such a null would take
// with it what the record holds for other managers. Any other null stays: it may be a manifest's own, and an
// empty selector would select anything.
func (pr *program) restoreBlocks(root *jsontree.Node, preserved *record.Annotation, at, end int) {
	if preserved.Len() == 0 {
		return
	}
	finder := nullFinder{sync.OnceValue(preserved.Index), func(path fieldpath.Path) []fieldpath.Path {
		return pr.spellings(path, at, end)
	}}
	finder.restore(fieldpath.Of("spec"), root.Get("spec"), pr.types[at].Member("spec"))
}

type nullFinder struct {
	entries   func() record.Index
	spellings func(fieldpath.Path) []fieldpath.Path
}

// restore takes a path with the indexes that the record has, since an apply may also remove or add items.
func (f nullFinder) restore(at fieldpath.Path, value *jsontree.Node, types *shape.Shape) {
	if types == nil {
		return
	}
	if value.Item(0).Kind() == jsontree.Object {
		for recorded, now := range f.positions(at, value) {
			if now >= 0 {
				f.restore(at.Item(recorded), value.Item(now), types.Items)
			}
		}
	}
	for name, member := range value.Members() {
		switch block := types.Member(name); {
		case block == nil || block.Type != shape.Object && block.Type != shape.List:
		case member.Kind() >= jsontree.Array:
			f.restore(at.Child(name), member, block)
		case member.Kind() != jsontree.Null || block.Type != shape.Object || block.IsNullable():
		case slices.ContainsFunc(f.spellings(at.Child(name)), f.entries().HasInside):
			value.Set(name, jsontree.NewObject())
		}
	}
}

// positions says where each recorded item of a keyed list is now. The API
// server prunes nothing inside any other list, so a null there is a manifest's own.
func (f nullFinder) positions(at fieldpath.Path, list *jsontree.Node) []int {
	for _, path := range f.spellings(at) {
		identity, _ := jsontree.Parse(f.entries().Items(path)) // nil, if there is none
		if identity.Get("keys").Len() > 0 {
			return positionsOf(identity, list)
		}
	}
	return nil
}

// spellings returns a block's path before and after each step between two versions. An entry has one of them.
func (pr *program) spellings(block fieldpath.Path, at, end int) []fieldpath.Path {
	var effects []step.Effect
	for _, h := range pr.hops[min(at, end):max(at, end)] {
		effects = append(effects, h.effects...)
	}
	trip, paths := step.Trip{Down: end < at, To: block}, []fieldpath.Path{block}
	if trip.Down {
		slices.Reverse(effects)
	}
	for i := range effects {
		trip.Follow(effects[i : i+1])
		paths = append(paths, trip.Places()...)
	}
	return paths
}
