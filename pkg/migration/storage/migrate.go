package storage

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"

	"github.com/convgen/convgen/internal/support/plural"
	"github.com/convgen/convgen/internal/support/xslices"
)

// Migrate stores each object in its CRD's storage version, and then trims
// status.storedVersions. With Options.Retire, it also moves what names that version
// over to the storage version. It can be killed at any point, and run again.
//
// An object that cannot be migrated is a finding. So is a spec value that it would discard, and
// whatever else depends on the retiring version; it then leaves that kind alone. A CRD that it
// refuses is an error, which is returned after the other CRDs are done.
func Migrate(ctx context.Context, config *rest.Config, options Options) (Report, error) {
	return Safeguards{}.Migrate(ctx, config, options)
}

// Migrate is [Migrate] with these safeguards.
func (s Safeguards) Migrate(ctx context.Context, config *rest.Config, options Options) (Report, error) {
	return s.run(ctx, config, options, (*cluster).migrate)
}

func (c *cluster) migrate(ctx context.Context, kinds []*kind) error {
	kinds, refused := c.admit(ctx, xslices.Filter(kinds, c.isWanted))
	if err := c.saveLosses(); err != nil {
		return errors.Join(refused, err)
	}
	for _, k := range kinds {
		before := c.findings()
		if err := c.rewriteAll(ctx, k); err != nil {
			return errors.Join(refused, err)
		}
		k.complete = c.findings() == before
	}
	before := c.findings()
	if c.options.Retire != "" && len(kinds) > 0 {
		if err := c.repointDependents(ctx, kinds); err != nil {
			return errors.Join(refused, err)
		}
	}
	errs, dependentsDone := []error{refused}, c.findings() == before
	for _, k := range kinds {
		k.complete = k.complete && dependentsDone
		if err := c.conclude(ctx, k); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", k.name, err))
		}
	}
	return errors.Join(errs...)
}

func (c *cluster) conclude(ctx context.Context, k *kind) error {
	objects := plural.Count(k.rewritten, "object")
	if k.complete && c.options.Retire != "" && !c.options.DryRun {
		before := c.findings()
		err := c.eachObject(ctx, resourceAt(k.installed, k.storage), func(o *object) {
			remedy := "it wrote during the migration: switch it to " + k.storage + ", and run again"
			c.find(retiredEntries(k, o, c.options.Retire, remedy)...)
			for _, older := range k.olderThan(k.retire) { // such a write brings the records back too
				c.find(retiredEntries(k, o, older, remedy+", first with --retire "+older)...)
			}
		})
		if err != nil {
			return err
		}
		k.complete = c.findings() == before
	}
	switch {
	case !k.complete:
		c.summarize(k, "%s, not finished; status.storedVersions is unchanged", objects)
	case c.options.DryRun:
		c.summarize(k, "%s would be stored as %s; nothing was written", objects, k.storage)
	default:
		if err := c.trimStoredVersions(ctx, k); err != nil {
			return err
		}
		c.summarize(k, "%s stored as %s; status.storedVersions is [%[2]s]", objects, k.storage)
	}
	return nil
}

func (c *cluster) trimStoredVersions(ctx context.Context, k *kind) error {
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		now, err := c.crds.Get(ctx, k.name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		// The generation also shows a storage version that was changed, and changed back.
		if now.UID != k.installed.UID || now.Generation != k.installed.Generation {
			return errors.New("the CRD changed during the migration, so status.storedVersions is unchanged; run again")
		}
		before := now.Status.DeepCopy()
		now.Status.StoredVersions = []string{k.storage}
		if k.has(k.retire) {
			noteRetired(now, k.retire)
		}
		if reflect.DeepEqual(before, &now.Status) {
			return nil
		}
		_, err = c.crds.UpdateStatus(ctx, now, metav1.UpdateOptions{FieldManager: fieldManager})
		return err
	})
}
