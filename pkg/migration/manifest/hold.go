package manifest

import (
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
	for _, o := range s.objects {
		if o.readOnly {
			continue
		}
		if err := r.upgradeOrHold(o); err != nil {
			return err
		}
	}
	return nil
}

// upgradeOrHold judges the patches that kustomize has not been asked about on convgen's own model of it.
func (r *run) upgradeOrHold(o *object) error {
	built, earlier := builtOf(o), len(o.source.found)
	patches := built.Unseen
	var builds []kustomize.Build
	if !built.IsBuilt && r.mayBeOfCatalog(o) {
		patches = r.patchesOf(o)
		builds = o.source.reach.Builds(patches)
	}
	o.patched = builds != nil || built.IsBuilt
	err := r.upgradeObject(o, kustomize.Built{})
	isRefused := slices.ContainsFunc(o.source.found[earlier:], finding.Finding.IsError)
	var reasons []string
	if err == nil && o.changes {
		reasons, err = r.patchDependencies(o, patches)
		if reasons != nil && built.Unbuilt != "" {
			reasons[0] += " (" + built.Unbuilt + ")"
		}
		reasons = append(reasons, r.stepDependencies(o)...)
	}
	if err == nil && built.IsBuilt {
		err = r.judgeBuilt(o, built, earlier)
	} else if err == nil && reasons == nil {
		reasons, err = r.checkBuilds(o, builds, earlier)
	}
	if err != nil {
		return err
	}
	o.takeBuilt(built)
	if o.changesInPatches = o.changesInPatches && !isRefused; o.changes || o.changesInPatches {
		r.holdBack(o, append(reasons, built.Reasons...), earlier)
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
		if o.changes {
			r.warnOfUnseenSteps(o)
		}
		return
	}
	// Its warnings are of a change that is not made.
	s.found, o.changes, o.changesInPatches = append(s.found[:earlier], refusals...), false, false
	for _, reason := range xslices.Unique(reasons) {
		o.find(finding.HeldBack, fieldpath.Of("apiVersion"), "it stays as it is, since %s", reason)
	}
}
