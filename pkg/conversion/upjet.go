package conversion

import (
	"github.com/convgen/convgen/internal/fieldpath"
	"github.com/convgen/convgen/internal/jsontree"
	"github.com/convgen/convgen/internal/record"
)

// adoptUpjetFields reads upjet's annotation, {path: value}, as if a stash had
// saved its values. upjet never clears it, so it counts only until convgen has
// left a record for the pair: after that it would revive deleted fields.
func (p *pass) adoptUpjetFields(root *field) {
	fields, _ := jsontree.Parse(p.upjet) // nil, if it does not parse
	for text, value := range fields.Members() {
		path, _ := fieldpath.Parse(text)
		if stashed := root.stashPath(path); stashed != "" {
			p.incoming.Put(record.Saved, stashed, value.String())
		}
	}
}

// stashPath spells a path as records do, or returns "" if no stash is there.
func (f *field) stashPath(path fieldpath.Path) string {
	var spelled []byte
	for _, segment := range path {
		if f.unwrap != nil && segment.Kind == fieldpath.Index && segment.Index == 0 {
			continue
		}
		next := f.find(segment)
		if next == nil && segment.Kind == fieldpath.Field {
			next = f.values
		}
		if next == nil {
			return ""
		}
		f, spelled = next, segment.Append(spelled)
	}
	if f.stash == nil {
		return ""
	}
	return string(spelled)
}
