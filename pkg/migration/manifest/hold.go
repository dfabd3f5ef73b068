package manifest

import (
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/kustomize"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

const bothByHand = "migrate both by hand, together"

// upgradeTogether upgrades the objects at hand, apart from those that something which is not rewritten depends on.
func (r *run) upgradeTogether(s *source) error {
	objects := s.objects
	defer func() { s.objects = objects }()
	for i, o := range objects {
		patches, earlier := r.patchesOf(o), len(s.found)
		s.objects, o.patched = objects[i:i+1], slices.ContainsFunc(patches, writes)
		_, err := r.upgradeAll(s)
		switch {
		case err != nil:
		case o.changes:
			err = r.holdBack(o, patches, earlier)
		case !o.readOnly && !slices.ContainsFunc(s.found[earlier:], finding.Finding.IsError):
			err = r.checkPatched(o, patches, s.found[earlier:])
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

// checkPatched validates what each patch makes of an object that needs no change, and has its own warnings.
func (r *run) checkPatched(o *object, patches []*kustomize.Patch, own finding.List) error {
	isNew := func(f finding.Finding) bool {
		isSame := func(other finding.Finding) bool { return other.Code == f.Code && other.Path == f.Path }
		return f.IsError() || f.Code == finding.ObjectRejected && !slices.ContainsFunc(own, isSame)
	}
	tried := map[string]bool{}
	for _, p := range patches {
		if p.Body == "" || tried[p.Body] || !p.Selects(resource.TypeOf(o.value).Version) {
			continue
		}
		tried[p.Body] = true
		patched, _ := p.Apply(o.value) // kustomize itself says if one fails
		if patched == nil {
			continue
		}
		trial, err := r.trialOf(o, patched)
		if err != nil {
			return err
		}
		for _, f := range xslices.Filter(trial.source.found, isNew) {
			f.Problem = fmt.Sprintf("with what kustomize applies at %s, %s", p.At, f.Problem)
			o.source.found = append(o.source.found, f)
		}
	}
	return nil
}
