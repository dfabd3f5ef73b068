package conversion

import (
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// To see what an apply removes, the API server converts the whole object and a pruned one to each other manager's
// version, cuts the whole one down to the paths that the pruned one has, and converts that back. The whole one's
// record passes as a single path, and would bring back what the user removed. So both get an empty annotation for
// each path that the other version lacks, and the way back forgets a value whose marker was cut.
//
// These conversions all lead from the request's version and back to it, so markers do not reach what is stored.

var markerSize = len(record.Marker(""))

// runWithMarkers is run for an object that has markers, or may be in an apply.
func (pr *program) runWithMarkers(root *jsontree.Node, meta *metadata, at, end int, options Options) error {
	kept, gone, isWayBack := meta.takeMarkers(root)
	if (isWayBack || meta.apply.RestoresBlocks()) && meta.preserved.Len() > 0 {
		restoreBlocks(root.Get("spec"), pr.types[at].Member("spec"))
	}
	for _, path := range kept {
		makeBlocksAround(path, root, pr.types[at])
	}
	if len(gone) > 0 && pr.forgetsNoOther(root, gone, at, end, options) {
		meta.preserved.Forget(gone)
	}
	if isWayBack || !meta.apply.Marks() {
		return pr.runHops(root, meta, at, end, options)
	}
	paths := lackedPaths(nil, "spec", root.Get("spec"), pr.types[end].Member("spec"))
	var source *jsontree.Node
	if paths != nil && meta.apply.HasUID { // only a whole object's list is ever read
		source = root.Clone()
	}
	if err := pr.runHops(root, meta, at, end, options); err != nil {
		return err
	}
	if meta.apply.IsPruned() && meta.preserved.Len() == 0 {
		return nil // without a record of its own, it cuts the whole one's away
	}
	hidden := meta.preserved.Hidden(paths)
	if hidden != nil && (source == nil || !pr.showsNone(source, hidden, root, at, end, options)) {
		hidden = nil
	}
	addMarkers(root, paths, hidden)
	return nil
}

// readManagers gives [record.Apply.InApply] and [record.Apply.ManagedAtBoth].
func readManagers(meta *jsontree.Node, source, target string) (inApply, atBoth bool) {
	if meta.Get("resourceVersion").Text() == "" {
		return false, false
	}
	atSource, atTarget, ownsList := false, false, false
	for _, entry := range meta.Get("managedFields").Items() {
		_, version, _ := strings.Cut(entry.Get("apiVersion").Text(), "/")
		inApply = inApply || entry.Get("operation").Text() == "Apply"
		atSource, atTarget = atSource || version == source, atTarget || version == target
		owned := entry.Get("fieldsV1").Get("f:metadata").Get("f:annotations")
		ownsList = ownsList || owned.Member("f:"+record.HiddenKey) != nil
	}
	// An owned list would outlast a cut that takes every marker, and all its values would be forgotten.
	return inApply, atSource && atTarget && !ownsList
}

// restoreBlocks makes blocks of the nulls that Kubernetes 1.34 leaves where it prunes all of a block's members.
// As a deleted block, such a null would take with it what the record holds for other managers.
func restoreBlocks(value *jsontree.Node, types *shape.Shape) {
	for name, member := range value.Members() {
		switch block := types.Member(name); {
		case block == nil || block.Type != shape.Object:
		case member.Kind() == jsontree.Null && !block.IsNullable():
			value.Set(name, jsontree.NewObject())
		default:
			restoreBlocks(member, block)
		}
	}
}

// makeBlocksAround gives a hidden value the blocks that it returns to. In a Go type, their nulls are gone.
func makeBlocksAround(text string, block *jsontree.Node, types *shape.Shape) {
	path, _ := fieldpath.Parse(text) // nil, if a user wrote something else
	for _, segment := range path[:max(len(path)-1, 0)] {
		types = types.Member(segment.Name)
		if types == nil || types.Type != shape.Object || block.Kind() != jsontree.Object {
			return
		}
		if block.Member(segment.Name) == nil {
			block.Set(segment.Name, jsontree.NewObject())
		}
		block = block.Get(segment.Name)
	}
}

// lackedPaths adds the paths in a value that the types lack. It does not enter lists, whose items may shift.
func lackedPaths(paths []string, at string, value *jsontree.Node, types *shape.Shape) []string {
	for name, member := range value.Members() {
		if len(at) > record.LongestBlockPath || len(paths)*markerSize > record.MarkerLimit {
			break
		}
		path, memberTypes := fieldpath.Join(at, name), types.Member(name)
		if memberTypes == nil {
			paths = append(paths, path)
		}
		paths = lackedPaths(paths, path, member, memberTypes)
	}
	return paths
}

// showsNone reports whether the source converts to the same spec without these values.
// Then no manager at that version can own one, and forgetting it takes nothing from them.
func (pr *program) showsNone(
	source *jsontree.Node, paths []string, converted *jsontree.Node, at, end int, options Options,
) bool {
	gone := map[string]bool{}
	for _, path := range paths {
		gone[path] = true
	}
	record.Remove(source.Get("spec"), "spec", gone)
	meta := readMetadata(source, options)
	err := pr.runHops(source, &meta, at, end, options)
	return err == nil && jsontree.Equal(source.Get("spec"), converted.Get("spec"))
}

// addMarkers adds all or none: where the API server would refuse their size, a value lingers instead.
func addMarkers(root *jsontree.Node, paths, hidden []string) {
	meta := root.Get("metadata")
	list := jsontree.NewStrings(slices.Insert(hidden, 0, meta.Get("resourceVersion").Text())).Canonical()
	size := len(list) + len(paths)*markerSize
	for name, value := range meta.Get("annotations").Members() {
		size += len(name) + len(value.Text())
	}
	kind := meta.Get("annotations").Kind()
	if size > record.MarkerLimit || meta.Kind() != jsontree.Object || kind > jsontree.Null && kind != jsontree.Object {
		return
	}
	annotations := meta.Block("annotations")
	annotations.Set(record.HiddenKey, jsontree.NewString(list))
	for _, path := range paths {
		annotations.Set(record.Marker(path), jsontree.NewString(""))
	}
}

// takeMarkers removes an object's markers. If they are from this request, it returns
// the hidden paths that have kept theirs, and those that have not.
func (m *metadata) takeMarkers(root *jsontree.Node) (kept []string, gone map[string]bool, current bool) {
	if !m.marked {
		return nil, nil, false
	}
	meta := root.Get("metadata")
	annotations := meta.Get("annotations")
	parsed, _ := jsontree.Parse(annotations.Get(record.HiddenKey).Text()) // nil, if a user wrote something else
	list := parsed.Texts()
	current = len(list) > 0 && (m.apply.IsPruned() || list[0] != "" && list[0] == meta.Get("resourceVersion").Text())
	if current {
		gone = map[string]bool{}
		for _, path := range list[1:] {
			if annotations.Member(record.Marker(path)) == nil {
				gone[path] = true
			} else {
				kept = append(kept, path)
			}
		}
	}
	for name := range annotations.Members() {
		if record.IsMarker(name) {
			annotations.Set(name, nil)
		}
	}
	dropIfEmpty(meta, "annotations")
	return kept, gone, current
}
