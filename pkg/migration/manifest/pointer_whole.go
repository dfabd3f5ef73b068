package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// mostParts is how many patches may take the place of one.
const mostParts = 40

// splitWhole replaces a patch that copies a value of another shape by patches of the parts that keep theirs:
//
//	spec.disks -> forProvider.disk   becomes   spec.disks[0] -> forProvider.disk
//
// It returns none if there are no such parts, and may say why. A patch whose source lacks all that changes stays.
func (u *upgrade) splitWhole(p pointer, earlier []patch) (parts []patch, problem string) {
	if p.list == nil || p.holder.Get("fromFieldPath").Text() == "" {
		return nil, ""
	}
	whole, s := p.path(), &splitter{upgrade: u, use: p.use}
	var source *schema.Node
	if p.source != nil {
		source = p.source()
	}
	switch ok := s.split(whole, source); {
	case !ok || len(s.parts) == 0:
		return nil, ""
	case slices.Equal(s.parts[0].from, whole):
		return s.parts, ""
	case slices.Contains(whole, fieldpath.EveryItem):
		return nil, ""
	case p.merge == nil:
		s.lists = []fieldpath.Path{whole}
	}
	taken := slices.IndexFunc(s.lists, func(path fieldpath.Path) bool { return u.isSet(path, earlier) })
	isRequired := p.holder.Get("policy").Get("fromFieldPath").Text() == "Required"
	isOne := len(s.parts) == 1 && slices.Equal(s.parts[0].from, whole.Item(0))
	switch {
	case isOne && hasItems(source) && p.merge == nil:
	case len(s.parts) > mostParts:
		problem = fmt.Sprintf("it would take %d patches", len(s.parts))
	case p.holder.Get("transforms").Len() > 0:
		problem = "its transforms work on the whole"
	case isRequired && (p.writes || !isOne):
		problem = "Required accepts an empty list, and would refuse the missing item"
	case !p.writes && p.merge != nil:
		problem = "it merges whole lists"
	case !p.writes && !isOne && !p.writesStatus():
		problem = "what its destination has already would no longer be replaced whole"
	case p.writes && taken >= 0:
		problem = fmt.Sprintf("what the base or an earlier patch has in %s would no longer be replaced whole, or "+
			"cleared by an empty list", s.lists[taken])
	}
	if problem != "" {
		return nil, fmt.Sprintf("its value has another shape in %s, and %s; copy %s by hand",
			u.target, problem, p.describe(s.parts))
	}
	p.replaceBy(s.parts)
	return s.parts, ""
}

// splitter collects the parts of a value, and its lists that become their item.
type splitter struct {
	*upgrade
	use   *use
	parts []patch
	lists []fieldpath.Path
}

// split is false if a part changes in a way that no patch can follow.
func (s *splitter) split(path fieldpath.Path, source *schema.Node) bool {
	if next, problem := s.followFrom(source, path, s.use.writes); problem == "" {
		s.parts = append(s.parts, patch{s.use, origin{path, next}, source})
		return true
	}
	old := narrowed(s.schemaAt(s.from, path), source)
	if old.IsList() && s.Trip(path.Item(1), s.from, s.target).Surplus {
		s.lists = append(s.lists, path)
		return fitsOneItem(source) && s.split(path.Item(0), source.Exactly(fieldpath.Path{}.Item(0)))
	}
	isStuck := func(name string) bool { return !s.split(path.Child(name), source.Member(name)) }
	first, trip := len(s.parts), s.Trip(path, s.from, s.target)
	if !old.IsObject() || old.Others != nil || len(old.Fields) == 0 || len(path) < 2 ||
		slices.ContainsFunc(old.Names(), isStuck) {
		return false
	}
	leaves := func(part patch) bool {
		return len(part.from) != len(path)+1 || !slices.Equal(part.to, trip.To.With(part.from[len(path)]))
	}
	if source != nil && !slices.ContainsFunc(s.parts[first:], leaves) { // a rule changes only what the source lacks
		s.parts = append(s.parts[:first], patch{s.use, origin{path, trip.To}, source})
	}
	return true
}

// isSet reports whether the base or a patch gives a path a value.
func (u *upgrade) isSet(path fieldpath.Path, patches []patch) bool {
	return path.In(u.original).Len() > 0 || slices.ContainsFunc(patches, func(p patch) bool {
		return p.writes && (p.from.StartsWith(path) || path.StartsWith(p.from))
	})
}

// writesStatus reports whether a patch that reads the resource writes where no user has set a value.
func (p pointer) writesStatus() bool {
	to := cmp.Or(p.holder.Get("toFieldPath").Text(), p.text)
	return p.holder.Get("type").Text() == "ToCompositeFieldPath" && !strings.HasPrefix(to, "spec")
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

func (p pointer) replaceBy(parts []patch) {
	p.replacement = jsontree.NewArray()
	for _, part := range parts {
		copied := p.holder.Clone()
		from, to := p.ends(part.origin)
		copied.Set("fromFieldPath", jsontree.NewString(from))
		copied.Set("toFieldPath", jsontree.NewString(to))
		p.replacement.Push(copied)
	}
}

// describe names the first parts that get another path.
func (p pointer) describe(parts []patch) (text string) {
	const most = 3
	moved := xslices.Filter(parts, func(part patch) bool { return !slices.Equal(part.from, part.to) })
	moved = moved[:min(len(moved), most)]
	for _, part := range moved {
		from, to := p.ends(part.origin)
		text = finding.Join(", ", text, from+" to "+to)
	}
	if len(parts) > len(moved) {
		text = finding.Join(", and ", text, "each other field")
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
