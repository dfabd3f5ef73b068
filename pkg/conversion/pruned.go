package conversion

import (
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// mayBeInApply is false for an object on its way to or from etcd, which has no resourceVersion.
func mayBeInApply(meta *jsontree.Node, apply record.Apply) bool {
	if meta.Get("resourceVersion").Text() != "" {
		for _, entry := range meta.Get("managedFields").Items() {
			if entry.Get("operation").Text() == "Apply" {
				return true
			}
		}
	}
	return apply.IsPruned()
}

// restoreBlocks makes blocks of the nulls that Kubernetes 1.34 leaves where it prunes all of a block's members.
// As a deleted block, such a null would take with it what the record holds for other managers. Any other null
// stays: it may be a manifest's own, and an empty selector would select anything.
func restoreBlocks(at string, value *jsontree.Node, types *shape.Shape, preserved *record.Annotation) {
	for name, member := range value.Members() {
		switch block := types.Member(name); {
		case block == nil || block.Type != shape.Object:
		case member.Kind() != jsontree.Null:
			restoreBlocks(fieldpath.Join(at, name), member, block, preserved)
		case !block.IsNullable() && preserved.HasEntryIn(fieldpath.Join(at, name)):
			value.Set(name, jsontree.NewObject())
		}
	}
}
