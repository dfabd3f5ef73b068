package manifest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/namespaced"
	"github.com/convgen/convgen/internal/crossplane/policycheck"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// recordAll takes the outcomes of the objects at hand off the front of their file's.
func (r *run) recordAll(s *source, queue *[]*movable) error {
	for _, o := range xslices.Filter(s.objects, r.takesPart) {
		if *queue == nil {
			return nil // a later document shows that the file is broken, or a template
		}
		if len(*queue) == 0 || (*queue)[0].json != o.value.String() {
			return fmt.Errorf("%s changed while it was read; run migrate again", s.Path)
		}
		outcome := (*queue)[0].outcome
		(*queue)[0], *queue = nil, (*queue)[1:]
		if err := r.record(o, outcome); err != nil {
			return err
		}
	}
	return nil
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
