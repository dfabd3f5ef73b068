package storage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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
	resource resourceID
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
			return b.handleResult(ctx, o, err)
		})
	}
	first := group.Wait()
	if errors.Is(first, errOwnership) {
		first = nil
	}
	return errors.Join(append(losses, first)...)
}

func (b *batch) handleResult(ctx context.Context, o metav1.Object, err error) error {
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
	b.find(finding.WriteFailed.At(at(name, nameOf(o), ""), "not migrated: "+describe(err),
		remedyFor(err, runAgain)))
	if !isOutage(err) && !isDenied(err) {
		return nil
	}
	failures := b.failures.Add(1)
	if failures < mostFailuresInARow {
		return nil
	}
	return fmt.Errorf("%s: stopped after %d failures in a row: %s; %s",
		name, mostFailuresInARow, describe(err), remedyFor(err, runAgain))
}

func (c *cluster) rewriteAll(ctx context.Context, k *kind) error {
	b := &batch{cluster: c, resource: resourceAt(k.installed, k.storage)}
	err := c.eachObjectPage(ctx, b.resource, func(page []object, meter *progress.Meter) error {
		k.rewritten += len(page)
		return b.run(ctx, len(page), func(i int) (metav1.Object, error) {
			defer meter.Add(1)
			return &page[i], b.rewrite(ctx, k, &page[i])
		})
	})
	if _, unlisted := errors.AsType[listError](err); unlisted {
		return fmt.Errorf("%s: cannot list %s: %w; %s", k.name, k.storage, err, remedyFor(err, runAgain))
	}
	return err
}

func (b *batch) rewrite(ctx context.Context, k *kind, listed *object) error {
	return retryWrite(ctx, b.resource, listed, b.get, func(o *object) error {
		e, err := newEdit(o)
		if err == nil && k.retire != "" {
			err = b.retire(ctx, k, o, e)
		}
		switch {
		case err != nil:
			return err
		case !e.changed:
			return b.touch(ctx, o, e)
		}
		return b.commit(ctx, e)
	})
}

// retire takes the version out of an object's entries and records. It is one edit,
// because the records say where the entries' fields went.
func (c *cluster) retire(ctx context.Context, k *kind, o *object, e *edit) error {
	version := k.retire
	if err := k.checkOlder(o); err != nil {
		return err
	}
	if !c.losses.covers(o, k.savedFor(o, version)) {
		return fmt.Errorf("during the run it got a value that only %s shows", version)
	}
	if slices.ContainsFunc(e.entries, func(e entry) bool { return e.APIVersion == k.apiVersion(version) }) {
		if err := c.cannotCarry(k); err != nil {
			return err
		}
		carrier, err := k.newCarrier(o, version)
		if err != nil {
			return err
		}
		if err := c.confirmPlan(ctx, k, o, carrier.source); err != nil {
			return err
		}
		if err := e.carryEntries(carrier, k.apiVersion(version), o.GetAPIVersion()); err != nil {
			return err
		}
	}
	return e.clearRecords(version)
}

// confirmPlan holds convgen's own conversion against the webhook's. A plan that lacks
// one of the provider's rules would carry ownership to the wrong field.
func (c *cluster) confirmPlan(ctx context.Context, k *kind, o *object, expected *view) error {
	if !serves(k.installed, c.options.Retire) {
		return nil
	}
	served, err := c.get(ctx, resourceAt(k.installed, c.options.Retire), o)
	if err != nil {
		return err
	}
	if served.GetResourceVersion() != o.GetResourceVersion() {
		return errStale
	}
	// What a webhook drops on the way to the storage version, no plan can bring back.
	isSaved := func(n *node) bool { return c.losses.has(o, n) }
	if path := firstDifference(expected, k.view(served), isSaved); path != "" {
		return fmt.Errorf("the webhook and the plan disagree on %s in %s, "+
			"so the plan needs the provider's --config or its stamped --crds", path, c.options.Retire)
	}
	return nil
}
