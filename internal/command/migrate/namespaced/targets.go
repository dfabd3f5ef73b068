package namespaced

import (
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// link says that a move fails, with this finding, if another one does.
type link struct {
	move *move
	finding.Finding
}

// spread refuses the moves that depend on refused ones, and so on.
func (w *world) spread(dependents map[*move][]link) {
	queue := slices.DeleteFunc(slices.Clone(w.moves), func(m *move) bool { return !m.refused() })
	for ; len(queue) > 0; queue = queue[1:] {
		for _, l := range dependents[queue[0]] {
			if !l.move.refused() {
				queue = append(queue, l.move)
			}
			if l.move != queue[0] && !slices.Contains(l.move.Findings, l.Finding) {
				l.move.Findings = append(l.move.Findings, l.Finding)
			}
		}
	}
}

// requireTargets refuses the twins whose references would find nothing, or something else.
func (w *world) requireTargets() {
	dependents := map[*move][]link{}
	for _, m := range w.moves {
		if m.Twin == nil {
			continue
		}
		k := m.old.kind
		for _, r := range referencesOf(m.Twin, m.at(m.live, k.pairedVersion), k.schemas[k.pairedVersion]) {
			m.requireTarget(r, dependents)
		}
	}
	w.spread(dependents)
	for _, m := range w.moves {
		if m.Twin != nil && !m.refused() {
			m.remindOfProviderConfig()
		}
	}
}

func (m *move) requireTarget(r reference, dependents map[*move][]link) {
	const remedy = "move that too, or write the value in place of the reference"
	if r.selector.Get("matchControllerRef").String() == "true" {
		m.find(finding.ReferenceChanges, r.path,
			"matchControllerRef selects nothing for an object without an owner; remove it, or name the object")
		return
	}
	w := m.world
	var names []string
	for _, k := range w.kinds.targetKinds(m.old.kind, r.description) {
		m.checkResolved(r, k)
		for _, name := range r.picked {
			m.checkResolved(reference{path: r.path, name: name, held: r.held}, k)
		}
		var moved []string
		for _, target := range slices.Concat(w.given.matches(k.twin, r), w.live.matches(k.twin, r)) {
			if target.isIn(w.Namespace) {
				moved = append(moved, target.name)
			}
		}
		for _, target := range slices.Concat(w.given.matches(k, r), w.live.matches(k, r)) {
			behind := finding.ReferenceLeftBehind.Atf(finding.Place{Path: r.path},
				"this refers to %s, which is left behind; %s", target, remedy)
			if other := w.moveFor(target); other != nil {
				dependents[other] = append(dependents[other], link{m, behind})
			} else if !slices.Contains(moved, target.name) {
				m.Findings = append(m.Findings, behind)
			}
			names = append(names, target.name)
		}
		names = append(names, moved...)
	}
	slices.Sort(names)
	switch names = slices.Compact(names); {
	case names == nil && r.selector == nil:
		m.find(finding.ReferenceLeftBehind, r.path,
			"this refers to %q, which is not in these files and so is left behind; %s", r.name, remedy)
	case names == nil:
		m.find(finding.ReferenceLeftBehind, r.path,
			"what this selects is not in these files, and so is left behind; %s", remedy)
	case r.single && r.sibling != "" && len(names) > 1 && len(r.picked) == 1 && slices.Contains(names, r.picked[0]) && r.selector.Get("policy").Get("resolve").Text() != "Always":
		r.pin(r.picked)
	case r.picked != nil && !slices.Equal(names, slices.Compact(slices.Sorted(slices.Values(r.picked)))):
		m.find(finding.ReferenceChanges, r.path, "the live object chose %s, and the twin would choose anew from %s; "+
			"name that choice in the Ref beside this", strings.Join(r.picked, ", "), strings.Join(names, ", "))
	case len(names) == 1 || r.selector == nil:
	case r.single:
		m.find(finding.ReferenceChanges, r.path, "the twin would choose anew from %s; "+
			"name the present choice in the Ref beside this", strings.Join(names, ", "))
	case r.picked != nil:
		r.pin(r.picked)
	default:
		r.pin(names)
	}
}

// pin writes a selector's choice down. Twins appear one by one, and the selector
// would settle for those that it saw first.
func (r reference) pin(names []string) {
	list := jsontree.NewArray()
	for _, name := range names {
		item := jsontree.NewObject()
		item.Set("name", jsontree.NewString(name))
		list.Push(item)
	}
	if r.single {
		list = list.Item(0)
	}
	r.block.Set(r.sibling, list)
}

// keepTargets keeps the old objects that a cluster-scoped one which stays refers to.
func (w *world) keepTargets() {
	dependents := map[*move][]link{}
	referrers := slices.DeleteFunc(slices.Clone(w.liveOld), func(r *resource) bool { return w.moveFor(r) != nil })
	for _, m := range w.moves {
		referrers = append(referrers, m.old)
	}
	for _, referrer := range referrers {
		for _, target := range w.targetsOf(referrer) {
			needed := finding.StillReferenced.Atf(finding.Place{Path: "metadata.name"}, "%s stays cluster-scoped and "+
				"refers to this; move that too, or write the value in place of its reference", referrer)
			if from := w.moveFor(referrer); from != nil {
				dependents[from] = append(dependents[from], link{target, needed})
			} else if !slices.Contains(target.Findings, needed) {
				target.Findings = append(target.Findings, needed)
			}
		}
	}
	for _, referrer := range w.unknown {
		w.keepPossibleTargets(referrer)
	}
	w.spread(dependents)
}

// keepPossibleTargets goes by names alone, since no schema says which kind a reference means.
func (w *world) keepPossibleTargets(referrer *jsontree.Node) {
	needed := finding.StillReferenced.Atf(finding.Place{Path: "metadata.name"}, "%s %s may refer to this, "+
		"and --crds lacks its kind; give that CRD too", referrer.Get("kind").Text(), metadata(referrer, "name").Text())
	var names []string
	for _, name := range parameterBlocks {
		fieldpath.Of(name).Walk(referrer.Get("spec").Get(name), func(path fieldpath.Path, value *jsontree.Node) bool {
			if field := path[len(path)-1].Name; isPointer(field) && value.Get("namespace") == nil {
				names = append(names, namesIn(value)...)
			}
			return true
		})
	}
	for _, m := range w.moves {
		if m.Remove && slices.Contains(names, m.old.name) && !slices.Contains(m.Findings, needed) {
			m.Findings = append(m.Findings, needed)
		}
	}
}

// targetsOf returns the objects that would be removed, and that a resource refers to.
func (w *world) targetsOf(referrer *resource) (targets []*move) {
	for _, r := range referencesOf(referrer.Node, nil, referrer.schema()) {
		for _, k := range w.kinds.targetKinds(referrer.kind, r.description) {
			for _, target := range slices.Concat(w.given.matches(k, r), w.live.matches(k, r)) {
				if m := w.moveFor(target); m != nil && m.Remove {
					targets = append(targets, m)
				}
			}
		}
	}
	return targets
}
