package manifest

import (
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/namespaced"
	"github.com/convgen/convgen/internal/crossplane/policycheck"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// moveToNamespace runs one phase of the move. Objects refer to each other, so it decides for all files at once.
func (r *run) moveToNamespace(sources []*source) error {
	var objects []*object
	var values []*jsontree.Node
	for _, s := range sources {
		for _, o := range s.objects {
			if !o.untouchable {
				objects, values = append(objects, o), append(values, o.value)
			}
		}
	}
	options := namespaced.Options{Catalog: r.kinds.catalog, Namespace: r.Namespace, AllowLoss: r.AllowLoss, PatchedBy: patchTargetsOf(sources).fileFor}
	if len(r.Objects) > 0 {
		options.Live = []*jsontree.Node{}
	}
	for _, d := range r.live.all {
		live, _ := jsontree.Parse(d.JSON) // documents hold only valid JSON
		options.Live = append(options.Live, live)
	}
	phase := namespaced.AddTwins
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
	k, version, err := r.kinds.of(o.value)
	if k == nil {
		if key := keyOf(o.value); r.kinds.byGroup[key.group] != nil && forProvider.In(o.value) != nil {
			o.find(finding.UnknownKind, fieldpath.Of("kind"),
				"--crds lacks %s.%s, so this is neither moved nor checked; give that CRD too", key.kind, key.group)
		}
		return err
	}
	if !k.clusterScoped {
		if problem := policycheck.Unsupported(o.value); problem != "" {
			o.find(finding.UnsupportedPolicies, policiesPath, "%s", problem)
		}
		if policycheck.LateInitializesInitProvider(o.value) {
			o.lateInitialized++
		}
	}
	o.handled = []fieldpath.Path{nil}
	for _, f := range slices.Concat(outcome.Findings, outcome.Warnings) {
		path, _ := fieldpath.Parse(f.Path) // nil stands for the whole object
		o.add(path, f)
	}
	if outcome.Twin != nil && policycheck.LateInitializesInitProvider(outcome.Twin) {
		o.lateInitialized++
	}
	if o.changes = outcome.Remove || outcome.Old != nil || outcome.Twin != nil; outcome.Remove {
		return nil
	}
	old := successor{value: o.value}
	if outcome.Old != nil {
		old.value = outcome.Old
	}
	if o.successors = []successor{old}; outcome.Twin == nil {
		return nil
	}
	// The twin's schema is that of one of the kind's versions, so its values are where an upgrade takes them.
	twin := successor{value: outcome.Twin}
	if slices.Contains(k.versions, version) && k.isBehind(version) {
		if u, err := newUpgrade(k, version, o.value); err == nil {
			twin.origins = slices.DeleteFunc(u.origins(), func(o origin) bool { return o.to.In(twin.value) == nil })
		}
	}
	o.successors = append(o.successors, twin)
	return nil
}

// holdBack undoes a move if any file has a fault. What that file holds may patch or refer to any object.
func holdBack(sources []*source, files []File) {
	if !slices.ContainsFunc(sources, (*source).isBroken) {
		return
	}
	for i, s := range sources {
		files[i].After = files[i].Before
		files[i].found = slices.DeleteFunc(files[i].found, func(f finding.Finding) bool { return !f.IsError() })
		for _, o := range s.objects {
			o.changes = false
		}
	}
}
