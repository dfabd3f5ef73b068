package storage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/progress"
)

const (
	workers = 4
	// mostFailuresInARow tells an outage, or a missing right, from a few bad objects.
	mostFailuresInARow = 10
)

// batch writes the objects of one resource.
type batch struct {
	*cluster
	resource schema.GroupVersionResource
	failures atomic.Int32
}

// run calls write for each of count objects. A failure is a finding, unless it must end the run.
func (b *batch) run(ctx context.Context, count int, write func(i int) (metav1.Object, error)) error {
	group, stopped := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	losses := make([]error, count) // each names managers that must act, so none may hide another
	for i := range count {
		group.Go(func() error {
			if err := stopped.Err(); err != nil {
				return err
			}
			o, err := write(i)
			if errors.Is(err, errOwnership) {
				losses[i] = err
			}
			return b.judge(ctx, o, err)
		})
	}
	first := group.Wait()
	if errors.Is(first, errOwnership) {
		first = nil
	}
	return errors.Join(append(losses, first)...)
}

func (b *batch) judge(ctx context.Context, o metav1.Object, err error) error {
	name := b.resource.GroupResource().String()
	switch {
	case err == nil || isGone(err, o):
		b.failures.Store(0)
		return nil
	case errors.Is(err, errOwnership):
		return err
	case ctx.Err() != nil:
		return fmt.Errorf("%s: interrupted; run again to finish: %w", name, ctx.Err())
	}
	b.find(finding.WriteFailed.At(at(name, nameOf(o), ""),
		"not migrated: "+describe(err), "mend that, and run again"))
	if (isOutage(err) || apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err)) && b.failures.Add(1) >= mostFailuresInARow {
		return fmt.Errorf("%s: stopped after %d failures in a row: %s; mend that, and run again", name, mostFailuresInARow, describe(err))
	}
	return nil
}

// rewriteAll returns how many objects it went through.
func (c *cluster) rewriteAll(ctx context.Context, k *kind) (count int, err error) {
	b := &batch{cluster: c, resource: resourceAt(k.installed, k.storage)}
	var meter *progress.Meter
	err = eachPage(ctx, c.options.PageSize, c.objects.Resource(b.resource).List, func(page *unstructured.UnstructuredList) error {
		meter = c.meter(meter, b.resource, page)
		count += len(page.Items)
		return b.run(ctx, len(page.Items), func(i int) (metav1.Object, error) {
			defer meter.Add(1)
			return &page.Items[i], b.rewrite(ctx, k, &page.Items[i])
		})
	})
	finish(meter)
	if _, unlisted := errors.AsType[listError](err); unlisted {
		return count, fmt.Errorf("%s: cannot list %s: %w; mend that, and run again", k.name, k.storage, err)
	}
	return count, err
}

func (b *batch) rewrite(ctx context.Context, k *kind, listed *object) error {
	// An attempt can discard values and then fail, and the next one no longer sees them.
	var discarded []string
	defer func() {
		if discarded != nil {
			b.warn(discardFinding(k, listed, b.options.Retire, discarded))
		}
	}()
	return persist(ctx, func(again bool) (err error) {
		o := listed
		if again {
			if o, err = b.objects.Resource(b.resource).Namespace(o.GetNamespace()).Get(ctx, o.GetName(), metav1.GetOptions{}); err != nil {
				return err
			}
		}
		e, err := newEdit(o)
		if err == nil && b.options.Retire != "" {
			err = b.retire(ctx, k, o, e)
		}
		switch {
		case err != nil:
			return err
		case !e.changed:
			return b.touch(ctx, b.resource, o, e)
		}
		if len(e.discarded) > 0 {
			discarded = e.discarded
		}
		return b.commit(ctx, b.resource, e)
	})
}

// retire takes the version out of an object's entries and records. It is one edit,
// because the records say where the entries' fields went.
func (c *cluster) retire(ctx context.Context, k *kind, o *object, e *edit) error {
	version := c.options.Retire
	if slices.ContainsFunc(e.entries, func(e entry) bool { return e.APIVersion == k.apiVersion(version) }) {
		carrier, err := k.newCarrier(o, version)
		if err != nil {
			return err
		}
		if err := c.confirmPlan(ctx, k, o, carrier.source); err != nil {
			return err
		}
		e.carryEntries(carrier, k.apiVersion(version), o.GetAPIVersion())
	}
	return e.clearRecords(o, version)
}

// confirmPlan holds convgen's own conversion against the webhook's. A plan that lacks
// one of the provider's rules would carry ownership to the wrong field.
func (c *cluster) confirmPlan(ctx context.Context, k *kind, o *object, expected *view) error {
	if !serves(k.installed, c.options.Retire) {
		return nil
	}
	served, err := c.objects.Resource(resourceAt(k.installed, c.options.Retire)).Namespace(o.GetNamespace()).Get(ctx, o.GetName(), metav1.GetOptions{})
	if err != nil {
		return err
	}
	if served.GetResourceVersion() != o.GetResourceVersion() {
		return errStale
	}
	if path := firstDifference(expected, k.view(served)); path != "" {
		return fmt.Errorf("the webhook and the plan disagree on %s in %s, so the plan needs the provider's --config or its stamped --crds", path, c.options.Retire)
	}
	return nil
}
