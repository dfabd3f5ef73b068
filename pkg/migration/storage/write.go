package storage

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
)

// errOwnership stops a run: going on would do the same to every object.
var errOwnership = errors.New("field ownership")

// errStale is a conflict that convgen noticed before the server could.
var errStale = errors.New("it keeps changing")

const (
	mostConflicts = 12
	mostOutages   = 3
	// restorePatience is how long lost entries wait for the webhook to come back.
	restorePatience = time.Minute
)

// isOutage reports whether a failure is the server's or the network's, and may pass.
func isOutage(err error) bool {
	if failure, ok := errors.AsType[*apierrors.StatusError](err); ok {
		return failure.ErrStatus.Code >= http.StatusInternalServerError || apierrors.IsTooManyRequests(err)
	}
	_, network := errors.AsType[*url.Error](err)
	return network
}

// persist calls attempt until it has no conflict. From the second time on, attempt must read the object again.
func persist(ctx context.Context, attempt func(again bool) error) error {
	pause := wait.Backoff{Duration: 20 * time.Millisecond, Factor: 2, Jitter: 0.5, Steps: mostConflicts, Cap: time.Second}
	for conflicts, outages := 0, 0; ; {
		err := attempt(conflicts+outages > 0)
		switch {
		case apierrors.IsConflict(err) || errors.Is(err, errStale):
			conflicts++
		case isOutage(err):
			outages++
		default:
			return err
		}
		if conflicts == mostConflicts || outages == mostOutages {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause.Step()):
		}
	}
}

// isGone tells a deleted object from a resource that is no longer served, which is also "not found".
func isGone(err error, o metav1.Object) bool {
	failure, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err) &&
		failure.ErrStatus.Details != nil && failure.ErrStatus.Details.Name == o.GetName()
}

func (c *cluster) send(ctx context.Context, resource schema.GroupVersionResource, o metav1.Object, how types.PatchType, patch []byte, dryRun bool) (*metav1.PartialObjectMetadata, error) {
	options := metav1.PatchOptions{FieldManager: fieldManager}
	if dryRun {
		options.DryRun = []string{metav1.DryRunAll}
	}
	return c.metadata.Resource(resource).Namespace(o.GetNamespace()).Patch(ctx, o.GetName(), how, patch, options)
}

// touch makes the server store an object again. It applies nothing, because an apply
// fails when the webhook does, whereas an update succeeds and drops all managedFields.
func (c *cluster) touch(ctx context.Context, resource schema.GroupVersionResource, o *object, e *edit) error {
	if len(e.entries) == 0 {
		return c.commit(ctx, resource, e) // an apply would make up a manager for every field
	}
	// With the uid, an apply does not create an object that was deleted meanwhile.
	nothing := metav1.PartialObjectMetadata{
		TypeMeta:   metav1.TypeMeta{APIVersion: o.GetAPIVersion(), Kind: o.GetKind()},
		ObjectMeta: metav1.ObjectMeta{Name: o.GetName(), Namespace: o.GetNamespace(), UID: o.GetUID(), ResourceVersion: o.GetResourceVersion()},
	}
	patch, err := json.Marshal(nothing)
	if err != nil {
		return err
	}
	written, err := c.send(ctx, resource, o, types.ApplyPatchType, patch, c.options.DryRun)
	if err != nil {
		return err
	}
	return c.verify(ctx, resource, e, written, c.options.DryRun)
}

// commit writes an edit, and then gives back the fields that the write took over.
func (c *cluster) commit(ctx context.Context, resource schema.GroupVersionResource, e *edit) error {
	written, err := c.write(ctx, resource, e)
	if err != nil || c.options.DryRun {
		return err
	}
	rest, err := newEdit(written)
	if err != nil || !rest.changed {
		return err
	}
	_, err = c.write(ctx, resource, rest)
	return err
}

func (c *cluster) write(ctx context.Context, resource schema.GroupVersionResource, e *edit) (written *metav1.PartialObjectMetadata, err error) {
	patch, err := e.mergePatch()
	if err != nil {
		return nil, err
	}
	// Only an entry at another version needs the webhook. Then a rehearsal shows
	// an outage while nothing is lost yet.
	dryRuns := []bool{c.options.DryRun}
	if !c.options.DryRun && slices.ContainsFunc(e.entries, func(e entry) bool { return e.APIVersion != resource.GroupVersion().String() }) {
		dryRuns = []bool{true, false}
	}
	for _, dryRun := range dryRuns {
		// An interrupt must not come between a write and the look at its result.
		if written, err = c.send(context.WithoutCancel(ctx), resource, e.read, types.MergePatchType, patch, dryRun); err != nil {
			return nil, err
		}
		if err := c.verify(ctx, resource, e, written, dryRun); err != nil {
			return nil, err
		}
	}
	return written, nil
}

func (c *cluster) verify(ctx context.Context, resource schema.GroupVersionResource, e *edit, written metav1.Object, dryRun bool) error {
	managers, err := dispossessed(e.entries, written)
	if err != nil || len(managers) == 0 {
		return err
	}
	const cause = "A conversion webhook that is down does this: mend it, and run again"
	name, who := resource.GroupResource().String()+" "+nameOf(written), strings.Join(managers, ", ")
	switch {
	case dryRun:
		return fmt.Errorf("%s: stopped before a write that would lose the %w of %s. %s", name, errOwnership, who, cause)
	case c.restore(ctx, resource, e):
		return fmt.Errorf("%s: stopped because a write lost the %w of %s, which is now restored. %s", name, errOwnership, who, cause)
	default:
		return fmt.Errorf("%s: stopped because a write lost the %w of %s; its values are intact, and those managers must apply it again. %s", name, errOwnership, who, cause)
	}
}

// restore puts back the entries that a write dropped, unless someone has made new ones since.
func (c *cluster) restore(ctx context.Context, resource schema.GroupVersionResource, lost *edit) bool {
	restored := false
	err := wait.PollUntilContextTimeout(ctx, time.Second, restorePatience, true, func(ctx context.Context) (done bool, _ error) {
		restored, done = c.tryRestore(ctx, resource, lost)
		return done, nil
	})
	return err == nil && restored
}

func (c *cluster) tryRestore(ctx context.Context, resource schema.GroupVersionResource, lost *edit) (restored, final bool) {
	now, err := c.metadata.Resource(resource).Namespace(lost.read.GetNamespace()).Get(ctx, lost.read.GetName(), metav1.GetOptions{})
	if err != nil {
		return false, !isOutage(err)
	}
	again := edit{read: now, entries: lost.entries, patch: metadataPatch{UID: now.UID, ResourceVersion: now.ResourceVersion}}
	patch, err := again.mergePatch()
	if err != nil || now.UID != lost.read.GetUID() || len(now.ManagedFields) > 0 {
		return false, true
	}
	written, err := c.send(ctx, resource, now, types.MergePatchType, patch, false)
	if err != nil {
		return false, !isOutage(err) && !apierrors.IsConflict(err)
	}
	managers, err := dispossessed(lost.entries, written)
	restored = err == nil && len(managers) == 0
	return restored, restored
}
