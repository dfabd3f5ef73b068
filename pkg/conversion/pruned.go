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
	if spec.Member(initProvider) != nil && !preserved.Paths().HasInside(fieldpath.Of("spec", initProvider)) {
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
	entries := sync.OnceValue(preserved.Paths)
	eachNullBlock(fieldpath.Of("spec"), root.Get("spec"), pr.types[at].Member("spec"), func(block fieldpath.Path) bool {
		return slices.ContainsFunc(pr.spellings(block, at, end), entries().HasInside)
	})
}

// eachNullBlock replaces with {} the null blocks that restores asks for.
func eachNullBlock(at fieldpath.Path, value *jsontree.Node, types *shape.Shape, restores func(fieldpath.Path) bool) {
	if types == nil || types.Type != shape.Object && types.Type != shape.List {
		return
	}
	for i, item := range value.Items() {
		eachNullBlock(at.Item(i), item, types.Items, restores)
	}
	for name, member := range value.Members() {
		switch block := types.Member(name); {
		case member.Kind() >= jsontree.Array:
			eachNullBlock(at.Child(name), member, block, restores)
		case member.Kind() != jsontree.Null || block == nil || block.Type != shape.Object:
		case !block.IsNullable() && restores(at.Child(name)):
			value.Set(name, jsontree.NewObject())
		}
	}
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
