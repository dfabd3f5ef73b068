package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/namespaced"
	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// movable is what a move needs to know of an object, and then what becomes of it.
type movable struct {
	// json shows that the file has not changed in between.
	json    string
	value   *jsontree.Node
	outcome namespaced.Outcome
	// obstacle is a finding for what an overlay would do to its counterpart.
	obstacle, patchedAt string
}

// moveToNamespace runs one phase of the move. Objects refer to each other, so it
// reads the files twice, and decides for all managed resources in between.
func (r *run) moveToNamespace(sources []*source, keep func(*File) (bool, error)) error {
	compositions := r.newCopier()
	compositions.joinCompositionTemplates(sources)
	queues := make(map[*source]*[]*movable, len(sources))
	for _, s := range sources {
		queues[s] = new([]*movable)
	}
	err := inBatches(sources, func(s *source) (err error) {
		*queues[s], err = r.movablesIn(*s, compositions)
		return err
	}, func(*source) error { return nil })
	if err == nil {
		err = r.decideMoves(xslices.FlatMap(sources, func(s *source) []*movable { return *queues[s] }))
	}
	if err != nil {
		return err
	}
	var changed []*source
	err = inBatches(sources, func(s *source) error {
		return r.migrate(s, func(s *source) error {
			return cmp.Or(r.recordAll(s, queues[s]), compositions.copyAll(s))
		})
	}, func(s *source) error {
		if !s.hasNewText() {
			return s.offer(keep)
		}
		changed = append(changed, s)
		return nil
	})
	undoOnError(sources)
	for i := 0; i < len(changed) && err == nil; i++ {
		err = changed[i].offer(keep)
	}
	return err
}

// takesPart reports whether an object is a managed resource or a provider config.
func (r *run) takesPart(o *object) bool {
	t := resource.TypeOf(o.value)
	isManaged := r.kindsByGroup[t.Group] != nil || forProvider.In(o.value) != nil
	return !o.readOnly && (isManaged || strings.HasSuffix(t.Kind, "ProviderConfig"))
}

// movablesIn takes a copy of a source, so that its text does not stay.
func (r *run) movablesIn(s source, compositions *copier) (all []*movable, err error) {
	if s.isText() {
		return nil, nil
	}
	text := r.open(&s)
	if text == nil {
		return nil, nil
	}
	err = r.eachDocument(&s, text, func(*rewrite.Document) error {
		compositions.note(&s)
		for _, o := range xslices.Filter(s.objects, r.takesPart) {
			all = append(all, r.newMovable(o))
		}
		return nil
	})
	if s.err != nil || s.isText() {
		return nil, err
	}
	return all, err
}

func (r *run) newMovable(o *object) *movable {
	m := &movable{json: strings.Clone(o.value.String())}
	m.value, _ = jsontree.Parse(m.json) // it came from a tree
	if p := xslices.Find(r.patchesOf(o), writes); p != nil {
		m.patchedAt = p.At.String()
	}
	k, _ := r.kinds.Find(resource.TypeOf(o.value).Name()) // the move meets any error
	namespaces := o.source.reach.Namespaces
	if k != nil && k.Namespaced && len(namespaces) == 1 {
		m.value.Block("metadata").Set("namespace", jsontree.NewString(namespaces[0].Name))
	}
	for _, n := range namespaces {
		if n.Name != r.Namespace && m.patchedAt == "" {
			m.patchedAt = n.At.String()
			m.obstacle = fmt.Sprintf("%s sets the namespace %s, where kustomize would put its counterpart too; move "+
				"to that namespace, or take this out of that kustomization", n.At, n.Name)
		}
	}
	return m
}

func (r *run) decideMoves(all []*movable) error {
	patchedAt := map[*jsontree.Node]string{}
	for _, m := range all {
		patchedAt[m.value] = m.patchedAt
	}
	options := namespaced.Options{
		Catalog: r.catalog, Namespace: r.Namespace, AllowLoss: r.AllowLoss,
		PatchedBy: func(value *jsontree.Node) string { return patchedAt[value] },
	}
	if len(r.Objects) > 0 {
		options.Live = append([]*jsontree.Node{}, valuesOf(r.live, nil)...)
	}
	phase := namespaced.AddNew
	if r.RemoveOld {
		phase = namespaced.RemoveOld
	}
	outcomes, err := phase(xslices.Map(all, func(m *movable) *jsontree.Node { return m.value }), options)
	for i, outcome := range outcomes {
		m := all[i]
		m.value, m.outcome = nil, outcome
		// Each file gets trees of its own, unopened, since files are written in parallel.
		m.outcome.Old, _ = jsontree.Parse(outcome.Old.String())
		m.outcome.New, _ = jsontree.Parse(outcome.New.String())
		for j, f := range outcome.Findings {
			if f.Code == finding.PatchedObject && m.obstacle != "" {
				outcome.Findings[j] = f.Code.Atf(f.Place, "%s", m.obstacle)
			}
		}
		outcomes[i] = namespaced.Outcome{}
	}
	return err
}

// undoOnError undoes a move if any file or folder is unread. What that holds may patch or refer to any object.
func undoOnError(sources []*source) {
	if !slices.ContainsFunc(sources, func(s *source) bool { return s.err != nil || s.role == skipped }) {
		return
	}
	for _, s := range sources {
		s.After, s.changedObjects = s.Before, 0
		s.found = slices.DeleteFunc(s.found, func(f finding.Finding) bool { return !f.IsError() })
	}
}
