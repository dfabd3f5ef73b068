package storage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/plural"
)

// Migrate stores each object in its CRD's storage version, and then trims
// status.storedVersions. With Options.Retire, it also moves what names that version
// over to the storage version. It can be killed at any point, and run again.
//
// An object that cannot be migrated is a finding. A CRD that it refuses is an
// error, which is returned after the other CRDs are done.
func Migrate(ctx context.Context, config *rest.Config, options Options) (Report, error) {
	return run(ctx, config, options, (*cluster).migrate)
}

func (c *cluster) migrate(ctx context.Context, kinds []*kind) error {
	var errs []error
	var started []*kind
	for _, k := range kinds {
		if err := c.refusal(k); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", k.name, err))
			continue
		}
		if hooks := k.hooks(); len(hooks) > 0 && c.options.Retire != "" {
			c.find(finding.NeedsHook.At(k.at(""),
				"left alone: only the provider knows where its hook "+strings.Join(hooks, ", ")+" puts a field",
				"migrate it without --retire, and have its managers apply it through "+k.storage))
			continue
		}
		if c.lacksRules(k) && c.options.Retire != "" {
			unknown := k.rulesUnknown
			c.find(finding.RulesUnknown.At(k.at(""), "left alone: "+unknown.Problem, unknown.Remedy))
			continue
		}
		c.warnOfOrigin(k)
		before := c.findings()
		if err := c.rewriteAll(ctx, k); err != nil {
			return errors.Join(append(errs, err)...)
		}
		k.complete, started = c.findings() == before, append(started, k)
	}
	before := c.findings()
	if c.options.Retire != "" && len(started) > 0 {
		if err := c.repointDependents(ctx, started); err != nil {
			return errors.Join(append(errs, err)...)
		}
	}
	dependentsDone := c.findings() == before
	for _, k := range started {
		k.complete = k.complete && dependentsDone
		if err := c.conclude(ctx, k); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", k.name, err))
		}
	}
	return errors.Join(errs...)
}

// refusal says why it is not safe to write a kind's objects, or returns nil.
func (c *cluster) refusal(k *kind) error {
	retire, versions := c.options.Retire, k.planned.Versions()
	switch at := slices.Index(versions, retire); {
	case len(k.installed.Spec.Versions) > 1 && !crd.UsesWebhook(k.installed):
		return errors.New("refused: its conversion strategy is None, so a write would prune whatever differs " +
			"between versions; install a release whose CRD has a conversion webhook")
	case !serves(k.installed, k.storage):
		return fmt.Errorf("refused: its storage version %s is not served; serve it", k.storage)
	case k.stores != "":
		conflict := k.storageConflict()
		return fmt.Errorf("refused: %s; %s", conflict.Problem, conflict.Remedy)
	case retire == "":
		return nil
	case retire == k.storage:
		return fmt.Errorf("refused: %s is its storage version; store another one first", retire)
	case at < 0 || !slices.Contains(versions, k.storage):
		return fmt.Errorf("refused: the --crds must have both %s and %s; "+
			"leave the flag out to use the cluster's", retire, k.storage)
	case at > 0 && at < len(versions)-1:
		return fmt.Errorf("refused: conversions between %s and %s need the records of %s; "+
			"retire the oldest or the newest version first", versions[at-1], versions[at+1], retire)
	case !serves(k.installed, retire) && k.mayLackARule() && !c.hasSources():
		return fmt.Errorf("refused: %s is not served, so the webhook cannot confirm the plan; "+
			"serve it for the migration, or give the provider's --config or --crds", retire)
	default:
		return nil
	}
}

func (c *cluster) conclude(ctx context.Context, k *kind) error {
	objects := plural.Count(k.rewritten, "object")
	if k.complete && c.options.Retire != "" && !c.options.DryRun {
		before := c.findings()
		err := c.eachObject(ctx, resourceAt(k.installed, k.storage), func(o *object) {
			remedy := "it wrote during the migration: switch it to " + k.storage + ", and run again"
			c.find(retiredEntries(k, o, c.options.Retire, remedy)...)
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
		if slices.Equal(now.Status.StoredVersions, []string{k.storage}) {
			return nil
		}
		now.Status.StoredVersions = []string{k.storage}
		_, err = c.crds.UpdateStatus(ctx, now, metav1.UpdateOptions{FieldManager: fieldManager})
		return err
	})
}
