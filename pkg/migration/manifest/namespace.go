package manifest

import (
	"cmp"
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/namespaced"
	"github.com/convgen/convgen/internal/crossplane/policycheck"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// moveToNamespace runs one phase of the move. Objects refer to each other, so it decides for all files at once.
func (r *run) moveToNamespace(sources []*source) error {
	var objects []*object
	var values []*jsontree.Node
	for _, s := range sources {
		for _, o := range s.objects {
			if !o.readOnly {
				objects, values = append(objects, o), append(values, o.value)
			}
		}
	}
	options := namespaced.Options{
		Catalog: r.catalog, Namespace: r.Namespace, AllowLoss: r.AllowLoss,
		PatchedBy: patchTargetsOf(sources).fileFor,
	}
	if len(r.Objects) > 0 {
		options.Live = append([]*jsontree.Node{}, valuesOf(r.live, nil)...)
	}
	phase := namespaced.AddNew
	if r.RemoveOld {
		phase = namespaced.RemoveOld
	}
	outcomes, err := phase(values, options)
	for i := 0; i < len(outcomes) && err == nil; i++ {
		err = r.record(objects[i], outcomes[i])
	}
	return err
}

func (r *run) record(o *object, outcome namespaced.Outcome) error {
	t := resource.TypeOf(o.value)
	k, err := r.kinds.Find(t.Name())
	if k == nil {
		if r.kindsByGroup[t.Group] != nil && forProvider.In(o.value) != nil {
			o.find(finding.UnknownKind, fieldpath.Of("kind"),
				"--crds lacks %s, so this is neither moved nor checked; give that CRD too", t.Name())
		}
		return err
	}
	if !k.ClusterScoped {
		o.checkPolicies(nil, o.value)
	}
	o.handled = []fieldpath.Path{nil}
	for _, f := range slices.Concat(outcome.Findings, outcome.Warnings) {
		path, _ := fieldpath.Parse(f.Path) // nil stands for the whole object
		o.add(path, f)
	}
	if outcome.New != nil && policycheck.LateInitializesInitProvider(outcome.New) {
		o.lateInitialized++
	}
	o.changes = outcome.Remove || outcome.Old != nil || outcome.New != nil
	if !outcome.Remove {
		o.successors = []successor{{value: cmp.Or(outcome.Old, o.value)}}
	}
	if outcome.New == nil {
		return nil
	}
	// The new kind has the schema of one of the old one's versions, so its values are where an upgrade takes them.
	added := successor{value: outcome.New}
	if slices.Contains(k.versions, t.Version) && k.isBehind(t.Version) {
		if u, err := newUpgrade(k, t.Version, o.value); err == nil {
			added.origins = slices.DeleteFunc(u.origins(), func(o origin) bool { return o.to.In(added.value) == nil })
		}
	}
	o.successors = append(o.successors, added)
	return nil
}

// undoOnError undoes a move if any file has an error. What that file holds may patch or refer to any object.
func undoOnError(sources []*source) {
	if !slices.ContainsFunc(sources, func(s *source) bool { return s.err != nil }) {
		return
	}
	for _, s := range sources {
		s.After = s.Before
		s.found = slices.DeleteFunc(s.found, func(f finding.Finding) bool { return !f.IsError() })
		for _, o := range s.objects {
			o.changes = false
		}
	}
}
