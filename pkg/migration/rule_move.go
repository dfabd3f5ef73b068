package migration

import (
	"fmt"
	"maps"
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/pkg/conversion"
)

// route is a field's path in the old version and in the new.
type route struct{ from, to fieldpath.Path }

func (p *planner) applyMoveRule(rule *config.Move) error {
	sources, targets := p.roots.expand(rule.From), p.roots.expand(rule.To)
	if len(sources) != len(targets) {
		return invalidf("start both of %s and %s with spec. or status., or neither", rule.From, rule.To)
	}
	if sameNames(sources[0], targets[0]) {
		return invalidf("%s moves to itself; remove the rule", rule.From)
	}
	if !anyExists(p.old, sources) {
		return p.roots.unknownPath("the older version", rule.From, p.old)
	}
	var routes []route
	for i, from := range sources {
		if p.old.At(from) != nil && p.targetSchema(targets[i]) != nil {
			routes = append(routes, route{from, targets[i]})
		}
	}
	if routes == nil {
		if anyExists(p.next, targets) {
			return fmt.Errorf("no block has both %s in the older version and %s in the newer; "+
				"write both paths in full", rule.From, rule.To)
		}
		return p.roots.unknownPath("the newer version", rule.To, p.next)
	}
	for _, r := range routes {
		if p.isAutomatic(r) {
			continue
		}
		if err := p.moveUnit(r); err != nil {
			return invalidRule{err}
		}
	}
	return nil
}

// targetSchema is the new version's schema at a path. A field that is renamed
// and also leaves initProvider has forProvider's.
func (p *planner) targetSchema(path fieldpath.Path) *schema.Node {
	if target := p.next.At(path); target != nil || !isWithin(path, initPath) {
		return target
	}
	return p.next.At(inForProvider(path))
}

func (p *planner) moveUnit(r route) error {
	if err := p.checkRoute(r); err != nil {
		return err
	}
	p.noteChoices(r)
	r = route{r.from.Names(), r.to.Names()}
	// places has where each member is once the early steps have run.
	places := map[string]fieldpath.Path{}
	for _, name := range p.old.At(parentOf(r.from)).Item().UnitOf(lastName(r.from)).Members() {
		places[name] = parentOf(r.from).Child(name)
	}
	var merged []route
	for _, member := range append([]route{r}, p.followers(r)...) {
		if existing := p.old.At(member.to); existing == nil || isWithin(member.from, member.to) ||
			relate(existing.Item(), p.targetSchema(member.to).Item()) == unrelated {
			places[lastName(member.from)] = p.rename(member.from, member.to)
		} else {
			places[lastName(member.from)], merged = member.to, append(merged, member)
			p.mergedInto[member.to.String()] = true
		}
	}
	if err := p.merge(r, merged); err != nil {
		return err
	}
	// They must still be one unit when they leave initProvider.
	value := places[lastName(r.from)]
	for _, place := range places {
		field := p.old.At(place)
		if field != nil && !slices.Equal(place, value) && slices.Equal(parentOf(place), parentOf(value)) {
			reference := *field
			reference.Populates = lastName(value)
			p.old = p.old.With(place, &reference)
		}
	}
	return nil
}

// isAutomatic is true for the move that needs no rule, where that can do it.
func (p *planner) isAutomatic(r route) bool {
	return isWithin(r.from, initPath) && sameNames(r.to, inForProvider(r.from)) &&
		p.next.At(r.from) == nil && p.old.At(r.to).Covers(p.old.At(r.from))
}

// followers returns the routes of a value's reference and selector.
func (p *planner) followers(r route) []route {
	return slices.DeleteFunc(p.referenceRoutes(r), route.staysPut)
}

func (r route) equal(other route) bool {
	return sameNames(r.from, other.from) && sameNames(r.to, other.to)
}

func (r route) staysPut() bool { return slices.Equal(r.from, r.to) }

func (p *planner) referenceRoutes(r route) (routes []route) {
	from, to := parentOf(r.from), parentOf(r.to)
	targetBlock := p.next.At(to)
	if p.next.At(r.to) == nil && isWithin(r.to, initPath) {
		targetBlock = p.next.At(inForProvider(to))
	}
	targets := targetBlock.Item().UnitOf(lastName(r.to)).References
	for _, name := range p.old.At(from).Item().UnitOf(lastName(r.from)).References {
		isAlike := func(target string) bool { return schema.IsSelector(target) == schema.IsSelector(name) }
		at := slices.IndexFunc(targets, isAlike)
		if at >= 0 {
			routes = append(routes, route{from.Child(name), to.Child(targets[at])})
		}
	}
	return routes
}

// rename plans a move to a field that the old version lacks. The target may be
// in a block that only the new version has, or its name may have meant
// something else, so the value waits under a name of its own while blocks change.
func (p *planner) rename(from, to fieldpath.Path) (place fieldpath.Path) {
	shared := sharedNames(from, to)
	name := lastName(to)
	if len(to) > shared+1 || p.old.At(to) != nil {
		name = waiting + to[shared:].String()
	}
	p.noteMove(from, to)
	place = from[:shared].Child(name)
	p.renameEarly(from, place)
	p.carryRenamed(from, place, to)
	if name == lastName(to) || p.next.At(to) == nil {
		return place
	}
	p.awaited = append(p.awaited, to)
	in, inner := splitAt(p.next, to, shared)
	late := &conversion.Rename{In: in.String(), From: fieldpath.Join("", name), To: inner.String(), Late: true}
	p.late = slices.Insert(p.late, 0, conversion.Step{Rename: late})
	p.next = p.lift(p.next, to, inner).With(to[:shared].Child(name), p.next.At(to))
	return place
}

// carryRenamed keeps what earlier moves have left behind in a block accounted for, under the block's other paths.
func (p *planner) carryRenamed(block fieldpath.Path, places ...fieldpath.Path) {
	for text := range maps.Clone(p.renamed) {
		if path, _ := fieldpath.Parse(text); isWithin(path, block) {
			for _, place := range places {
				p.renamed[place.With(path[len(block):]...).String()] = true
			}
		}
	}
}

// renameEarly plans a rename within the old version's shapes.
func (p *planner) renameEarly(from, to fieldpath.Path) {
	shared := sharedNames(from, to)
	in, source := splitAt(p.old, from, shared)
	p.old = p.lift(p.old, from, source).With(to, p.old.At(from))
	_, target := splitAt(p.old, to, shared)
	early := &conversion.Rename{In: in.String(), From: source.String(), To: target.String()}
	p.early = append(p.early, conversion.Step{Rename: early})
}

// lift takes a field out of a schema, unless a list's later items still have it.
func (p *planner) lift(root *schema.Node, path, inner fieldpath.Path) *schema.Node {
	if len(inner.Names()) < len(inner) {
		p.renamed[path.String()] = true
		return root
	}
	root = root.With(path, nil)
	if parent := parentOf(path); len(root.At(parent).Item().Fields) == 0 {
		p.renamed[parent.String()] = true
	}
	return root
}

// merge plans a move into fields that the old version has too.
func (p *planner) merge(value route, routes []route) error {
	if routes == nil {
		return nil
	}
	block := parentOf(value.to)
	var members []conversion.MovedField
	for _, r := range routes {
		source, dest := p.old.At(r.from), p.old.At(r.to)
		field, ok := wholeField(lastName(r.from), !slices.Equal(r.from, value.from), source, dest)
		if !ok || !dest.Covers(source) {
			return fmt.Errorf("the older version has both %s (%s) and %s (%s), and their types do not merge; "+
				"move the latter away first, or use a cel rule", r.from, source.Describe(), r.to, dest.Describe())
		}
		p.noteMove(r.from, r.to)
		field.From, field.To = lastName(r.from), lastName(r.to)
		if !slices.Equal(parentOf(r.from), block) {
			field.From = "from " + r.from.String()
			p.renameEarly(r.from, block.Child(field.From))
		}
		p.old = p.old.With(block.Child(field.From), nil)
		members = append(members, field)
	}
	unit := asUnit(members, p.old.At(block).Item(), lastName(value.to))
	in, inner := splitAt(p.old, routes[0].to, sharedNames(value.from, value.to))
	move := &conversion.Move{In: in.With(parentOf(inner)...).String(), MovedField: unit}
	move.Plain = p.old.At(forPath) == nil && p.next.At(forPath) == nil
	p.early = append(p.early, conversion.Step{Move: move})
	return nil
}

func (p *planner) noteMove(from, to fieldpath.Path) {
	source, _ := p.old.Resolve(from)
	source = spelled(source)
	target, node := p.next.Resolve(to)
	if node == nil {
		target, _ = p.next.Resolve(inForProvider(to)) // it leaves initProvider too
	}
	p.moves = append(p.moves, route{from, to})
	p.noteMoved(source, Removed, "moves to "+target.String())
	if node != nil && p.old.At(to) == nil {
		p.noteMoved(target, Added, "moves from "+source.String())
	}
}

func (p *planner) noteMoved(path fieldpath.Path, change ChangeType, detail string) {
	p.changes = append(p.changes, Change{Path: path.String(), Change: change, Step: "move", Detail: detail})
}

// splitAt resolves a path, and cuts it after its first names: into the objects
// that a step works in, and the way from one of them to the field.
func splitAt(root *schema.Node, path fieldpath.Path, names int) (in, inner fieldpath.Path) {
	in, block := root.Resolve(path[:names])
	in, block = block.Enter(in)
	inner, _ = block.Resolve(path[names:])
	for i := range inner {
		if inner[i].Kind == fieldpath.AnyIndex {
			inner[i].Kind = fieldpath.Index
		}
	}
	return in, inner
}

// entersList reports whether a path goes into a list after its first names.
func entersList(root *schema.Node, path fieldpath.Path, names int) bool {
	_, inner := splitAt(root, path, names)
	return len(inner.Names()) < len(inner)
}

// sharedNames counts the blocks that two fields are both in.
func sharedNames(a, b fieldpath.Path) (count int) {
	for count < min(len(a), len(b))-1 && a[count] == b[count] {
		count++
	}
	return count
}

func parentOf(path fieldpath.Path) fieldpath.Path { return path[:len(path)-1] }

func lastName(path fieldpath.Path) string { return path[len(path)-1].Name }

func isWithin(path, block fieldpath.Path) bool {
	return len(path) > len(block) && slices.Equal(path[:len(block)], block)
}
