package migration

import (
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

func (p *planner) checkRoute(r route) error {
	from, to := r.from.Names(), r.to.Names()
	source, target := p.old.At(from), p.targetSchema(to)
	switch {
	case from[0] != to[0]:
		return fmt.Errorf("%s and %s are written separately, so nothing can move between them; use a drop",
			from[0].Name, to[0].Name)
	case from[len(from)-1].Kind != fieldpath.Field || to[len(to)-1].Kind != fieldpath.Field:
		return fmt.Errorf("a move joins two fields; take the last * off %s and %s", from, to)
	case p.mergedInto[from.String()]:
		return movesOnToo(from)
	case slices.ContainsFunc(p.firsts, func(first fieldpath.Path) bool { return from.StartsWith(first) }):
		return fmt.Errorf("an earlier rule has moved %s away; move it once, and copy it from there", r.from)
	case slices.ContainsFunc(p.awaited, func(earlier fieldpath.Path) bool { return slices.Equal(earlier, to) }):
		return fmt.Errorf("an earlier rule moves another field to %s; correct the target, or use a union rule", r.to)
	case relate(source.Item(), target.Item()) == unrelated:
		return cannotBecome(from, source, to, target)
	}
	if err := p.checkLists(r); err != nil || !p.joinsLists(r) {
		return err
	}
	return inDifferentLists(r)
}

func inDifferentLists(r route) error {
	return fmt.Errorf("%s and %s are in different lists; move the one list to the other first, or write [0]", r.from, r.to)
}

func movesOnToo(from fieldpath.Path) error {
	return fmt.Errorf("an earlier rule has merged a field into %s, and it would move on too; put this rule first", from)
}

func cannotBecome(from fieldpath.Path, source *schema.Node, to fieldpath.Path, target *schema.Node) error {
	return fmt.Errorf("%s (%s) cannot become %s (%s); use a rule that changes its value, such as cel",
		from, source.Describe(), to, target.Describe())
}

// checkLists refuses a move that would have to choose among a list's items.
func (p *planner) checkLists(r route) error {
	shared := sharedNames(r.from.Names(), r.to.Names())
	for _, path := range []fieldpath.Path{r.from, r.to} {
		names := 0
		for i, segment := range path {
			if !segment.IsItem() {
				names++
			}
			wasList, isEvery := p.old.At(path[:i]).IsList(), segment.Kind == fieldpath.AnyIndex
			staysList := wasList && p.next.At(path[:i]).IsList()
			switch {
			case names <= shared && segment.Kind == fieldpath.Index && staysList:
				return fmt.Errorf("a move inside a list applies to all of its items; write %s[*]", path[:i])
			case isWithin(r.from, initPath) != isWithin(r.to, initPath) && wasList && isEvery:
				return fmt.Errorf("%s can merge by index only into the same path of forProvider, "+
					"which the older version must have too; use a hook", r.from)
			case names <= shared || i == len(path)-1 && isEvery:
			case segment.Kind == fieldpath.AnyKey || isEvery && staysList || segment.Index > 0:
				return fmt.Errorf("%s and %s are not in the same list or map, so only a first item can move; "+
					"write [0], or use a cel rule", r.from, r.to)
			}
		}
	}
	return nil
}

// noteChoices warns where a move leaves a value without effect, and the rule does not say so.
func (p *planner) noteChoices(r route) {
	from, to := r.from.Names(), r.to.Names()
	isTarget := func(earlier fieldpath.Path) bool { return slices.Equal(earlier, to) }
	if p.old.At(to) != nil && slices.ContainsFunc(p.targets, isTarget) {
		p.warnOfMove(from, fmt.Sprintf("an earlier rule moves another field to %s, and that one wins; "+
			"correct the target, or use a union rule", to))
	}
	p.targets = append(p.targets, to)
	if entersList(p.old, from, sharedNames(from, to)) {
		p.firsts = append(p.firsts, from)
	}
	p.warnOfLaterItems(r)
}

// warnOfLaterItems is for a move between two lists that does not say which items it means.
func (p *planner) warnOfLaterItems(r route) {
	shared := sharedNames(r.from.Names(), r.to.Names())
	isInList := func(root *schema.Node, path fieldpath.Path) bool {
		return root.At(path) != nil && entersList(root, path.Names(), shared)
	}
	isFirst := func(segment fieldpath.Segment) bool { return segment.Kind == fieldpath.Index }
	if isInList(p.old, r.from) && isInList(p.next, r.to) && !slices.ContainsFunc(slices.Concat(r.from, r.to), isFirst) {
		p.warnOfMove(r.from, "only the first item's value moves; write [*] in both paths to move all, or [0] to accept that")
	}
}

func (p *planner) warnOfMove(from fieldpath.Path, warning string) {
	path, _ := p.old.Resolve(from)
	change := Change{Path: path.String(), Change: Removed, Step: "move", Warning: warning}
	if from.StartsWith(specPath) && !slices.Contains(p.changes, change) {
		p.changes = append(p.changes, change)
	}
}

// joinsLists is true for a move from every item of one list to those of another.
func (p *planner) joinsLists(r route) bool {
	from, to := listsOf(r)
	return from != nil && p.old.At(from).IsList() && p.targetSchema(to).IsList()
}

// haveItems is true for two lists, and for two maps.
func haveItems(a, b *schema.Node) bool { return a.IsList() && b.IsList() || a.IsMap() && b.IsMap() }

// listsOf returns the lists or maps, apart from those that they share, of which both paths name every item; or nil.
func listsOf(r route) (from, to fieldpath.Path) {
	shared := sharedNames(r.from.Names(), r.to.Names())
	list := func(path fieldpath.Path) fieldpath.Path {
		for i, segment := range path[:len(path)-1] {
			isEvery := segment.Kind == fieldpath.AnyIndex || segment.Kind == fieldpath.AnyKey
			if isEvery && len(path[:i].Names()) > shared {
				return path[:i]
			}
		}
		return nil
	}
	if from, to = list(r.from), list(r.to); from == nil || to == nil || isWithin(from, initPath) != isWithin(to, initPath) {
		return nil, nil
	}
	return from, to
}
