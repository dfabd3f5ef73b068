package storage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/model/finding"
)

// admit returns the kinds that Migrate may write, and why it refuses others. It stores nothing.
func (c *cluster) admit(ctx context.Context, kinds []*kind) (admitted []*kind, _ error) {
	var errs []error
	var candidates []*kind
	var targets []target
	for _, k := range kinds {
		if err := c.refusal(k); err != nil {
			errs = append(errs, fmt.Errorf("%s: refused: %w", k.name, err))
		} else if c.knowsConversion(k) {
			c.warnOfOrigin(k)
			candidates = append(candidates, k)
			if k.retire != "" {
				targets = append(targets, target{kind: k, version: k.retire})
			}
		}
	}
	needed, err := c.findDependents(ctx, targets)
	if err != nil {
		return nil, errors.Join(append(errs, err)...)
	}
	for _, k := range candidates {
		var found []loss
		isKnown, err := c.surveyable(ctx, k)
		if isKnown {
			found, err = c.survey(ctx, k)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", k.name, err))
			continue
		}
		// Once the version is gone its dependents are broken, and holding back the repair would help none of them.
		isHeld := needed[k] && crd.Version(k.installed, k.retire) != nil
		if isHeld || !isKnown || len(found) > 0 && !c.safeguards.AllowLoss {
			c.reportHeld(k, found)
			continue
		}
		c.losses.add(found)
		admitted = append(admitted, k)
	}
	return admitted, errors.Join(errs...)
}

func (c *cluster) reportHeld(k *kind, found []loss) {
	if !c.safeguards.AllowLoss {
		for _, l := range found {
			c.find(l.finding)
		}
	}
	c.summarize(k, "left alone; nothing was written")
}

// knowsConversion has a finding for a kind whose entries only the provider could carry.
func (c *cluster) knowsConversion(k *kind) bool {
	switch hooks := k.hooks(); {
	case !k.has(k.retire):
		return true
	case len(hooks) > 0:
		c.find(finding.NeedsHook.At(k.at(""),
			"left alone: only the provider knows where its hook "+strings.Join(hooks, ", ")+" puts a field",
			"migrate it without --retire, and have its managers apply it through "+k.storage))
		return false
	case c.lacksRules(k):
		c.find(finding.RulesUnknown.At(k.at(""), "left alone: "+k.rulesUnknown.Problem, k.rulesUnknown.Remedy))
		return false
	default:
		return true
	}
}

// refusal says why it is not safe to write a kind's objects, or returns nil.
func (c *cluster) refusal(k *kind) error {
	versions := k.planned.Versions()
	switch at := slices.Index(versions, k.retire); {
	case len(k.installed.Spec.Versions) > 1 && !crd.UsesWebhook(k.installed):
		return errors.New("its conversion strategy is None, so a write would prune whatever differs " +
			"between versions; install a release whose CRD has a conversion webhook")
	case !serves(k.installed, k.storage):
		return fmt.Errorf("its storage version %s is not served; serve it", k.storage)
	case k.stores != "":
		return errors.New(k.storageConflict().Message())
	case !k.has(k.retire):
		return nil
	case k.retire == k.storage:
		return fmt.Errorf("%s is its storage version; store another one first", k.retire)
	case at < 0 || !slices.Contains(versions, k.storage):
		return fmt.Errorf("the --crds must have both %s and %s; "+
			"leave the flag out to use the cluster's", k.retire, k.storage)
	case at > 0 && at < len(versions)-1:
		return k.refusalBetween(versions[at-1], versions[at+1])
	default:
		return nil
	}
}

// cannotCarry says why entries at the retiring version cannot be carried, or returns nil. A finished kind has none.
func (c *cluster) cannotCarry(k *kind) error {
	switch {
	case !k.has(k.retire):
		return fmt.Errorf("objects still name %s, which is removed already; "+
			"give --crds of a release that had it", k.retire)
	case !serves(k.installed, k.retire) && k.mayLackARule() && !c.hasSources():
		return fmt.Errorf("%s is not served, so the webhook cannot confirm the plan; "+
			"serve it for the migration, or give the provider's --config or --crds", k.retire)
	default:
		return nil
	}
}
