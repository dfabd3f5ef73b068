package conversion

import (
	"slices"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// A release may put a version between two that were neighbours. Their record then
// travels back to the version that wrote it: each hop takes what its steps ask for,
// and leaves the rest as the record between that version and its own target.

// adoptRecords adds such records to the incoming one, of which recorded says whether
// there is one. It returns the farthest version that wrote one, or "".
func (h *hop) adoptRecords(p *pass, preserved *record.Annotation, recorded bool) (owner string) {
	ahead := h.ahead[p.target]
	for at, name := range ahead {
		onTheWay := ahead[:at] // a record for one of these is a later hop's
		if at == 0 && recorded || preserved.Has(name, onTheWay) {
			// The object has been in that version since, so what it had before is out of date.
			preserved.Adopt(name, onTheWay, nil)
		} else if preserved.Adopt(name, onTheWay, &p.incoming) {
			owner = name
		}
	}
	return owner
}

// leftovers returns the entries that no step took. Those in lists find their
// items by the result, which the next hop will see.
func (p *pass) leftovers(root *jsontree.Node) *record.Record {
	var rest pass
	identified := map[string]bool{}
	for _, entry := range p.incoming.Remaining() {
		if entry.Mark == record.Items && entry.Via == "" {
			continue
		}
		rest.outgoing.Keep(entry)
		if entry.Via != "" || !slices.Contains(followedMarks, entry.Mark) {
			continue
		}
		path, _ := fieldpath.Parse(entry.Path)
		value := root
		rest.path = rest.path[:0]
		for _, segment := range path {
			if segment.Kind == fieldpath.Index && value.Kind() == jsontree.Array && !identified[string(rest.path)] {
				identified[string(rest.path)] = true
				rest.identifyItems(value, nil)
			}
			value, rest.path = descend(value, segment), segment.Append(rest.path)
		}
	}
	return &rest.outgoing
}
