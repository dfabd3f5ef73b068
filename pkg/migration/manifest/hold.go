package manifest

import (
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/kustomize"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

const bothByHand = "migrate both by hand, together"

// upgradeTogether upgrades the objects at hand, apart from those that something which is not rewritten depends on.
func (r *run) upgradeTogether(s *source) error {
	objects := s.objects
	defer func() { s.objects = objects }()
	for i, o := range objects {
		patches, earlier := r.patchesOf(o), len(s.found)
		s.objects, o.patched = objects[i:i+1], slices.ContainsFunc(patches, writes)
		err := r.upgradeAll(s)
		switch {
		case err != nil:
		case o.changes:
			err = r.holdBack(o, patches, earlier)
		case !o.readOnly && !slices.ContainsFunc(s.found[earlier:], finding.Finding.IsError):
			err = r.checkPatched(o, patches)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// holdBack undoes an object's change if need be. Its findings follow so many of its file's.
func (r *run) holdBack(o *object, patches []*kustomize.Patch, earlier int) error {
	reasons, err := r.patchDependencies(o, patches)
	reasons = append(reasons, r.stepDependencies(o)...)
	if reasons == nil {
		r.warnOfUnseenSteps(o)
		return err
	}
	s := o.source
	// Its warnings are of a change that is not made.
	s.found = append(s.found[:earlier], xslices.Filter(s.found[earlier:], finding.Finding.IsError)...)
	o.changes = false
	for _, reason := range xslices.Unique(reasons) {
		o.find(finding.HeldBack, fieldpath.Of("apiVersion"), "it stays as it is, since %s", reason)
	}
	return err
}

// checkPatched validates what each patch makes of an object that needs no change.
func (r *run) checkPatched(o *object, patches []*kustomize.Patch) error {
	tried, hasSeveral := map[string]bool{}, len(xslices.Filter(patches, writes)) > 1
	for _, p := range patches {
		if p.Body == "" || tried[p.Body] || !p.Selects(resource.TypeOf(o.value).Version) {
			continue
		}
		tried[p.Body] = true
		patched, _ := p.Apply(o.value) // kustomize itself says if one fails
		if patched == nil {
			continue
		}
		trial, err := r.trialOf(o, patched, hasSeveral)
		if err != nil {
			return err
		}
		for _, f := range trial.source.found {
			if isAtNewValue(f, o.value, patched) {
				f.Problem = fmt.Sprintf("with what kustomize applies at %s, %s", p.At, f.Problem)
				o.source.found = append(o.source.found, f)
			}
		}
	}
	return nil
}

// isAtNewValue reports whether a finding is of what a patch sets. What the object lacks, another overlay may add.
func isAtNewValue(f finding.Finding, old, patched *jsontree.Node) bool {
	path, _ := fieldpath.Parse(f.Path) // nil stands for the whole object
	before, after := path.In(old), path.In(patched)
	return after != nil && before.Kind() != jsontree.Object && !jsontree.Equal(before, after)
}
