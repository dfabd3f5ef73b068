package conversion

import (
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// adoptUpjetFields reads upjet's annotation, {path: value}, as if a stash had
// saved its values. upjet never clears it, so it counts only until convgen has
// left a record for the pair: after that it would revive deleted fields.
func (p *pass) adoptUpjetFields(root *field) {
	fields, _ := jsontree.Parse(p.upjet) // nil, if it does not parse
	stashes, padding := jsontree.NewObject(), mostPadding
	for text, value := range fields.Members() {
		path, _ := fieldpath.Parse(text)
		if stashed, inner := root.stashOn(path); stashed != "" && value.Kind() != jsontree.Null {
			stashes.Set(stashed, padding.withValueAt(stashes.Get(stashed), inner, value))
		}
	}
	for path, value := range stashes.Members() {
		p.incoming.Put(record.Saved, path, value.String())
	}
}

// stashOn finds the stash on a path. It returns its path as records spell it, or
// "" if there is none, and the rest of the path.
func (f *field) stashOn(path fieldpath.Path) (string, fieldpath.Path) {
	var spelled []byte
	for i, segment := range path {
		if f.unwrap != nil && segment.Kind == fieldpath.Index && segment.Index == 0 {
			continue
		}
		next := f.find(segment)
		if next == nil && segment.Kind == fieldpath.Field {
			next = f.values
		}
		if next == nil {
			break
		}
		f, spelled = next, segment.Append(spelled)
		if f.stash != nil {
			return string(spelled), path[i+1:]
		}
	}
	return "", nil
}

// padding is how many more items may be made to reach an index. Four bytes of a path can ask for a hundred.
type padding int

// mostPadding is ten for each path that the annotation has room for.
const mostPadding padding = 1 << 16

// withValueAt builds a block from its leaves. Users can write the paths, so their
// depth and indexes are limited.
func (left *padding) withValueAt(block *jsontree.Node, path fieldpath.Path, value *jsontree.Node) *jsontree.Node {
	const limit = 100
	switch {
	case len(path) == 0:
		return value
	case len(path) > limit:
	case path[0].Kind == fieldpath.Field:
		if block.Kind() != jsontree.Object {
			block = jsontree.NewObject()
		}
		block.Set(path[0].Name, left.withValueAt(block.Get(path[0].Name), path[1:], value))
	case path[0].Kind == fieldpath.Index && path[0].Index < min(limit, block.Len()+int(*left)):
		if block.Kind() != jsontree.Array {
			block = jsontree.NewArray()
		}
		for block.Len() <= path[0].Index {
			block.Push(jsontree.NewObject())
			*left--
		}
		block.SetItem(path[0].Index, left.withValueAt(block.Item(path[0].Index), path[1:], value))
	}
	return block
}
