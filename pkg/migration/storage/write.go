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
	firstPause    = 20 * time.Millisecond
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

// retryWrite calls write until it has no conflict: first with the listed object, and then with it read again.
func retryWrite[T metav1.Object](
	ctx context.Context, resource resourceID, listed T,
	get func(context.Context, resourceID, metav1.Object) (T, error), write func(T) error,
) error {
	pause := wait.Backoff{Duration: firstPause, Factor: 2, Jitter: 0.5, Steps: mostConflicts, Cap: time.Second}
	for conflicts, outages := 0, 0; ; {
		o, err := listed, error(nil)
		if conflicts+outages > 0 {
			o, err = get(ctx, resource, listed)
		}
		if err == nil {
			err = write(o)
		}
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

func (b *batch) send(
	ctx context.Context, o metav1.Object, how types.PatchType, patch []byte, dryRun bool,
) (*objectMeta, error) {
	options := metav1.PatchOptions{FieldManager: fieldManager}
	if dryRun {
		options.DryRun = []string{metav1.DryRunAll}
	}
	return b.metadata.Resource(b.resource).Namespace(o.GetNamespace()).Patch(ctx, o.GetName(), how, patch, options)
}

// touch makes the server store an object again. It applies nothing, because an apply
// fails when the webhook does, whereas an update succeeds and drops all managedFields.
func (b *batch) touch(ctx context.Context, o *object, e *edit) error {
	if len(e.entries) == 0 {
		return b.commit(ctx, e) // an apply would make up a manager for every field
	}
	// With the uid, an apply does not create an object that was deleted meanwhile.
	nothing := objectMeta{
		TypeMeta: metav1.TypeMeta{APIVersion: o.GetAPIVersion(), Kind: o.GetKind()},
		ObjectMeta: metav1.ObjectMeta{
			Name: o.GetName(), Namespace: o.GetNamespace(), UID: o.GetUID(), ResourceVersion: o.GetResourceVersion(),
		},
	}
	patch, err := json.Marshal(nothing)
	if err != nil {
		return err
	}
	written, err := b.send(ctx, o, types.ApplyPatchType, patch, b.options.DryRun)
	if err != nil {
		return err
	}
	return b.verify(ctx, e, written, b.options.DryRun)
}

// commit writes an edit, and then gives back the fields that the write took over.
func (b *batch) commit(ctx context.Context, e *edit) error {
	written, err := b.write(ctx, e)
	if err != nil || b.options.DryRun {
		return err
	}
	rest, err := newEdit(written)
	if err != nil || !rest.changed {
		return err
	}
	_, err = b.write(ctx, rest)
	return err
}

func (b *batch) write(ctx context.Context, e *edit) (written *objectMeta, err error) {
	patch, err := e.mergePatch()
	if err != nil {
		return nil, err
	}
	// Only an entry at another version needs the webhook. Then a dry run shows
	// an outage while nothing is lost yet.
	dryRuns := []bool{b.options.DryRun}
	needsWebhook := func(e entry) bool { return e.APIVersion != b.resource.GroupVersion().String() }
	if !b.options.DryRun && slices.ContainsFunc(e.entries, needsWebhook) {
		dryRuns = []bool{true, false}
	}
	for _, dryRun := range dryRuns {
		// An interrupt must not come between a write and the look at its result.
		written, err = b.send(context.WithoutCancel(ctx), e.read, types.MergePatchType, patch, dryRun)
		if err != nil {
			return nil, err
		}
		if err := b.verify(ctx, e, written, dryRun); err != nil {
			return nil, err
		}
	}
	return written, nil
}

func (b *batch) verify(ctx context.Context, e *edit, written metav1.Object, dryRun bool) error {
	managers, err := managersThatLost(e.entries, written)
	if err != nil || len(managers) == 0 {
		return err
	}
	when, outcome := "before a write that would lose", ""
	if !dryRun {
		when, outcome = "because a write lost", "; its values are intact, and those managers must apply it again"
		restored := b.restore(ctx, e)
		if restored {
			outcome = ", which is now restored"
		}
	}
	return fmt.Errorf("%s %s: stopped %s the %w of %s%s. A conversion webhook that is down does this: "+
		"fix it, and run again",
		b.resource.GroupResource(), nameOf(written), when, errOwnership, strings.Join(managers, ", "), outcome)
}

// restore puts back the entries that a write dropped, unless someone has made new ones since.
func (b *batch) restore(ctx context.Context, lost *edit) bool {
	restored := false
	try := func(ctx context.Context) (done bool, _ error) {
		restored, done = b.tryRestore(ctx, lost)
		return done, nil
	}
	err := wait.PollUntilContextTimeout(ctx, time.Second, restorePatience, true, try)
	return err == nil && restored
}

func (b *batch) tryRestore(ctx context.Context, lost *edit) (restored, final bool) {
	now, err := b.getMetadata(ctx, b.resource, lost.read)
	if err != nil {
		return false, !isOutage(err)
	}
	again := edit{read: now, entries: lost.entries}
	patch, err := again.mergePatch()
	if err != nil || now.UID != lost.read.GetUID() || len(now.ManagedFields) > 0 {
		return false, true
	}
	written, err := b.send(ctx, now, types.MergePatchType, patch, false)
	if err != nil {
		return false, !isOutage(err) && !apierrors.IsConflict(err)
	}
	managers, err := managersThatLost(lost.entries, written)
	restored = err == nil && len(managers) == 0
	return restored, restored
}
