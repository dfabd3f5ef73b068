package manifest

import (
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// warnOfOldForm is for a patch that fails on the resource's old version. Crossplane observes that version until
// a pipeline has succeeded, and function-patch-and-transform ends it on any error but a missing field.
func (e *editor) warnOfOldForm(u *upgrade, p patch, isNested bool) {
	if p.writes || !p.isPatch || u.pair != nil || !slices.Contains(p.at, fieldpath.Segment{Name: "pipeline"}) {
		return
	}
	for i, segment := range p.to {
		old := u.schemaAt(u.from, p.to[:i])
		if old.IsList() && !segment.IsItem() || old.IsObject() && segment.IsItem() {
			remedy := fmt.Sprintf("after applying, write %s/%s into the resourceRefs of each, or first apply the "+
				"Composition once without this patch", u.Group, u.target)
			if isNested { // resourceRefs name only the Object
				remedy = "first apply the Composition once without this patch"
			}
			stuck := finding.CompositeStuck.At(finding.Place{}, fmt.Sprintf("%s: composites that exist still observe "+
				"%s, where the new path is a fatal error, so they stop syncing", p.text, u.from), remedy)
			if !slices.ContainsFunc(e.pinned, func(other problem) bool { return slices.Equal(other.path, p.at) }) {
				e.pinned = append(e.pinned, problem{stuck.AsWarning(), p.at})
			}
			return
		}
	}
}
