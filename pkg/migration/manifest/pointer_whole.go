package manifest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// mostParts is how many patches may take the place of one.
const mostParts = 40

// splitWhole replaces a patch that copies a value of another shape by patches of the parts that keep theirs:
//
//	spec.disks -> forProvider.disk   becomes   spec.disks[0] -> forProvider.disk
//
// It returns none if there are no such parts, or says why they would not do the same.
func (u *upgrade) splitWhole(p pointer, earlier []patch) (parts []patch, problem string) {
	if p.list == nil || p.holder.Get("fromFieldPath").Text() == "" {
		return nil, ""
	}
	whole := p.path()
	origins, lists, ok := u.partsOf(whole, p.writes)
	if !ok || len(origins) == 0 || slices.Contains(whole, fieldpath.EveryItem) {
		return nil, ""
	}
	if p.merge == nil {
		lists = []fieldpath.Path{whole}
	}
	taken := slices.IndexFunc(lists, func(path fieldpath.Path) bool { return u.isSet(path, earlier) })
	isRequired := p.holder.Get("policy").Get("fromFieldPath").Text() == "Required"
	switch {
	case len(origins) > mostParts:
		problem = fmt.Sprintf("it would take %d patches", len(origins))
	case p.holder.Get("transforms").Len() > 0:
		problem = "its transforms work on the whole"
	case isRequired && (p.writes || len(origins) > 1):
		problem = "Required accepts an empty list, and would refuse the missing item"
	case !p.writes && p.merge != nil:
		problem = "it merges whole lists"
	case p.writes && taken >= 0:
		problem = fmt.Sprintf("what the base or an earlier patch has in %s would no longer be replaced whole, or "+
			"cleared by an empty list", lists[taken])
	default:
		parts = p.replaceBy(origins)
	}
	if problem != "" {
		problem = fmt.Sprintf("its value has another shape in %s, and %s; copy %s by hand",
			u.target, problem, p.describe(origins))
	}
	return parts, problem
}

// partsOf also returns the outermost lists that become their item.
func (u *upgrade) partsOf(path fieldpath.Path, writes bool) (parts []origin, lists []fieldpath.Path, ok bool) {
	if next, problem := u.follow(path, writes); problem == "" {
		return []origin{{path, next}}, nil, true
	}
	old := u.schemaAt(u.from, path)
	if old.IsList() && u.Trip(path.Item(1), u.from, u.target).Surplus {
		parts, _, ok = u.partsOf(path.Item(0), writes)
		return parts, []fieldpath.Path{path}, ok
	}
	if !old.IsObject() || old.Others != nil || len(path) < 2 {
		return nil, nil, false
	}
	for _, name := range old.Names() {
		inner, innerLists, ok := u.partsOf(path.Child(name), writes)
		if !ok {
			return nil, nil, false
		}
		parts, lists = append(parts, inner...), append(lists, innerLists...)
	}
	return parts, lists, len(parts) > 0
}

// isSet reports whether the base or a patch gives a path a value.
func (u *upgrade) isSet(path fieldpath.Path, patches []patch) bool {
	return path.In(u.original).Len() > 0 || slices.ContainsFunc(patches, func(p patch) bool {
		return p.writes && (p.from.StartsWith(path) || path.StartsWith(p.from))
	})
}

// ends returns the paths that a patch of a part reads and writes.
func (p pointer) ends(part origin) (from, to string) {
	inside := crossplaneText(fieldpath.Of("_").With(part.from[len(p.path()):]...))[1:]
	own := respell(p.text, p.old, p.current[:p.depth].With(part.to...))
	if p.writes {
		return p.holder.Get("fromFieldPath").Text() + inside, own
	}
	return own, cmp.Or(p.holder.Get("toFieldPath").Text(), p.text) + inside
}

func (p pointer) replaceBy(parts []origin) (patches []patch) {
	p.replacement = jsontree.NewArray()
	for _, part := range parts {
		copied := p.holder.Clone()
		from, to := p.ends(part)
		copied.Set("fromFieldPath", jsontree.NewString(from))
		copied.Set("toFieldPath", jsontree.NewString(to))
		p.replacement.Push(copied)
		patches = append(patches, patch{p.use, part})
	}
	return patches
}

func (p pointer) describe(parts []origin) (text string) {
	const most = 3
	for _, part := range parts[:min(len(parts), most)] {
		from, to := p.ends(part)
		text = finding.Join(", ", text, from+" to "+to)
	}
	if len(parts) > most {
		text += " and so on"
	}
	return text
}

// replacePatches gives each list of patches the replacements, and has the comments follow the patches that shift.
func (e *editor) replacePatches(replaced []*use) {
	for len(replaced) > 0 {
		list, at := replaced[0].list, replaced[0].whole[:len(replaced[0].whole)-1]
		old := slices.Clone(list.Slice())
		list.Truncate(0)
		for i, item := range old {
			items := []*jsontree.Node{item}
			isHere := func(u *use) bool { return slices.Equal(u.whole, at.Item(i)) }
			if own := slices.IndexFunc(replaced, isHere); own >= 0 {
				items = replaced[own].replacement.Slice()
				replaced = slices.Delete(replaced, own, own+1)
			}
			for _, item := range items {
				e.origins = append(e.origins, origin{at.Item(i), at.Item(list.Len())})
				list.Push(item)
			}
		}
	}
}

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
