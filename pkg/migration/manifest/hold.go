package manifest

import (
	"github.com/convgen/convgen/internal/command/migrate/kustomize"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

const bothByHand = "migrate both by hand, together"

// upgradeTogether upgrades the objects at hand, apart from those that something which is not rewritten depends on.
func (r *run) upgradeTogether(s *source) error {
	for _, o := range s.objects {
		if o.readOnly {
			continue
		}
		patches, earlier := r.patchesOf(o), len(s.found)
		var builds []kustomize.Build
		if r.mayBeOfCatalog(o) {
			builds = s.reach.Builds(patches)
		}
		o.patched = builds != nil
		err := r.upgradeObject(o, kustomize.Built{})
		var reasons []string
		if err == nil && o.changes {
			reasons, err = r.patchDependencies(o, patches)
			reasons = append(reasons, r.stepDependencies(o)...)
		}
		if err == nil && reasons == nil {
			reasons, err = r.checkBuilds(o, builds, earlier)
		}
		if err != nil {
			return err
		}
		if o.changes {
			r.holdBack(o, reasons, earlier)
		}
	}
	return nil
}

// mayBeOfCatalog reports whether an object can be or hold one of its resources.
func (r *run) mayBeOfCatalog(o *object) bool {
	return r.kindsByGroup[resource.TypeOf(o.value).Group] != nil ||
		isComposition(o.value) || isKubernetesObject(o.value)
}

// holdBack undoes an object's change if need be. Its findings follow so many of its file's.
func (r *run) holdBack(o *object, reasons []string, earlier int) {
	s := o.source
	refusals := xslices.Filter(s.found[earlier:], finding.Finding.IsError)
	if len(reasons)+len(refusals) == 0 {
		r.warnOfUnseenSteps(o)
		return
	}
	// Its warnings are of a change that is not made.
	s.found, o.changes = append(s.found[:earlier], refusals...), false
	for _, reason := range xslices.Unique(reasons) {
		o.find(finding.HeldBack, fieldpath.Of("apiVersion"), "it stays as it is, since %s", reason)
	}
}
