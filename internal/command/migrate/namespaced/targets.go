package namespaced

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// link says that a move fails, with this finding, if another one does.
type link struct {
	move *move
	finding.Finding
}

func (m *move) findOnce(f finding.Finding) {
	if !slices.Contains(m.Findings, f) {
		m.Findings = append(m.Findings, f)
	}
}

// refuseDependents refuses the moves that depend on refused ones, and so on.
func (inv *inventory) refuseDependents(dependents map[*move][]link) {
	queue := xslices.Filter(inv.moves, (*move).refused)
	for ; len(queue) > 0; queue = queue[1:] {
		for _, l := range dependents[queue[0]] {
			if !l.move.refused() {
				queue = append(queue, l.move)
			}
			if l.move != queue[0] {
				l.move.findOnce(l.Finding)
			}
		}
	}
}

// requireTargets refuses the new objects whose references would find nothing, or something else.
func (inv *inventory) requireTargets() {
	dependents := map[*move][]link{}
	for _, m := range inv.moves {
		if m.New == nil {
			continue
		}
		k := m.old.kind
		for _, r := range referencesOf(m.New, m.paired(m.live), k.Schemas[k.pairedVersion]) {
			m.requireTarget(r, dependents)
		}
	}
	inv.refuseDependents(dependents)
	for _, m := range inv.moves {
		if m.New != nil && !m.refused() {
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
	var names []string
	for _, k := range m.kinds.targetKinds(m.old.kind, r.description) {
		for _, name := range append([]string{r.name}, r.picked...) {
			m.checkResolved(r, k, name)
		}
		var moved []string
		for _, target := range m.matches(k.newKind, r) {
			if target.isIn(m.Namespace) {
				moved = append(moved, target.name)
			}
		}
		for _, target := range m.matches(k, r) {
			behind := finding.ReferenceLeftBehind.Atf(finding.Place{Path: r.path},
				"this refers to %s, which is left behind; %s", target, remedy)
			if other := m.moveFor(target); other != nil {
				dependents[other] = append(dependents[other], link{m, behind})
			} else if !slices.Contains(moved, target.name) {
				m.Findings = append(m.Findings, behind)
			}
			names = append(names, target.name)
		}
		names = append(names, moved...)
	}
	names = xslices.SortedSet(names)
	switch {
	case names == nil && r.selector == nil:
		m.find(finding.ReferenceLeftBehind, r.path,
			"this refers to %q, which is not in these files and so is left behind; %s", r.name, remedy)
	case names == nil:
		m.find(finding.ReferenceLeftBehind, r.path,
			"what this selects is not in these files, and so is left behind; %s", remedy)
	case r.single && r.sibling != "" && len(names) > 1 && len(r.picked) == 1 && slices.Contains(names, r.picked[0]) &&
		!resolvesAlways(r.selector):
		r.pin(r.picked)
	case r.picked != nil && !sets.New(names...).Equal(sets.New(r.picked...)):
		m.find(finding.ReferenceChanges, r.path, "the live object chose %s, and the counterpart would choose anew "+
			"from %s; name that choice in the Ref beside this", strings.Join(r.picked, ", "), strings.Join(names, ", "))
	case len(names) == 1 || r.selector == nil:
	case r.single:
		m.find(finding.ReferenceChanges, r.path, "the counterpart would choose anew from %s; "+
			"name the present choice in the Ref beside this", strings.Join(names, ", "))
	case r.picked != nil:
		r.pin(r.picked)
	default:
		r.pin(names)
	}
}

// checkResolved refuses a reference that was resolved once, and would give the new object another value.
func (m *move) checkResolved(r reference, k *kind, name string) {
	if len(r.held) == 0 {
		return
	}
	held := strings.Join(r.held, ", ")
	if live := m.cluster.named(k, name); live != nil {
		target := live[0].Node
		has := slices.Concat([]string{externalName(target)}, textsIn(atProvider(target)), textsIn(forProvider(target)))
		if !sets.New(has...).HasAny(r.held...) {
			m.find(finding.ReferenceChanges, r.path, "the live object holds %s, which %s does not have, so the "+
				"counterpart would get another value; write the value in place of the reference", held, live[0])
		}
		return
	}
	for _, target := range m.files.named(k, name) {
		if !slices.Contains(r.held, externalName(target.Node)) {
			problem := fmt.Sprintf("the live object holds %s; whether %s gives the counterpart the same is unchecked, "+
				"since --objects lacks it", held, target)
			unchecked := finding.LiveUnchecked.At(finding.Place{Path: r.path}, problem, "")
			m.Warnings = append(m.Warnings, unchecked.AsWarning())
		}
	}
}

// pin writes a selector's choice down. New objects appear one by one, and the selector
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
func (inv *inventory) keepTargets() {
	dependents := map[*move][]link{}
	referrers := slices.DeleteFunc(slices.Clone(inv.liveOld), func(r *managed) bool { return inv.moveFor(r) != nil })
	for _, m := range inv.moves {
		referrers = append(referrers, m.old)
	}
	for _, referrer := range referrers {
		for _, target := range inv.targetsOf(referrer) {
			needed := finding.StillReferenced.Atf(finding.Place{Path: "metadata.name"}, "%s stays cluster-scoped and "+
				"refers to this; move that too, or write the value in place of its reference", referrer)
			if from := inv.moveFor(referrer); from != nil {
				dependents[from] = append(dependents[from], link{target, needed})
			} else {
				target.findOnce(needed)
			}
		}
	}
	for _, referrer := range inv.unknown {
		inv.keepPossibleTargets(referrer)
	}
	inv.refuseDependents(dependents)
}

// keepPossibleTargets goes by names alone, since no schema says which kind a reference means.
func (inv *inventory) keepPossibleTargets(referrer *jsontree.Node) {
	needed := finding.StillReferenced.Atf(finding.Place{Path: "metadata.name"}, "%s %s may refer to this, "+
		"and --crds lacks its kind; give that CRD too", referrer.Get("kind").Text(), metadata(referrer, "name").Text())
	var names []string
	for _, name := range parameterBlocks {
		fieldpath.Of(name).Walk(referrer.Get("spec").Get(name), func(path fieldpath.Path, value *jsontree.Node) bool {
			if field := path[len(path)-1].Name; isReferenceName(field) && value.Get("namespace") == nil {
				names = append(names, namesIn(value)...)
			}
			return true
		})
	}
	for _, m := range inv.moves {
		if m.Remove && slices.Contains(names, m.old.name) {
			m.findOnce(needed)
		}
	}
}

// targetsOf returns the objects that would be removed, and that a resource refers to.
func (inv *inventory) targetsOf(referrer *managed) (targets []*move) {
	for _, r := range referencesOf(referrer.Node, nil, referrer.schema()) {
		for _, k := range inv.kinds.targetKinds(referrer.kind, r.description) {
			for _, target := range inv.matches(k, r) {
				if m := inv.moveFor(target); m != nil && m.Remove {
					targets = append(targets, m)
				}
			}
		}
	}
	return targets
}
