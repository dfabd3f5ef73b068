package replace

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/convgen/convgen/internal/crossplane/immutability"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Observe drives a replacement, one step a pass. It deletes on its own, and then
// lets the reconciler create, so that all of the latter's safeguards apply.
func (e *external[M]) Observe(ctx context.Context, object M) (managed.ExternalObservation, error) {
	e.state = readState(object, e.apiVersion)
	if e.Busy(object) {
		if e.state.isDeleting() && !meta.WasDeleted(object) {
			return managed.ExternalObservation{}, e.awaitDeletion(object)
		}
		return managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: true}, nil
	}
	before, err := jsontree.Marshal(object)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	observation, err := e.TypedExternalClient.Observe(ctx, object)
	if err != nil {
		return observation, err
	}
	if !observation.ResourceExists {
		unknown, err := e.findFormer(ctx, object, before)
		if err != nil {
			return observation, err
		}
		if e.former != nil {
			observation = managed.ExternalObservation{ResourceExists: true}
		} else if err := e.holdIfLost(object, unknown); err != nil {
			return observation, err
		}
	}
	// The stored spec counts, since what Observe late-initializes may never be saved.
	switch spec := before.Get("spec"); {
	case meta.WasDeleted(object):
		return observation, nil
	case observation.ResourceExists:
		return observation, e.whenPresent(ctx, object, spec, observation.ResourceUpToDate)
	default:
		return observation, e.whenMissing(ctx, object, spec)
	}
}

// holdIfLost stops a create, or the object's removal, while a missing resource
// may exist where nobody can look. unknown is from findFormer.
func (e *external[M]) holdIfLost(object M, unknown []string) error {
	// The reconciler says Deleting once it has found the resource, and called Delete.
	wasFound := meta.WasDeleted(object) && object.GetCondition(xpv2.TypeReady).Reason == xpv2.ReasonDeleting
	switch s := &e.state; {
	case s.Creator != "" && s.Creator != e.process:
		return hold(object, ReasonRefused, s.Paths, "the provider restarted before it learnt the new resource's "+
			"name; if that exists, put its name in "+meta.AnnotationKeyExternalName+
			", and if not, remove the annotation "+StateAnnotation)
	case unknown != nil && (s.Phase == idle || s.Phase == deleting) && !wasFound:
		return hold(object, ReasonRefused, unknown, "the resource is not found since this changed, and its earlier "+
			"value is not known; undo the change, or if the resource is gone, remove the annotation "+StateAnnotation)
	}
	return nil
}

func (e *external[M]) whenPresent(ctx context.Context, object M, spec *jsontree.Node, upToDate bool) error {
	s := &e.state
	tree, err := jsontree.Marshal(object)
	if err != nil {
		return err
	}
	// The client has learnt the name that the cloud picked.
	if name := meta.GetExternalName(object); name != s.ExternalName {
		s.ExternalName, s.Creator = name, ""
	}
	if s.Phase == deleted { // it was missed only for a moment
		s.enter(deleting)
	}
	if s.Phase == deleting && !s.lasted(e.RetryDelete) {
		return e.storeAnd(ctx, object, e.awaitDeletion)
	}
	// A stored phase is never reason enough: each Delete rests on this pass's evidence.
	var v verdict
	var diff immutability.Diff
	if !upToDate {
		diff, e.noDiff = diffOf(e.TypedExternalClient)
		v = s.judge(e.forcing, diff, spec, atProvider(tree))
	}
	_, runsTerraform := e.TypedExternalClient.(immutability.Differ)
	if runsTerraform && e.former != nil && v.confirmed != nil {
		asked, err := e.diffAtFormer(ctx, object, v.confirmed)
		if err != nil {
			return fmt.Errorf("ask Terraform about the resource at its earlier address: %w", err)
		}
		diff.RequiresNew = asked.RequiresNew
		v = s.judge(e.forcing, diff, spec, atProvider(tree))
	}
	// A resource that is going may report less.
	if s.Phase == deleting && slices.ContainsFunc(v.unobserved, s.isCause) {
		return e.storeAnd(ctx, object, e.awaitDeletion)
	}
	reason, obstacle := e.obstacle(object, v)
	if v.confirmed != nil && obstacle == "" {
		if s.Deletes >= mostDeletes {
			return e.storeAnd(ctx, object, e.giveUp)
		}
		return e.deleteOld(ctx, object, v.confirmed)
	}
	if upToDate || s.Phase == deleting {
		s.enter(idle)
	}
	if upToDate {
		s.setBaseline(e.forcing, spec)
	}
	unlisted := e.unlisted(diff)
	switch {
	case e.former != nil:
		return e.storeAnd(ctx, object, func(object M) error {
			return hold(object, reason, v.paths(),
				"the new spec does not lead to the existing resource, and no second one is created: "+obstacle)
		})
	case v.paths() != nil:
		report(object, reason, v.paths(), "this takes a new resource, but "+obstacle)
	case e.badAnnotation != nil:
		report(object, ReasonRefused, nil, "nothing is replaced until this is corrected: "+e.badAnnotation.Error())
	case unlisted != nil && asksForReplacement(object):
		report(object, ReasonRefused, unlisted, "Terraform requires a new resource for this, "+
			"but only a value on record replaces when it changes; "+
			"undo the change, or see which fields replace and how "+ChangesAnnotation+" adds one")
	case s.Phase == idle:
		reportNotNeeded(object)
	}
	return s.store(ctx, e.kube, object)
}

// diffOf asks Terraform. A client without it has only the provider's list of immutable fields.
func diffOf[M resource.Managed](client managed.TypedExternalClient[M]) (immutability.Diff, error) {
	differ, runsTerraform := client.(immutability.Differ)
	if !runsTerraform {
		return immutability.Diff{RequiresNew: immutability.Everything}, nil
	}
	diff, err := differ.Diff()
	if err != nil {
		return immutability.Diff{RequiresNew: immutability.Everything, Unknown: immutability.Everything}, err
	}
	return diff, nil
}

// unlisted names what Terraform requires a replacement for, unless the object exempts it.
func (e *external[M]) unlisted(diff immutability.Diff) (names []string) {
	for _, path := range diff.RequiresNew {
		if len(path) > 0 && !e.exempt.Covers(path) {
			names = append(names, immutability.ForProvider.With(path...).String())
		}
	}
	return xslices.SortedSet(names)
}

// obstacle says why the resource may not be deleted, or "".
func (e *external[M]) obstacle(object M, v verdict) (xpv2.ConditionReason, string) {
	if !asksForReplacement(object) {
		return ReasonNotAllowed, "managementPolicies does not name Replace; add it, or undo the change"
	}
	if e.badAnnotation != nil {
		return ReasonRefused, e.badAnnotation.Error()
	}
	if protected := protection(object); protected != "" {
		return ReasonRefused, protected
	}
	if e.noDiff != nil {
		return ReasonRefused, "Terraform's diff cannot be read: " + e.noDiff.Error()
	}
	return ReasonRefused, v.doubt()
}

func (e *external[M]) deleteOld(ctx context.Context, object M, paths []string) error {
	e.state.enter(deleting)
	e.state.Paths = paths
	e.state.Deletes++
	return e.storeAnd(ctx, object, func(object M) error {
		report(object, ReasonDeleting, paths, "the old resource is being deleted")
		// A background client keeps the object that it gets, and returns the error of an earlier operation.
		_, err := e.Delete(ctx, clone(object))
		if err == nil {
			return e.awaitDeletion(object)
		}
		e.state.Deletes = 0
		if e.Busy(object) {
			return e.storeAnd(ctx, object, e.awaitDeletion)
		}
		failed := hold(object, ReasonDeleteFailed, paths, "cannot delete the old resource: "+err.Error())
		return errors.Join(failed, e.state.store(ctx, e.kube, object))
	})
}

// giveUp keeps the phase, so that the new resource still follows if the old one goes after all.
func (e *external[M]) giveUp(object M) error {
	return hold(object, ReasonNotDeleted, e.state.Paths, fmt.Sprintf(
		"gave up, since Delete succeeded %d times and the resource still exists: "+
			"it may only abandon the resource; undo the change, or delete the resource yourself", mostDeletes))
}

func (e *external[M]) awaitDeletion(object M) error {
	if last := object.GetCondition(ConditionType); last.Reason == ReasonDeleteFailed && e.state.Phase == deleting {
		return errors.New(last.Message)
	}
	object.SetConditions(xpv2.Unavailable().WithMessage("the resource is being replaced"))
	return hold(object, ReasonDeleting, e.state.Paths, "waiting until the old resource is gone")
}

// whenMissing returns nil to let the reconciler create.
func (e *external[M]) whenMissing(ctx context.Context, object M, spec *jsontree.Node) error {
	switch s := &e.state; {
	case s.Phase == deleting:
		s.enter(deleted)
		return e.storeAnd(ctx, object, e.awaitDeletion)
	case s.Phase == deleted && !s.lasted(e.Settle):
		return e.awaitDeletion(object)
	case s.Phase == deleted:
		// From here on, a late sighting of the old resource is no change, so it cannot cost the new one.
		s.enter(creating)
		s.setBaseline(e.forcing, spec)
		if err := setAtProvider(object, nil); err != nil {
			return err
		}
		return e.storeAnd(ctx, object, func(object M) error {
			return hold(object, ReasonCreating, s.Paths, "the old resource is gone, and the new one is next")
		})
	}
	return nil
}

// storeAnd goes on only once the state is stored.
func (e *external[M]) storeAnd(ctx context.Context, object M, next func(M) error) error {
	if err := e.state.store(ctx, e.kube, object); err != nil {
		return err
	}
	return next(object)
}
