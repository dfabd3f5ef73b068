package conversion

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// pass is the state of one hop over one object.
type pass struct {
	source, target side
	targetTypes    *shape.Shape
	// ruledTypes are the source version's, in a hop with Via steps.
	ruledTypes *shape.Shape
	// incoming is what the opposite hop left, and outgoing what this one leaves.
	incoming, outgoing record.Record
	// path is where the running step is.
	path []byte
	// mirror puts each value that may have moved at both of its paths.
	mirror bool
	// These three are [record.Apply]'s.
	isPruned, expectsPruning, mayBeInApply bool
	// plain says that the running move does not merge as upjet does; see [Move].
	plain bool
	// upjet is upjet's own annotation, if it is to be read.
	upjet     string
	unclaimed []unclaimed
	// restored are the values that stashes have restored, in a hop with renames.
	restored map[*jsontree.Node]bool
	// passing says that incoming has entries for a version beyond the target.
	passing bool
	// arriving says that the target wrote incoming for another version, whose types may need other steps.
	arriving bool
	// spent is the cost of the running rule's CEL, by the side that it reads. With a
	// budget for each, the way back fails in the next hop just where it does in this one.
	spent [2]uint64
}

// idlePasses hand the memory of one conversion on to the next.
var idlePasses = sync.Pool{New: func() any { return new(pass) }}

func (pr *program) run(root *jsontree.Node, from, to string, options Options) error {
	for _, name := range [2]string{from, to} {
		if !slices.Contains(pr.versions, name) {
			return fmt.Errorf("it has no version %q; use one of %s", name, strings.Join(pr.versions, ", "))
		}
	}
	at, end := slices.Index(pr.versions, from), slices.Index(pr.versions, to)
	if at == end {
		return nil
	}
	p := idlePasses.Get().(*pass)
	defer idlePasses.Put(p)
	meta := readMetadata(root)
	meta.apply.APIServer, meta.apply.Applied = options.APIServer, isApplied(root.Get("metadata"))
	nullInitProvider := false
	if meta.apply.MayBeInApply() {
		nullInitProvider = root.Get("spec").Member(initProvider).Kind() == jsontree.Null &&
			!pr.types[at].Member("spec").Member(initProvider).IsNullable()
		pr.restoreBlocks(root, &meta.preserved, at, end)
	}
	for at != end {
		var h *hop
		if at < end {
			h, p.source, p.target = pr.hops[at], older, newer
			at++
		} else {
			at--
			h, p.source, p.target = pr.hops[at], newer, older
		}
		if err := h.run(p, root, &meta, pr.kind, options); err != nil {
			return err
		}
	}
	if nullInitProvider {
		dropInitProvider(root, meta.preserved)
	}
	return meta.write(root, options.APIServer)
}

func (h *hop) run(p *pass, root *jsontree.Node, meta *metadata, kind string, options Options) error {
	from, to := h.versions[p.source], h.versions[p.target]
	var hookSource []byte
	if len(h.hooks) > 0 {
		hookSource = root.Append(nil)
	}
	p.incoming.Clear()
	p.outgoing.Clear()
	recorded := meta.preserved.Consume(from.name, to.name, &p.incoming)
	owner := h.adoptRecords(p, &meta.preserved, recorded)
	recorded, p.arriving = recorded || owner != "", owner == to.name
	p.passing = owner != "" && !p.arriving
	p.restored = nil
	if h.renames && (recorded || meta.upjet != "") {
		p.restored = map[*jsontree.Node]bool{}
	}
	apply := meta.apply
	apply.Merges = h.merges
	apply.Down, apply.Recorded = p.target == older, recorded
	p.targetTypes, p.unclaimed, p.upjet, p.mirror = to.types, nil, "", apply.Mirrors()
	p.isPruned, p.expectsPruning, p.mayBeInApply = apply.IsPruned(), apply.ExpectsPruning(), apply.MayBeInApply()
	p.ruledTypes = nil
	if h.vias != nil {
		p.ruledTypes = from.types
	}
	if !recorded {
		p.upjet = meta.upjet
	}

	hasPolicies := h.policies != nil && root.Get("spec") != nil
	sourceIsOrphan := hasPolicies && isOrphan(root)
	h.convert(p, root)
	if hasPolicies {
		h.policies.run(p, root, sourceIsOrphan)
	}
	root.Set("apiVersion", to.apiVersion)
	if p.passing {
		meta.preserved.Leave(owner, to.name, p.leftovers(root))
	}

	// Even an empty record says that upjet's annotation is out of date.
	if p.outgoing.Len() > 0 || apply.AlwaysRecords() || meta.upjet != "" {
		meta.preserved.Leave(from.name, to.name, &p.outgoing)
	}
	return h.runHooks(p, hookSource, root, kind, options.Hooks)
}

func (h *hop) convert(p *pass, root *jsontree.Node) {
	if p.target == newer {
		p.runStages(h.vias, root)
	} else {
		p.targetTypes = h.between
	}
	p.runStages(h.stages, root)
	p.restoreUnclaimed()
	if p.target == older && h.vias != nil {
		p.runStages(h.vias, root)
		// An earlier plan may have saved a field that a rule now carries.
		p.targetTypes = h.versions[older].types
		p.findUnclaimed(root)
		p.restoreUnclaimed()
	}
}

func (p *pass) runStages(stages []stage, root *jsontree.Node) {
	for i := range stages {
		if p.target == older {
			i = len(stages) - 1 - i
		}
		p.path = p.path[:0]
		stages[i].run(p, root)
	}
}

// enter extends the path by a member's name, and returns what leave needs.
func (p *pass) enter(name string) (outer int) {
	outer, p.path = len(p.path), fieldpath.AppendField(p.path, name)
	return outer
}

func (p *pass) enterItem(index int) (outer int) {
	outer, p.path = len(p.path), fieldpath.AppendIndex(p.path, index)
	return outer
}

// at runs a function with the path extended.
func (p *pass) at(path fieldpath.Path, run func()) {
	outer := len(p.path)
	p.path = path.Append(p.path)
	run()
	p.leave(outer)
}

func (p *pass) leave(outer int) {
	p.path = p.path[:outer]
}

// save records a value at the current path.
func (p *pass) save(mark record.Mark, value *jsontree.Node) {
	p.outgoing.Add(mark, p.path, value.Canonical())
}

// note marks the current path.
func (p *pass) note(mark record.Mark) {
	p.outgoing.Add(mark, p.path, record.True)
}

// takeNote reports, once, whether the opposite hop marked the current path.
func (p *pass) takeNote(mark record.Mark) bool {
	return p.incoming.Take(mark, p.path) != ""
}

// takeApplyNote is takeNote for a mark that only an apply goes by. One that switches version
// stores its last conversion, marks included, and later updates would make those stale.
func (p *pass) takeApplyNote(mark record.Mark) bool {
	return p.takeNote(mark) && p.mayBeInApply
}

// take returns, once, what the opposite hop recorded at the current path, or nil.
// Users can write it, so it must be checked before it goes into the object.
func (p *pass) take(mark record.Mark) *jsontree.Node {
	text := p.incoming.Take(mark, p.path)
	if text == "" {
		return nil
	}
	value, _ := jsontree.Parse(text) // records hold only valid JSON
	return value
}

// restore returns the part of a saved value that fits. On the way to the version that
// saved it, a value that does not fit whole stays in the record instead.
func (p *pass) restore(mark record.Mark, types *shape.Shape) *jsontree.Node {
	if p.passing {
		value := p.incoming.Peek(mark, p.path)
		if value == nil || !types.Holds(value) || types.Trim(value) == nil {
			return nil
		}
	}
	return types.Trim(p.take(mark))
}

// each calls visit with every object at a path that may have wildcards.
func (p *pass) each(value *jsontree.Node, path fieldpath.Path, visit func(*jsontree.Node)) {
	if len(path) == 0 {
		if value.Kind() == jsontree.Object {
			visit(value)
		}
		return
	}
	descend := func(outer int, inner *jsontree.Node) {
		p.each(inner, path[1:], visit)
		p.leave(outer)
	}
	switch segment := path[0]; {
	case value == nil:
	case segment.Kind == fieldpath.Field:
		descend(p.enter(segment.Name), value.Get(segment.Name))
	case segment.Kind == fieldpath.AnyKey:
		for name, member := range value.Members() {
			descend(p.enter(name), member)
		}
	case value.Kind() == jsontree.Object:
		descend(p.enterItem(0), value) // a list of one that already has the other version's shape
	case segment.Kind == fieldpath.Index:
		descend(p.enterItem(segment.Index), value.Item(segment.Index))
	default:
		for i, item := range value.Items() {
			descend(p.enterItem(i), item)
		}
	}
}
